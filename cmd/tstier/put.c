/* tstier put: stores what is new in each input, all or none. */
#include "bins.h"
#include "cli/cli.h"
#include "intake.h"
#include "ledger.h"
#include "verbs.h"

#include <stdlib.h>

static const struct option_spec own_options[] = {
	{ 't', "time", "COL", option_text, &call.settings.time_names, "the time column, unless init named it" },
	{ 0 },
};

static const struct command command = {
	.name = "tstier put",
	.operands = "DIR [FILE...]",
	.summary = "Store the rows of each FILE that an earlier put has not: a log may grow and be renamed.",
	.example = "tstier put db -f access /var/log/nginx/access.log.1 /var/log/nginx/access.log",
	.tables = { own_options, input_options, zone_options, now_options, thread_options },
};

static void refuse_rows(void *offer, struct worker *worker, struct batch *batch)
{
	(void)worker;
	(void)batch;
	fail(EXIT_DATA, "%s: its first 1,000 rows are all bad, so it cannot be known again (remove them)",
	     ((const struct offer *)offer)->name.text);
}

/* For an input in which no row was found: it may still have bad ones, or a #ts-error line. */
static void read_no_rows(struct run *run, struct offer *offer)
{
	run_rows(run, (struct step){ .take = refuse_rows, .context = offer }, NULL);
}

static void put_input(struct intake *intake, struct ledger *ledger, struct offer *offer)
{
	const struct store *const store = intake->store;
	/* A log that has just been rotated is empty. An empty pipe may mean failure, which the run knows about. */
	if (offer->size == 0 && !offer_is_standard_input(offer))
		return;
	struct source source = { offer->path, .text = offer->size == 0 ? EMPTY_SPAN : (struct span){ 0 },
		                 .size = offer->size, .fd = offer->fd };
	struct run_settings settings = call.settings;
	settings.input.sources = &source;
	settings.input.source_count = 1;
	settings.bucket = NO_BUCKET;
	if (!settings.time_names)
		settings.time_names = store->columns.count > 0 ? store->fixed.time : store->given.time;

	struct run *run = run_open(&settings);
	const struct batch *const sample = run_sample(run, 1);
	if (sample->count == 0) {
		read_no_rows(run, offer);
		run_close(run);
		return;
	}
	const off_t new_from = ledger_enter(ledger, offer, sample->lines[0]);
	if (new_from > 0 && new_from < offer->size) {
		run_close(run);
		source.resume_at = new_from;
		run = run_open(&settings);
	}
	if (new_from < offer->size && (store->columns.count > 0 || run_sample(run, 1)->count > 0))
		intake_read(intake, run, offer->name.text);
	else if (new_from < offer->size)
		read_no_rows(run, offer);
	run_close(run);
	ledger_confirm(ledger, offer);
}

static void discard(void *target, struct span lines)
{
	(void)target;
	(void)lines;
}

/* Does with some of the first rows all that roll and get will, so that columns which they cannot take are not fixed. */
static void rehearse(struct store *store)
{
	const struct window range = window_around(store->tiers.at[0].shelf.files.at[0].range.start, SECOND);
	struct buf bins = { 0 };
	bins_header(store, &bins);
	query_bins(&(struct query){ store, 0, range, .only_new = true, .sink = sink_to_buf(&bins) });
	bins_combine(store, buf_span(&bins), (struct sink){ discard, NULL });
	buf_free(&bins);
}

/* Mixed series are refused here, where the input can be mended, as a roll must take whatever is stored. */
static void refuse_mixed_series(struct store *store)
{
	const struct shelf *const raw = &store->tiers.at[0].shelf;
	for (size_t first = 0, end; first < raw->files.count; first = end)
		query_bins(&(struct query){ store,
		                            0,
		                            shelf_partition(raw, first, &end),
		                            { .length = DAY },
		                            .only_new = true,
		                            .is_strict = true,
		                            .sink = { discard, NULL } });
}

int verb_put(int argc, char **argv)
{
	cli_parse(&command, argc, argv);
	struct store *const store = store_peek(cli_operand("DIR"));
	cli_take_files();
	const size_t count = call.settings.input.source_count;
	struct offer *const offers = NEW(struct offer, count);
	for (size_t i = 0; i < count; i++) {
		offers[i].path = call.settings.input.sources[i].path;
		offer_copy_stream(&offers[i], store);
	}

	store_open(store->path, TO_WRITE);
	const bool is_first = store->columns.count == 0;
	struct ledger *const ledger = ledger_open(store);
	struct intake intake = { .store = store };
	for (size_t i = 0; i < count; i++) {
		offer_open(&offers[i], store->delay.length);
		put_input(&intake, ledger, &offers[i]);
		offer_close(&offers[i]);
	}
	free(offers);
	intake_finish(&intake);
	if (store_has_counters(store) && !call.settings.skip_bad && !call.settings.reject_path)
		refuse_mixed_series(store);
	if (is_first && store->columns.count > 0)
		rehearse(store);
	if (ledger_close(ledger)) {
		shelf_join_within_days(store, &store->tiers.at[0].shelf, NO_TIME);
		store_commit(store);
	}
	return EXIT_FINE;
}
