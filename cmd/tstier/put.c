/* tstier put: stores what is new in each input, all or none. */
#include "pending.h"
#include "put_input.h"
#include "verbs.h"

#include <stdlib.h>

static struct options options;

static const char *source = "";

static const char *option_source(void *target, const char *argument)
{
	*(const char **)target = argument;
	return *argument && !has_control_character(argument) ? NULL : "is empty, or has a control character";
}

static const struct option_spec own_options[] = {
	{ 't', "time", "COL", option_text, SETTING(time_names), "the time column, unless init named it" },
	{ 0, "source", "NAME", option_source, OWN(&source), "compare only with what was put under this name" },
	{ 0 },
};

static const struct command command = {
	.name = "tstier put",
	.operands = "DIR [FILE...]",
	.summary = "Store the rows of each FILE that are new. A log may grow and be renamed.",
	.examples = { "tstier put db /var/log/nginx/access.log*", "collect | tstier put db --source web1" },
	.common = { "--source", "-w", "-t", "-f", "-z", "--skip-bad" },
	.groups = { OPTION_GROUP("What to store", own_options, condition_options),
	            OPTION_GROUP("Times", time_form_options, zone_options, now_options), &input_group,
	            &resource_group },
};

/* Does with some of the rows all that roll and get will, so that columns which they cannot take are not fixed. */
static void rehearse(struct store *store, instant time)
{
	const field_list columns = folder_columns(store, HOLDS_BINS);
	const struct interval interval = { .length = store_has_holds(store) ? SECOND : 0 };
	struct buf bins = { 0 };
	header_write(&columns, &bins);
	query_bins(&(struct query){ store, 0, window_around(time, SECOND), interval, .only_new = true,
	                            .sink = sink_to_buf(&bins) });
	bins_combine(store, buf_span(&bins), sink_to_nothing());
	buf_free(&bins);
	free(columns.at);
}

static size_t count_typed_columns(const struct store *store)
{
	size_t count = 0;
	for (size_t i = 0; i < store->columns.count; i++)
		count += store->columns.at[i].type != TYPE_UNKNOWN;
	return count;
}

static struct window range_of_new_files(const struct store *store, size_t first, size_t end)
{
	const struct folder *const raw = store_raw(store);
	struct window range = NO_RANGE;
	for (size_t i = first; i < end; i++)
		if (raw->files.at[i].serial >= store->first_new_serial)
			range = window_hull(range, raw->files.at[i].range);
	return range;
}

/* Mixed series are refused here, where the input can be mended, as a roll must take whatever is stored. The new rows of
 * a day are judged with the stored ones around them, of which a megabyte tells as much as all. */
static void refuse_mixed_series(struct store *store, size_t first, size_t end)
{
	enum { CONTEXT_BYTES = 1 << 20 };
	const struct folder *const raw = store_raw(store);
	const struct window new_rows = range_of_new_files(store, first, end);
	if (window_is_empty(new_rows))
		return;
	struct query query = { store, 0, new_rows, { .length = DAY }, .is_strict = true, .sink = sink_to_nothing() };
	uint64_t bytes = 0;
	for (size_t i = end; i > first && bytes < CONTEXT_BYTES; i--) {
		if (raw->files.at[i - 1].serial >= store->first_new_serial)
			continue;
		query.range = window_hull(query.range, raw->files.at[i - 1].range);
		bytes += raw->files.at[i - 1].bytes;
	}
	query.range.start = MAX(query.range.start, store->unchecked_before);
	if (!window_is_empty(query.range))
		query_bins(&query);
	query.range = new_rows;
	query.only_new = true;
	if (new_rows.start < store->unchecked_before)
		query_bins(&query);
}

static void check_counters(struct store *store)
{
	const struct folder *const raw = store_raw(store);
	if (options.settings.skip_bad) {
		store->unchecked_before =
		        MAX(store->unchecked_before, range_of_new_files(store, 0, raw->files.count).end);
		return;
	}
	for (size_t first = 0, end; first < raw->files.count; first = end) {
		folder_partition(raw, first, &end);
		refuse_mixed_series(store, first, end);
	}
}

/* With no good row at all, the call is more likely a mistake than a log with a stray. */
static void report_rows_aside(const struct put *put)
{
	for (struct span rest = buf_span(&put->aside_notes), line; next_line(&rest, &line);) {
		if (!put->has_good_rows && !options.settings.skip_bad)
			fail(EXIT_DATA, "%.*s (--skip-bad keeps such rows aside)", (int)line.len, line.ptr);
		note("%.*s; kept in %s/aside, and in no bin", (int)line.len, line.ptr,
		     show_name(put->store->path).text);
	}
}

static void put_inputs(struct put *put, struct input_file *files, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		if (!files[i].path)
			input_file_open(&files[i], options.settings.input.sources[i].path, put->store->path);
		put_input(put, &files[i]);
		input_file_close(&files[i]);
	}
	report_rows_aside(put);
}

int verb_put(int argc, char **argv)
{
	cli_parse(&options, &command, argc, argv);
	struct store *const store = store_find(cli_operand(&options, "DIR"), TO_WRITE, &options.settings);
	cli_use_files(&options);
	const size_t count = options.settings.input.source_count;
	struct input_file *const files = NEW(struct input_file, count);
	/* A stream takes as long as it likes, so it is copied before the store is locked. */
	for (size_t i = 0; i < count; i++)
		if (input_is_stream(options.settings.input.sources[i].path))
			input_file_open(&files[i], options.settings.input.sources[i].path, store->path);

	store_load(store, TO_WRITE);
	const size_t typed_columns = count_typed_columns(store);
	struct put put = { store, &options.settings, source, .ledger = ledger_open(store, source) };
	put_inputs(&put, files, count);
	free(files);
	const struct window new_rows = range_of_new_files(store, 0, store_raw(store)->files.count);
	mark_pending(store, &put.touched);
	if (store_has_counters(store))
		check_counters(store);
	if (count_typed_columns(store) > typed_columns && !window_is_empty(new_rows))
		rehearse(store, new_rows.start);
	if (ledger_close(put.ledger) || store->has_intent) {
		folder_join_within_days(store, store_raw(store), NO_TIME);
		folder_join_within_days(store, &store->aside, NO_TIME);
		store_commit(store);
	}
	free(put.touched.at);
	buf_free(&put.aside_notes);
	return EXIT_OK;
}
