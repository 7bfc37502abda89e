#include "query.h"

#include "post/round.h"
#include "stored_format.h"

#include <stdlib.h>

static void write_to_buf(void *buf, struct span lines)
{
	buf_add(buf, lines);
}

struct sink sink_to_buf(struct buf *buf)
{
	return (struct sink){ write_to_buf, buf };
}

static void write_to_file(void *writer, struct span lines)
{
	file_writer_add(writer, lines);
}

struct sink sink_to_file(struct file_writer *writer)
{
	return (struct sink){ write_to_file, writer };
}

static void discard(void *target, struct span lines)
{
	(void)target;
	(void)lines;
}

struct sink sink_to_nothing(void)
{
	return (struct sink){ discard, NULL };
}

/* A run on some tables of the store. It must not move. */
struct reader {
	struct store *store;
	struct stored_format format;
	struct run_settings settings;
	LIST(struct source) sources;
	struct arena memory;
	struct run *run;
	struct agg_spec spec;
	struct grid grid;
};

static const char *time_name(const field_list *columns)
{
	size_t column = 0;
	while (column + 1 < columns->count && columns->at[column].role != ROLE_TIME)
		column++;
	return columns->at[column].name;
}

static void reader_init(struct reader *reader, struct store *store, enum contents contents)
{
	*reader = (struct reader){ .store = store };
	stored_format_open(&reader->format, store, contents);
	reader->settings = (struct run_settings){ .input.settings.format = &reader->format.format,
		                                  .input.form.zone = zone_utc(),
		                                  .threads = store->threads,
		                                  .memory = store->memory,
		                                  .bucket = contents == HOLDS_ROWS ? NO_BUCKET : SPAN("bucket"),
		                                  .zone = zone_utc(),
		                                  .zone_is_given = true,
		                                  .since = NO_TIME,
		                                  .until = END_OF_TIME,
		                                  .now_is_given = true };
}

/* Adds the files that overlap the range, and says whether they hold any time outside it. */
static bool reader_add_files(struct reader *reader, struct folder *folder, struct window range, bool only_new)
{
	struct buf path = { 0 };
	bool overhangs = false;
	if (!only_new)
		files_require(reader->store, folder, 0, folder->files.count, range);
	for (size_t i = 0; i < folder->files.count; i++) {
		const struct file *const file = &folder->files.at[i];
		if (!windows_overlap(file->range, range) ||
		    (only_new && file->serial < reader->store->first_new_serial))
			continue;
		overhangs |= file->range.start < range.start || file->range.end > range.end;
		path.len = 0;
		buf_printf(&path, "%s/%s", reader->store->path, file_name(folder, file).text);
		LIST_ADD(reader->sources, (struct source){ .path = arena_string(&reader->memory, buf_span(&path)) });
	}
	buf_free(&path);
	return overhangs;
}

static void reader_limit(struct reader *reader, struct window range)
{
	reader->settings.since = range.start;
	reader->settings.until = range.end;
}

/* Opens the run, unless there is nothing to read. */
static bool reader_open(struct reader *reader)
{
	if (reader->sources.count == 0)
		return false;
	reader->settings.input.sources = reader->sources.at;
	reader->settings.input.source_count = reader->sources.count;
	reader->settings.time_names = time_name(&reader->format.columns);
	reader->run = run_open(&reader->settings);
	const struct schema *const schema = run_schema(reader->run);
	for (size_t i = 0; i < schema->columns.count; i++) {
		/* The types stand for what a vote found, and not for --type. */
		struct typing *const typing = schema->columns.at[i].typing;
		typing->collation.as_bytes = false;
		typing->voted = typing->type != TYPE_UNKNOWN;
	}
	return true;
}

static void reader_close(struct reader *reader)
{
	agg_spec_release(&reader->spec);
	if (reader->run)
		run_close(reader->run);
	free(reader->sources.at);
	arena_free(&reader->memory);
	stored_format_close(&reader->format);
}

