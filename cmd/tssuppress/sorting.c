/* Without a watermark: rows are sorted by time, and judged once the input has ended.
 *
 * On a grid, each worker first leaves out the rows that an earlier one of its own beats. If the keys that matter at
 * one time outgrow the memory, the rest is judged key by key instead, and its survivors are sorted by time again. */
#include "agg/group_tables.h"
#include "carried.h"

#include <stdlib.h>

/* What a worker remembers of a window and key. */
struct best {
	instant time;
	uint64_t position_plus_one;
	uint64_t beaten; /* rows that were left out */
};

struct local {
	struct window_cursor cursor;
	struct buf row, payload;
	struct outbox outbox;
	char padding[CACHE_LINE]; /* keeps threads off each other's cache lines */
};

struct sorting_stage {
	struct stage stage;
	const struct suppress_plan *plan;
	struct run *run;
	struct local *locals;
	struct group_tables *bests;
	struct spill *by_time;

	struct survivors *survivors;
	struct outbox *outbox;                /* of the thread that is judging */
	struct spill *by_key, *final_by_time; /* once the memory is outgrown */
	struct buf sort_key;

	struct carried *carried; /* under --state; else NULL */
	struct judging_limits limits;
	bool is_saved;
};

/* A count follows the row that it belongs to, and a survivor that was written goes before the rows of its time. */
static void add_candidate(struct spill *spill, size_t thread, struct buf *payload, const struct candidate *candidate,
                          struct span sort_key, instant time)
{
	payload->len = 0;
	if (sort_key.len > 0)
		encode_wide(payload, candidate->time);
	candidate_encode(candidate, payload);
	const uint64_t tie = candidate->position << 1 | (candidate->kind == CANDIDATE_COUNT);
	spill_add(spill, thread, &(struct record){ time, tie, sort_key, buf_span(payload) });
}

/* In place, since zeroing and copying a candidate cost more than decoding it. */
static void read_candidate(const struct record *record, struct candidate *candidate)
{
	struct decoder in = decoder_of(record->payload);
	candidate->time = record->key.len > 0 ? decode_wide(&in) : record->time;
	candidate->position = record->tie >> 1;
	candidate_decode(candidate, &in);
}

static void add_by_time(const struct sorting_stage *own, struct spill *spill, size_t thread,
                        const struct candidate *candidate)
{
	add_candidate(spill, thread, &own->locals[thread].payload, candidate, EMPTY_SPAN, candidate->time);
}

static void add_row(const struct sorting_stage *own, const struct suppress_rows *rows, size_t row)
{
	const size_t thread = rows->batch->worker->index;
	struct candidate candidate = suppress_candidate(rows, row);
	candidate.row = suppress_row_text(rows, row, &own->locals[thread].row);
	add_by_time(own, own->by_time, thread, &candidate);
}

static void push(struct stage *stage, struct batch *batch)
{
	const struct sorting_stage *const own = (struct sorting_stage *)stage;
	const struct suppress_plan *const plan = own->plan;
	const size_t thread = batch->worker->index;
	const instant *const windows =
	        plan->rule.grid ? windowing_panes(&plan->windowing, &own->locals[thread].cursor, batch) : NULL;
	const struct suppress_rows rows = suppress_rows_read(plan, batch);
	if (own->carried)
		carried_admit(own->carried, &rows);
	char *const *const states =
	        windows ? groups_find(group_tables_parts(own->bests) + thread, batch, rows.keys, windows) : NULL;
	const bool has_ids = plan->id_column != NO_COLUMN;
	for (size_t row = 0; row < batch->count; row++) {
		if (batch->dropped[row])
			continue;
		if (states) {
			struct best *const best = (struct best *)(void *)states[row];
			const instant time = batch->times[row];
			if (LIKELY(best->position_plus_one != 0 && time >= best->time + has_ids)) {
				best->beaten++;
				continue;
			}
			*best = (struct best){ time, batch->position + row + 1, best->beaten };
		}
		add_row(own, &rows, row);
	}
	if (windows)
		group_tables_trim(own->bests, thread, windows, batch->count, 0);
}

static void add_beaten(const void *context, size_t thread, struct span key, const char *state)
{
	const struct sorting_stage *const own = context;
	const struct best *const best = (const struct best *)(const void *)state;
	if (own->plan->rule.counts && best->beaten > 0)
		add_by_time(own, own->by_time, thread,
		            &(struct candidate){ best->time, best->position_plus_one - 1, best->beaten, key, EMPTY_SPAN,
		                                 EMPTY_SPAN, CANDIDATE_COUNT });
}

static void take_final(void *context, const struct candidate *survivor)
{
	const struct sorting_stage *const own = context;
	if (UNLIKELY(own->final_by_time))
		add_by_time(own, own->final_by_time, 0, survivor);
	else
		outbox_add(own->outbox, survivor);
}

static void add_by_key(void *context, const struct candidate *candidate)
{
	struct sorting_stage *const own = context;
	own->sort_key.len = 0;
	buf_add(&own->sort_key, candidate->key);
	record_key_add_time(&own->sort_key, candidate->time);
	add_candidate(own->by_key, 0, &own->locals->payload, candidate, buf_span(&own->sort_key), 0);
}

/* Rows come in time order, so all before this one's time have come. */
static void judge(struct sorting_stage *own, const struct candidate *candidate)
{
	survivors_collect(own->survivors, MIN(candidate->time - 1, own->limits.final_through));
	survivors_offer(own->survivors, candidate);
}

