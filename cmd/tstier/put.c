/* tstier put: stores what is new in each input, all or none. */
#include "bins.h"
#include "dedup.h"
#include "ingest.h"
#include "ledger.h"
#include "verbs.h"

#include <stdlib.h>

static struct options options;

static const struct option_spec own_options[] = {
	{ 't', "time", "COL", option_text, SETTING(time_names), "the time column, unless init named it" },
	{ 0 },
};

static const struct command command = {
	.name = "tstier put",
	.operands = "DIR [FILE...]",
	.summary = "Store the rows of each FILE that an earlier put has not: a log may grow and be renamed.",
	.example = "tstier put db -f access /var/log/nginx/access.log.1 /var/log/nginx/access.log",
	.tables = { own_options, READING_OPTIONS, zone_options, now_options, thread_options },
};

struct refusal {
	struct stage stage;
	const char *input_name;
};

static void refuse_rows(struct stage *stage, struct batch *batch)
{
	(void)batch;
	fail(EXIT_DATA, "%s: its first 1,000 rows are all bad, so it cannot be known again (remove them)",
	     ((const struct refusal *)stage)->input_name);
}

/* For an input in which no row was found: it may still have bad ones, or a #ts-error line. */
static void read_no_rows(struct run *run, struct input_file *input_file)
{
	static const struct stage_ops ops = { .push = refuse_rows };
	struct refusal refusal = { { .ops = &ops }, input_file->name.text };
	run_rows(run, &refusal.stage);
}

/* Enters the input in the ledger, unless it is a copy. Returns the offset of what is new in it. */
static off_t enter(struct ingest *ingest, struct ledger *ledger, struct input_file *input_file,
                   struct prefix_match prefix_match)
{
	if (prefix_match.known == input_file->size ||
	    (prefix_match.may_be_copy && dedup_is_copy(ingest, input_file, prefix_match.alike)))
		return input_file->size;
	ledger_enter(ledger);
	return prefix_match.known > 0 ? dedup_resume(ingest, input_file, prefix_match.known) : 0;
}

static void put_input(struct ingest *ingest, struct ledger *ledger, struct input_file *input_file)
{
	const struct store *const store = ingest->store;
	/* A log that has just been rotated is empty. An empty pipe may mean failure, which the run knows about. */
	if (input_file->size == 0 && !input_file_is_standard_input(input_file))
		return;
	struct run *run = input_file_rows(input_file, store, 0, input_file->size, TO_STORE);
	const struct batch *const sample = run_await_sample(run, 1);
	if (sample->count == 0) {
		read_no_rows(run, input_file);
		run_close(run);
		return;
	}
	const struct prefix_match prefix_match = ledger_find(ledger, input_file, sample->lines[0]);
	run_close(run);
	const off_t new_from = enter(ingest, ledger, input_file, prefix_match);
	if (new_from < input_file->size) {
		run = input_file_rows(input_file, store, new_from, input_file->size, TO_STORE);
		if (store->columns.count > 0 || run_await_sample(run, 1)->count > 0)
			ingest_read(ingest, run, input_file->name.text);
		else
			read_no_rows(run, input_file);
		run_close(run);
	}
	ledger_confirm(ledger);
}

/* Does with some of the first rows all that roll and get will, so that columns which they cannot take are not fixed. */
static void rehearse(struct store *store)
{
	const struct window range = window_around(store->tiers.at[0].segments.files.at[0].range.start, SECOND);
	struct buf bins = { 0 };
	bins_header(store, &bins);
	query_bins(&(struct query){ store, 0, range, .only_new = true, .sink = sink_to_buf(&bins) });
	bins_combine(store, buf_span(&bins), sink_to_nothing());
	buf_free(&bins);
}

/* Mixed series are refused here, where the input can be mended, as a roll must take whatever is stored. */
static void refuse_mixed_series(struct store *store)
{
	const struct segment_list *const raw = &store->tiers.at[0].segments;
	for (size_t first = 0, end; first < raw->files.count; first = end)
		query_bins(&(struct query){ store,
		                            0,
		                            segments_partition(raw, first, &end),
		                            { .length = DAY },
		                            .only_new = true,
		                            .is_strict = true,
		                            .sink = sink_to_nothing() });
}

int verb_put(int argc, char **argv)
{
	cli_parse(&options, &command, argc, argv);
	struct store *const store = store_peek(cli_operand(&options, "DIR"));
	cli_use_files(&options);
	const size_t count = options.settings.input.source_count;
	struct input_file *const input_files = NEW(struct input_file, count);
	for (size_t i = 0; i < count; i++) {
		input_files[i].given = &options.settings;
		input_files[i].path = options.settings.input.sources[i].path;
		input_file_copy_stream(&input_files[i], store);
	}

	store_open(store->path, TO_WRITE, options.settings.threads);
	const bool is_first = store->columns.count == 0;
	struct ledger *const ledger = ledger_open(store);
	struct ingest ingest = { .store = store };
	for (size_t i = 0; i < count; i++) {
		input_file_open(&input_files[i], store->delay.length);
		put_input(&ingest, ledger, &input_files[i]);
		input_file_close(&input_files[i]);
	}
	free(input_files);
	ingest_finish(&ingest);
	if (store_has_counters(store) && !options.settings.skip_bad && !options.settings.reject_path)
		refuse_mixed_series(store);
	if (is_first && store->columns.count > 0)
		rehearse(store);
	if (ledger_close(ledger)) {
		segments_join_within_days(store, &store->tiers.at[0].segments, NO_TIME);
		store_commit(store);
	}
	return EXIT_OK;
}