static struct stage *new_writer(const struct reader *reader, const struct schema *schema, struct sink sink)
{
	return writer_new(&(struct output_options){ .omit_header = true, .sink = sink }, schema,
	                  run_threads(reader->run));
}

void query_copy(const struct query *query)
{
	struct folder *const folder = &query->store->tiers.at[query->tier].folder;
	struct reader reader;
	reader_init(&reader, query->store, folder->contents);
	if (reader_add_files(&reader, folder, query->range, false))
		reader_limit(&reader, query->range);
	if (reader_open(&reader)) {
		struct stage *const writer = new_writer(&reader, run_schema(reader.run), query->sink);
		run_rows(reader.run, writer);
		stage_free(writer);
	}
	reader_close(&reader);
}

static void add_keys_of_bins(struct reader *reader)
{
	const field_list *const binned = &reader->store->binned;
	for (size_t i = 0; i < binned->count && binned->at[i].role == ROLE_KEY; i++) {
		const struct syntax *const name = syntax_of_name(span_of(binned->at[i].name), &reader->memory);
		LIST_ADD(reader->spec.keys, (struct syntax_item){ .syntax = name });
	}
}

/* Sets the store's query for its raw rows, or for merging its bins. The interval may be unset. */
static void parse_spec(struct reader *reader, enum contents contents, struct interval interval)
{
	const struct store *const store = reader->store;
	struct agg_spec *const spec = &reader->spec;
	struct agg_text text = { store->fixed.aggregates, store->fixed.keys, store->fixed.series };
	if (contents == HOLDS_BINS)
		text.keys = text.series = NULL;
	agg_spec_parse(spec, text, run_schema(reader->run));
	spec->merge = contents == HOLDS_BINS;
	spec->quiet = true;
	if (spec->merge)
		add_keys_of_bins(reader);
	if (interval_is_set(interval)) {
		(void)grid_init(&reader->grid, interval, (struct interval){ 0 }, NULL, zone_utc(), 0);
		spec->grid = &reader->grid;
	}
}

static void aggregate(struct reader *reader, struct counter_bases *bases, struct sink sink)
{
	const struct plan *const plan = plan_bind(&reader->spec, reader->run);
	if (plan->output->columns.count != reader->store->binned.count + 2)
		fail(EXIT_DATA, "%s: the columns cannot be read back under their names (-c gives them plainer ones)",
		     show_name(reader->store->path).text);
	struct stage *chain = engine_new(plan, reader->run, bases);
	stage_append(&chain, round_stage_new(plan->output, NO_PRECISION));
	stage_append(&chain, new_writer(reader, plan->output, sink));
	run_rows(reader->run, chain);
	stage_free(chain);
	plan_free(plan);
}

/* The end of the last range that raw has dropped by this time, or NO_TIME. */
static instant dropped_until(const struct store *store, instant time)
{
	const range_set *const dropped = &store->tiers.at[0].dropped;
	size_t count = dropped->count;
	while (count > 0 && dropped->at[count - 1].end > time)
		count--;
	return count > 0 ? dropped->at[count - 1].end : NO_TIME;
}

/* The newest bases from which all rows up to the time can still be read, or NULL. */
static const struct file *bases_before(const struct store *store, instant time)
{
	size_t count = store->bases.files.count;
	while (count > 0 && store->bases.files.at[count - 1].range.end > time)
		count--;
	const struct file *const file = count > 0 ? &store->bases.files.at[count - 1] : NULL;
	return file && file->range.end >= dropped_until(store, time) ? file : NULL;
}

bool bases_reach(const struct store *store, instant time)
{
	return store->tiers.at[0].dropped.count == 0 || bases_before(store, time);
}

/* Brings the bases as near to `time` as a file can. With none, the steps start after the dropped rows: one across
 * them would repeat what their bins have. */
static void load_bases(struct store *store, struct counter_bases *bases, instant time)
{
	const instant earliest = dropped_until(store, time);
	if (bases->lines.len == 0 || bases->before > time || bases->before < earliest) {
		bases->lines.len = 0;
		bases->before = earliest;
	}
	const struct file *const file = bases_before(store, time);
	if (!file || (bases->lines.len > 0 && file->range.end <= bases->before))
		return;
	bases->lines.len = 0;
	bases->before = file->range.end;
	file_read(store, &store->bases, file, &bases->lines);
}