/* No more rows will come for the keys that have been judged. */
static void end_judging(struct sorting_stage *own)
{
	survivors_collect(own->survivors, own->limits.final_through);
	if (own->is_saved)
		survivors_drain(own->survivors, carried_add, own->carried);
	else
		survivors_forget(own->survivors, END_OF_TIME);
}

static void judge_rest_by_key(struct sorting_stage *own)
{
	const size_t memory = run_memory(own->run) / 4;
	own->by_key = spill_new(run_spool(own->run), 1, memory);
	survivors_drain(own->survivors, add_by_key, own);
	const struct record *record;
	while ((record = spill_next(own->by_time))) {
		struct candidate candidate;
		read_candidate(record, &candidate);
		add_by_key(own, &candidate);
	}
	own->final_by_time = spill_new(run_spool(own->run), 1, memory);
	struct buf *const key = &own->sort_key;
	while ((record = spill_next(own->by_key))) {
		struct candidate candidate;
		read_candidate(record, &candidate);
		if (!span_equal(candidate.key, buf_span(key))) {
			end_judging(own);
			key->len = 0;
			buf_add(key, candidate.key);
		}
		judge(own, &candidate);
	}
	end_judging(own);
}

/* Returns false at the end of the rows. */
static bool judge_some(struct sorting_stage *own)
{
	enum { ROWS = 512 };
	instant time = NO_TIME;
	for (size_t i = 0; i < ROWS; i++) {
		const struct record *const record = spill_next(own->final_by_time ? own->final_by_time : own->by_time);
		if (!record) {
			end_judging(own);
			return false;
		}
		struct candidate candidate;
		read_candidate(record, &candidate);
		if (own->final_by_time)
			outbox_add(own->outbox, &candidate);
		else
			judge(own, &candidate);
		time = candidate.time;
	}
	if (own->final_by_time)
		return true;
	survivors_forget(own->survivors, MIN(time, own->limits.forget_before));
	if (survivors_bytes(own->survivors) > run_memory(own->run) / 4)
		judge_rest_by_key(own);
	return true;
}

static size_t claim(void *context, size_t thread)
{
	enum { ROWS_WORTH_A_TURN = 4096, BYTES_WORTH_A_TURN = 256 << 10 };
	struct sorting_stage *const own = context;
	struct outbox *const outbox = own->outbox = &own->locals[thread].outbox;
	outbox_clear(outbox);
	bool has_more = true;
	while (has_more && outbox->rows.count < ROWS_WORTH_A_TURN && outbox->bytes < BYTES_WORTH_A_TURN)
		has_more = judge_some(own);
	return outbox->rows.count;
}

static void make_batch(void *context, struct batch *batch, size_t first)
{
	const struct sorting_stage *const own = context;
	outbox_fill(&own->locals[batch->worker->index].outbox, own->plan, batch, first);
}

static void judge_all(struct sorting_stage *own)
{
	struct stage *const stage = &own->stage;
	group_tables_evict_all(own->bests);
	stage_open(stage->next);
	struct emitter *const emitter = emitter_new(stage, &own->plan->output, run_threads(own->run));
	emit_claimed(emitter, claim, make_batch, own);
	emitter_free(emitter);
}

static void restore(struct stage *stage, struct decoder *in)
{
	const struct sorting_stage *const own = (struct sorting_stage *)stage;
	carried_restore(own->carried, own->survivors, in);
}

static void save(struct stage *stage, instant watermark, struct buf *out)
{
	struct sorting_stage *const own = (struct sorting_stage *)stage;
	own->limits = carried_start_saving(own->carried, watermark, out);
	own->is_saved = true;
	judge_all(own);
}

static void finish(struct stage *stage)
{
	struct sorting_stage *const own = (struct sorting_stage *)stage;
	if (!own->is_saved)
		judge_all(own);
	stage_finish(stage->next);
}

static void release(struct stage *stage)
{
	struct sorting_stage *const own = (struct sorting_stage *)stage;
	for (struct local *local = own->locals; local < own->locals + run_threads(own->run); local++) {
		buf_free(&local->row);
		buf_free(&local->payload);
		outbox_release(&local->outbox);
	}
	free(own->locals);
	group_tables_free(own->bests);
	survivors_free(own->survivors);
	spill_free(own->by_time);
	spill_free(own->by_key);
	spill_free(own->final_by_time);
	buf_free(&own->sort_key);
	carried_free(own->carried);
}

struct stage *sorting_stage_new(const struct suppress_plan *plan, struct run *run)
{
	static const struct stage_ops ops = { .holds_rows = true,
		                              .push = push,
		                              .finish = finish,
		                              .section = "survivors",
		                              .restore = restore,
		                              .save = save,
		                              .release = release };
	struct sorting_stage *const own = STAGE_NEW(struct sorting_stage, &ops);
	const size_t threads = run_threads(run), memory = run_memory(run);
	own->plan = plan;
	own->run = run;
	own->carried = run_settings(run)->state_path ? carried_new(plan, run) : NULL;
	own->limits = (struct judging_limits){ END_OF_TIME, END_OF_TIME };
	own->locals = NEW(struct local, threads);
	own->bests = group_tables_new((struct state_ops){ sizeof(struct best), own, .evict = add_beaten }, threads,
	                              run_spool(run), memory / 2);
	own->by_time = spill_new(run_spool(run), threads, memory / 4);
	own->survivors = survivors_new(&plan->rule, take_final, own);
	if (!plan->rule.counts && plan->id_column == NO_COLUMN)
		survivors_skip_waiting(own->survivors);
	return &own->stage;
}
