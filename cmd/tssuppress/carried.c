#include "carried.h"

#include <stdlib.h>

struct carried {
	const struct suppress_rule *rule;
	struct run *run;
	instant closed;        /* a row is late if its reach ends by this */
	instant *newest;       /* the latest time of a row, for each thread */
	struct keymap counted; /* under --cooldown --count, the reach of each key's last written survivor */
	struct judging_limits limits;
	struct buf *out;
};

struct carried *carried_new(const struct suppress_plan *plan, struct run *run)
{
	struct carried *const carried = NEW(struct carried, 1);
	*carried = (struct carried){ &plan->rule, run, NO_TIME, NEW(instant, run_threads(run)),
		                     .counted.value_size = sizeof(instant) };
	for (size_t thread = 0; thread < run_threads(run); thread++)
		carried->newest[thread] = NO_TIME;
	return carried;
}

void carried_free(struct carried *carried)
{
	if (!carried)
		return;
	keymap_free(&carried->counted);
	free(carried->newest);
	free(carried);
}

void carried_restore(struct carried *carried, struct survivors *survivors, struct decoder *in)
{
	carried->closed = decode_wide(in);
	carried->newest[0] = decode_wide(in);
	run_schema(carried->run)->has_late_members = decode_uint(in) != 0;
	while (in->at < in->end) {
		struct candidate candidate = { .time = decode_wide(in) };
		candidate.position = decode_uint(in);
		candidate_decode(&candidate, in);
		survivors_offer(survivors, &candidate);
		if (candidate.kind == CANDIDATE_WRITTEN && carried->rule->counts)
			*(instant *)keymap_value_of(&carried->counted, candidate.key) =
			        suppress_reach(carried->rule, candidate.time);
	}
}

static bool is_late(const struct carried *carried, const struct suppress_rows *rows, size_t row)
{
	const instant time = rows->batch->times[row];
	if (time >= carried->closed)
		return false;
	if (suppress_reach(carried->rule, time) <= carried->closed)
		return true;
	const size_t id = keymap_find(&carried->counted, suppress_candidate(rows, row).key);
	return id != NO_KEY && time < *(const instant *)keymap_value(&carried->counted, id);
}

void carried_admit(struct carried *carried, const struct suppress_rows *rows)
{
	struct batch *const batch = rows->batch;
	instant newest = carried->newest[batch->worker->index];
	for (size_t row = 0; row < batch->count; row++) {
		if (batch->dropped[row])
			continue;
		if (is_late(carried, rows, row))
			run_admit_row(carried->run, batch, row, carried->closed);
		newest = MAX(newest, batch->times[row]);
	}
	carried->newest[batch->worker->index] = newest;
}

struct judging_limits carried_start_saving(struct carried *carried, instant watermark, struct buf *out)
{
	const struct suppress_rule *const rule = carried->rule;
	instant newest = NO_TIME;
	for (size_t thread = 0; thread < run_threads(carried->run); thread++)
		newest = MAX(newest, carried->newest[thread]);
	/* Only a count has to wait for the clock. Otherwise rows in time order are never late, however long they
	 * take. */
	const duration delay = run_settings(carried->run)->delay, grace = suppress_grace(rule, delay);
	const instant closing = rule->counts ? watermark : MIN(watermark, newest - delay) - grace;
	carried->closed = MAX(carried->closed, closing);
	carried->limits = (struct judging_limits){ rule->counts ? watermark : END_OF_TIME, carried->closed };
	/* A row that is not late may still fall within the cooldown of a survivor before it. */
	if (!rule->grid && carried->closed != NO_TIME)
		carried->limits.forget_before = interval_add(rule->cooldown, -1, carried->closed, rule->zone);
	carried->out = out;
	encode_wide(out, carried->closed);
	encode_wide(out, newest);
	/* A row that waits for its count may have members after its cells: see run/late_members.h. */
	encode_uint(out, rule->counts && run_schema(carried->run)->has_late_members);
	return carried->limits;
}

void carried_add(void *context, const struct candidate *candidate)
{
	const struct carried *const carried = context;
	if (suppress_reach(carried->rule, candidate->time) <= carried->limits.forget_before)
		return;
	encode_wide(carried->out, candidate->time);
	encode_uint(carried->out, candidate->position);
	candidate_encode(candidate, carried->out);
}