void query_bins(const struct query *query)
{
	struct store *const store = query->store;
	struct folder *const folder = &store->tiers.at[query->tier].folder;
	struct counter_bases own_bases = { 0 }, *bases = NULL;
	struct window needed = query->range;
	if (query->tier == 0 && store_has_counters(store) && !query->is_strict) {
		bases = query->bases ? query->bases : &own_bases;
		load_bases(store, bases, needed.start);
		needed.start = bases->before;
	}
	struct reader reader;
	reader_init(&reader, store, folder->contents);
	if (reader_add_files(&reader, folder, needed, query->only_new) || bases)
		reader_limit(&reader, query->range);
	reader.settings.input.form.now = query->now != 0 ? query->now : query->range.end;
	/* Readings hold through a range with no rows too. */
	if (reader.sources.count == 0 && bases && store_has_holds(store))
		LIST_ADD(reader.sources,
		         (struct source){ .path = store->path, .text = arena_copy(&reader.memory, SPAN("\n")) });
	char label[INTERVAL_TEXT_MAX + 1] = "raw";
	if (interval_is_set(query->interval))
		label[interval_write(query->interval, label)] = '\0';
	else if (reader.sources.count > 0)
		reader.settings.bucket = span_of(time_name(&reader.format.columns));
	if (reader_open(&reader)) {
		parse_spec(&reader, folder->contents, query->interval);
		reader.spec.resolution_label = label;
		reader.spec.tolerant = !query->is_strict;
		aggregate(&reader, bases, query->sink);
	}
	reader_close(&reader);
	buf_free(&own_bases.lines);
}

void bins_combine(struct store *store, struct span table, struct sink sink)
{
	struct reader reader;
	reader_init(&reader, store, HOLDS_BINS);
	LIST_ADD(reader.sources, (struct source){ .path = store->path, .text = table });
	reader_open(&reader);
	parse_spec(&reader, HOLDS_BINS, (struct interval){ 0 });
	aggregate(&reader, NULL, sink);
	reader_close(&reader);
}

struct visit_stage {
	struct stage stage;
	key_list identity;
	row_visitor *visit;
	void *context;
};

static void visit_rows(struct stage *stage, struct batch *batch)
{
	const struct visit_stage *const own = (struct visit_stage *)stage;
	const struct span *const identities = keys_join(&own->identity, (struct evaluation){ .batch = batch });
	for (size_t row = 0; row < batch->count; row++) {
		const struct span identity = identities ? span_trim(identities[row]) : EMPTY_SPAN;
		own->visit(own->context, &(struct stored_row){ batch->times[row], batch->rows[row], identity });
	}
}

static void bind_keys(struct reader *reader, const char *text, key_list *keys)
{
	const key_list bound = keys_bind_group(run_scope(reader->run), text);
	for (size_t i = 0; i < bound.count; i++)
		LIST_ADD(*keys, bound.at[i]);
	free(bound.at);
}

void query_rows(struct store *store, struct folder *folder, row_visitor *visit, void *context)
{
	static const struct stage_ops ops = { .push = visit_rows };
	struct reader reader;
	reader_init(&reader, store, HOLDS_ROWS);
	reader.settings.threads = 1;
	reader_add_files(&reader, folder, ALL_TIME, false);
	if (reader_open(&reader)) {
		struct visit_stage stage = { { .ops = &ops }, .visit = visit, .context = context };
		run_need_time(reader.run);
		if (store->is_unique) {
			bind_keys(&reader, store->fixed.keys, &stage.identity);
			bind_keys(&reader, store->fixed.series, &stage.identity);
			run_await_all_votes(reader.run);
		}
		run_rows(reader.run, &stage.stage);
		free(stage.identity.at);
	}
	reader_close(&reader);
}
