#include "bins.h"

#include "cli/cli.h"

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

void add_quoted(struct buf *text, struct span name)
{
	buf_add_byte(text, '`');
	for (size_t i = 0; i < name.len; i++) {
		if (name.ptr[i] == '`')
			buf_add_byte(text, '\\');
		buf_add_byte(text, name.ptr[i]);
	}
	buf_add_byte(text, '`');
}

/* A run on tables of the store, and its output. */
struct reading {
	struct output output;
	struct sink sink;
	const struct store *store;
	bool is_raw, only_new;
	struct run_settings settings;
	LIST(struct source) sources;
	struct arena paths;
};

static _Noreturn void refuse_columns(const struct store *store)
{
	fail(EXIT_DATA, "%s: the columns cannot be read back under their names (-c gives them plainer ones)",
	     show_name(store->path).text);
}

static void check_heading(struct output *output, const struct heading *heading)
{
	const struct store *const store = ((struct reading *)output)->store;
	if (heading->count != store->binned.count + 2)
		refuse_columns(store);
}

static void pass_lines(struct output *output, struct span lines)
{
	const struct sink sink = ((struct reading *)output)->sink;
	sink.write(sink.target, lines);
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
	struct reading reading = { { .begin = check_heading, .write = pass_lines }, sink, store, .is_raw = is_raw };
	reading.settings = (struct run_settings){ .input.settings.format = format_named("tsv"),
		                                  .input.form.zone = zone_utc(),
		                                  .threads = call.settings.threads,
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
static void declare_types(const struct reading *reading, struct table *table)
{
	const field_list *const fields = reading->is_raw ? &reading->store->columns : &reading->store->binned;
	size_t column = 0, keys = 0;
	for (const struct field *field = fields->at; field < fields->at + fields->count; field++) {
		if (field->role == ROLE_JOINED)
			continue;
		keys += field->role == ROLE_KEY;
		column += !reading->is_raw && field->role != ROLE_KEY && column == keys ? 2 : 0;
		if (column >= table->columns.count || !span_equal(table->columns.at[column].name, span_of(field->name)))
			refuse_columns(reading->store);
		typing_declare(table->columns.at[column++].typing, field->type);
	}
}

static void copy_rows(void *context, struct worker *worker, struct batch *batch)
{
	(void)context;
	for (size_t row = 0; row < batch->count; row++) {
		buf_add_padded(&worker->out, batch->lines[row]);
		buf_add_byte(&worker->out, '\n');
	}
}

/* With no call, the rows are copied. */
static void finish_reading(struct reading *reading, const struct agg_spec *agg)
{
	reading->settings.input.sources = reading->sources.at;
	reading->settings.input.source_count = reading->sources.count;
	if (reading->sources.count > 0) {
		struct run *const run = run_open(&reading->settings);
		declare_types(reading, run_table(run));
		if (agg)
			agg_run(run, agg, &reading->output);
		else
			run_rows(run, (struct step){ .take = copy_rows }, &reading->output);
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

static void list_keys(const struct store *store, struct buf *keys)
{
	for (size_t i = 0; i < store->binned.count && store->binned.at[i].role == ROLE_KEY; i++) {
		add_quoted(keys, span_of(store->binned.at[i].name));
		buf_add_byte(keys, ',');
	}
}

/* Sets what the engine needs for raw rows, and returns the range of those that it must see. */
static struct window prepare_raw(const struct query *query, struct agg_spec *agg, struct counter_bases *bases)
{
	agg->keys = query->store->fixed.keys;
	agg->series = query->store->fixed.series;
	agg->tolerant = !query->is_strict;
	if (!store_has_counters(query->store) || query->only_new)
		return query->range;
	agg->bases = bases;
	load_bases(query->store, bases, query->range.start);
	return (struct window){ bases->before, query->range.end };
}

void query_bins(const struct query *query)
{
	struct store *const store = query->store;
	struct reading reading = start_reading(store, query->tier == 0, query->range, query->sink);
	struct agg_spec agg = { .precision = NO_PRECISION, .quiet = true, .merge = !reading.is_raw };
	struct buf aggregates = { 0 }, keys = { 0 };
	char label[INTERVAL_TEXT_MAX + 1] = "raw";
	struct grid grid;
	if (interval_is_set(query->interval)) {
		(void)grid_init(&grid, query->interval, (struct interval){ 0 }, NULL, zone_utc(), 0);
		agg.grid = &grid;
		label[interval_write(query->interval, label)] = '\0';
	} else {
		reading.settings.bucket = span_of(time_name(store));
	}
	buf_printf(&aggregates, "resolution='%s',%s", label, store->fixed.aggregates);
	agg.aggregates = buf_string(&aggregates);
	list_keys(store, &keys);
	agg.keys = buf_string(&keys);

	struct counter_bases own_bases = { 0 };
	reading.only_new = query->only_new;
	const struct window needed =
	        reading.is_raw ? prepare_raw(query, &agg, query->bases ? query->bases : &own_bases) : query->range;
	if (!add_files(&reading, &store->tiers.at[query->tier].segments, needed) && !agg.bases)
		keep_all_times(&reading);
	finish_reading(&reading, &agg);
	buf_free(&own_bases.lines);
	buf_free(&aggregates);
	buf_free(&keys);
}

void bins_combine(struct store *store, struct span table, struct sink sink)
{
	struct reading reading = start_reading(store, false, ALL_TIME, sink);
	struct buf keys = { 0 };
	list_keys(store, &keys);
	LIST_ADD(reading.sources, (struct source){ .path = store->path, .text = table });
	finish_reading(&reading, &(struct agg_spec){ .aggregates = store->fixed.aggregates,
	                                             .keys = buf_string(&keys),
	                                             .merge = true,
	                                             .precision = NO_PRECISION,
	                                             .quiet = true });
	buf_free(&keys);
}
