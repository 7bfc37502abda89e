/* tstier put: stores what is new in each input, all or none. */
#include "bins.h"
#include "cli/cli.h"
#include "dedup.h"
#include "ingest.h"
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

/* Enters the input in the ledger, unless it is a copy. Returns the offset of what is new in it. */
static off_t enter(struct intake *intake, struct ledger *ledger, struct offer *offer, struct kinship kinship)
{
	if (kinship.known == offer->size || (kinship.may_be_copy && recall_is_copy(intake, offer, kinship.alike)))
		return offer->size;
	ledger_enter(ledger);
	return kinship.known > 0 ? recall_resume(intake, offer, kinship.known) : 0;
}

static void put_input(struct intake *intake, struct ledger *ledger, struct offer *offer)
{
	const struct store *const store = intake->store;
	/* A log that has just been rotated is empty. An empty pipe may mean failure, which the run knows about. */
	if (offer->size == 0 && !offer_is_standard_input(offer))
		return;
	struct run *run = offer_rows(offer, store, 0, offer->size, TO_STORE);
	const struct batch *const sample = run_sample(run, 1);
	if (sample->count == 0) {
		read_no_rows(run, offer);
		run_close(run);
		return;
	}
	const struct kinship kinship = ledger_find(ledger, offer, sample->lines[0]);
	run_close(run);
	const off_t new_from = enter(intake, ledger, offer, kinship);
	if (new_from < offer->size) {
		run = offer_rows(offer, store, new_from, offer->size, TO_STORE);
		if (store->columns.count > 0 || run_sample(run, 1)->count > 0)
			intake_read(intake, run, offer->name.text);
		else
			read_no_rows(run, offer);
		run_close(run);
	}
	ledger_confirm(ledger);
}

/* Does with some of the first rows all that roll and get will, so that columns which they cannot take are not fixed. */
static void rehearse(struct store *store)
{
	const struct window range = window_around(store->tiers.at[0].shelf.files.at[0].range.start, SECOND);
	struct buf bins = { 0 };
	bins_header(store, &bins);
	query_bins(&(struct query){ store, 0, range, .only_new = true, .sink = sink_to_buf(&bins) });
	bins_combine(store, buf_span(&bins), sink_to_nothing());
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
		                            .sink = sink_to_nothing() });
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
