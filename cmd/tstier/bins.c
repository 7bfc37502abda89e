#include "bins.h"

#include "post/round.h"

#include <stdlib.h>

static void write_to_buf(void *buf, struct span lines)
{
	buf_add(buf, lines);
}

struct sink sink_to_buf(struct buf *buf)
{
	return (struct sink){ write_to_buf, buf };
}

static void write_to_segment(void *writer, struct span lines)
{
	segment_writer_add(writer, lines);
}

struct sink sink_to_segment(struct segment_writer *writer)
{
	return (struct sink){ write_to_segment, writer };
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

/* A run on tables of the store, and its output. */
struct reading {

	struct sink sink;
	const struct store *store;
	bool is_raw, only_new;
	struct counter_bases *bases; /* or NULL */
	struct run_settings settings;
	LIST(struct source) sources;
	struct arena paths;
};

static _Noreturn void refuse_columns(const struct store *store)
{
	fail(EXIT_DATA, "%s: the columns cannot be read back under their names (-c gives them plainer ones)",
	     show_name(store->path).text);
}

static const char *time_name(const struct store *store)
{
	size_t column = 0;
	while (column + 1 < store->columns.count && store->columns.at[column].role != ROLE_TIME)
		column++;
	return store->columns.at[column].name;
}

static struct reading start_reading(const struct store *store, bool is_raw, struct window range, struct sink sink)
{
	struct reading reading = { sink, store, .is_raw = is_raw };
	reading.settings = (struct run_settings){ .input.settings.format = format_named("tsv"),
		                                  .input.form.zone = zone_utc(),
		                                  .threads = store->threads,
		                                  .time_names = is_raw ? time_name(store) : "bucket",
		                                  .bucket = is_raw ? NO_BUCKET : SPAN("bucket"),
		                                  .zone = zone_utc(),
		                                  .zone_is_given = true,
		                                  .since = range.start,
		                                  .until = range.end,
		                                  .now_is_given = true };
	return reading;
}

/* Adds the files that overlap the range, and says whether they hold any time outside it. */
static bool add_files(struct reading *reading, struct segment_list *segments, struct window range)
{
	struct buf path = { 0 };
	bool overhangs = false;
	if (!reading->only_new)
		segments_require(reading->store, segments, range);
	for (size_t i = 0; i < segments->files.count; i++) {
		const struct file *const file = &segments->files.at[i];
		if (window_is_empty(window_overlap(file->range, range)) ||
		    (reading->only_new && file->serial < reading->store->first_new_serial))
			continue;
		overhangs |= file->range.start < range.start || file->range.end > range.end;
		path.len = 0;
		buf_printf(&path, "%s/%s%c", reading->store->path, file_name(segments, file).text, '\0');
		LIST_ADD(reading->sources, (struct source){ .path = arena_copy(&reading->paths, buf_span(&path)).ptr });
	}
	buf_free(&path);
	return overhangs;
}

/* No vote is taken, so the result does not depend on which rows come first. */
static void declare_types(const struct reading *reading, struct schema *schema)
{
	const field_list *const fields = reading->is_raw ? &reading->store->columns : &reading->store->binned;
	size_t column = 0, keys = 0;
	for (const struct field *field = fields->at; field < fields->at + fields->count; field++) {
		if (field->role == ROLE_JOINED)
			continue;
		keys += field->role == ROLE_KEY;
		column += !reading->is_raw && field->role != ROLE_KEY && column == keys ? 2 : 0;
		if (column >= schema->columns.count ||
		    !span_equal(schema->columns.at[column].name, span_of(field->name)))
			refuse_columns(reading->store);
		typing_declare(schema->columns.at[column++].typing, field->type);
	}
}

static void copy_rows(struct stage *stage, struct batch *batch)
{
	batch->rows = batch->lines;
	stage_push(stage->next, batch);
}

static struct stage *sink_writer(const struct reading *reading, struct run *run, const struct schema *schema)
{
	const struct output_options options = { .omit_header = true, .sink = reading->sink };
	return writer_new(&options, schema, run_threads(run));
}

static void run_copy(const struct reading *reading, struct run *run)
{
	static const struct stage_ops ops = { .push = copy_rows };
	struct stage *const chain = STAGE_NEW(struct stage, &ops);
	chain->next = sink_writer(reading, run, run_schema(run));
	run_rows(run, chain);
	stage_free(chain);
}

static void run_query(const struct reading *reading, struct run *run, const struct agg_spec *spec)
{
	const struct plan *const plan = plan_bind(spec, run);
	if (plan->output->columns.count != reading->store->binned.count + 2)
		refuse_columns(reading->store);
	struct stage *chain = engine_new(plan, run, reading->bases);
	stage_append(&chain, round_stage_new(plan->output, NO_PRECISION));
	stage_append(&chain, sink_writer(reading, run, plan->output));
	run_rows(run, chain);
	stage_free(chain);
	plan_free(plan);
}

/* With no spec, the rows are copied. */
static void finish_reading(struct reading *reading, const struct agg_spec *spec)
{
	reading->settings.input.sources = reading->sources.at;
	reading->settings.input.source_count = reading->sources.count;
	if (reading->sources.count > 0) {
		struct run *const run = run_open(&reading->settings);
		declare_types(reading, run_schema(run));
		if (spec)
			run_query(reading, run, spec);
		else
			run_copy(reading, run);
		run_close(run);
	}
	free(reading->sources.at);
	arena_free(&reading->paths);
}

static void keep_all_times(struct reading *reading)
{
	reading->settings.since = NO_TIME;
	reading->settings.until = END_OF_TIME;
}

void query_copy(const struct query *query)
{
	struct reading reading = start_reading(query->store, query->tier == 0, query->range, query->sink);
	if (!add_files(&reading, &query->store->tiers.at[query->tier].segments, query->range))
		keep_all_times(&reading);
	finish_reading(&reading, NULL);
}

/* Brings the bases as near to `time` as a file can. */
static void load_bases(struct store *store, struct counter_bases *bases, instant time)
{
	if (bases->lines.len == 0 || bases->before > time) {
		bases->lines.len = 0;
		bases->before = NO_TIME;
	}
	size_t count = store->bases.files.count;
	while (count > 0 && store->bases.files.at[count - 1].range.end > time)
		count--;
	if (count == 0 || store->bases.files.at[count - 1].range.end <= bases->before)
		return;
	bases->lines.len = 0;
	bases->before = store->bases.files.at[count - 1].range.end;
	file_read(store, &store->bases, &store->bases.files.at[count - 1], &bases->lines);
}

/* The store's query, for its raw rows or for merging its bins. */
static struct agg_spec spec_for(struct store *store, bool is_raw)
{
	if (store->spec.aggregates.count == 0) {
		for (size_t i = 0; i < store->columns.count; i++)
			schema_add(&store->spec_names, span_of(store->columns.at[i].name));
		const struct agg_text text = { store->fixed.aggregates, store->fixed.keys, store->fixed.series };
		agg_spec_parse(&store->spec, text, &store->spec_names);
		for (size_t i = 0; i < store->binned.count && store->binned.at[i].role == ROLE_KEY; i++) {
			const struct syntax *const name =
			        syntax_of_name(span_of(store->binned.at[i].name), &store->spec_names.memory);
			LIST_ADD(store->bin_keys, (struct syntax_item){ .syntax = name });
		}
		store->spec.quiet = true;
	}
	if (is_raw)
		return store->spec;
	return (struct agg_spec){
		.aggregates = store->spec.aggregates, .keys = store->bin_keys, .merge = true, .quiet = true
	};
}

void query_bins(const struct query *query)
{
	struct store *const store = query->store;
	struct reading reading = start_reading(store, query->tier == 0, query->range, query->sink);
	struct agg_spec spec = spec_for(store, reading.is_raw);
	char label[INTERVAL_TEXT_MAX + 1] = "raw";
	struct grid grid;
	if (interval_is_set(query->interval)) {
		(void)grid_init(&grid, query->interval, (struct interval){ 0 }, NULL, zone_utc(), 0);
		spec.grid = &grid;
		label[interval_write(query->interval, label)] = '\0';
	} else {
		reading.settings.bucket = span_of(time_name(store));
	}
	spec.resolution_label = label;
	spec.tolerant = !query->is_strict;
	reading.only_new = query->only_new;

	struct counter_bases own_bases = { 0 };
	struct window needed = query->range;
	if (reading.is_raw && store_has_counters(store) && !query->only_new) {
		reading.bases = query->bases ? query->bases : &own_bases;
		load_bases(store, reading.bases, needed.start);
		needed.start = reading.bases->before;
	}
	if (!add_files(&reading, &store->tiers.at[query->tier].segments, needed) && !reading.bases)
		keep_all_times(&reading);
	finish_reading(&reading, &spec);
	buf_free(&own_bases.lines);
}

void bins_combine(struct store *store, struct span table, struct sink sink)
{
	struct reading reading = start_reading(store, false, ALL_TIME, sink);
	const struct agg_spec spec = spec_for(store, false);
	LIST_ADD(reading.sources, (struct source){ .path = store->path, .text = table });
	finish_reading(&reading, &spec);
}
