/* Under a watermark: each survivor is passed on as soon as it is final. Workers take their rows in turn. */
#include "rows.h"

struct live_stage {
	struct stage stage;
	const struct suppress_plan *plan;
	struct run *run;
	duration grace; /* how long past its reach a survivor is remembered */
	struct survivors *survivors;
	struct outbox outbox;
	struct emitter *emitter;
	struct buf row;
};

static void push_row(struct live_stage *live, const struct suppress_rows *rows, size_t row)
{
	struct candidate candidate = suppress_candidate(rows, row);
	const instant reach = survivors_reach_for(live->survivors, candidate.key, candidate.time);
	if (!run_admit_row(live->run, rows->batch, row, reach + live->grace))
		return;
	const instant watermark = run_watermark(live->run);
	/* A cooldown depends on the order of the rows, so they wait out the delay before they are judged. */
	if (!live->plan->rule.grid && candidate.time > watermark) {
		candidate.row = suppress_row_text(rows, row, &live->row);
		survivors_defer(live->survivors, &candidate);
	} else if (survivors_would_keep(live->survivors, &candidate)) {
		candidate.row = suppress_row_text(rows, row, &live->row);
		survivors_keep(live->survivors, &candidate);
	}
	survivors_collect(live->survivors, watermark);
}

static void push(struct stage *stage, struct batch *batch)
{
	struct live_stage *const live = (struct live_stage *)stage;
	const struct suppress_rows rows = suppress_rows_read(live->plan, batch);
	worker_await_turn(batch->worker);
	for (size_t row = 0; row < batch->count; row++)
		if (!batch->dropped[row])
			push_row(live, &rows, row);
}

static void make_batch(void *context, struct batch *batch, size_t first)
{
	const struct live_stage *const live = context;
	outbox_fill(&live->outbox, live->plan, batch, first);
}

static void emit_final(struct live_stage *live)
{
	emit_rows(live->emitter, live->outbox.rows.count, false, make_batch, live);
	outbox_clear(&live->outbox);
}

static void open_stage(struct stage *stage)
{
	stage_open(stage->next);
}

static void flush(struct stage *stage, struct worker *worker)
{
	(void)worker;
	emit_final((struct live_stage *)stage);
}

/* Any row before this time is late, whatever survivor it meets. */
static instant oldest_admitted(const struct live_stage *live, instant watermark)
{
	const struct suppress_rule *const rule = &live->plan->rule;
	if (rule->grid || watermark == NO_TIME)
		return watermark - live->grace;
	return interval_add(rule->cooldown, -1, watermark - live->grace, rule->zone);
}

static instant advance(struct stage *stage, instant watermark)
{
	struct live_stage *const live = (struct live_stage *)stage;
	const instant due = survivors_collect(live->survivors, watermark);
	emit_final(live);
	survivors_forget(live->survivors, oldest_admitted(live, watermark));
	const instant later_due = stage_advance(stage->next, watermark);
	return MIN(due, later_due);
}

static void finish(struct stage *stage)
{
	struct live_stage *const live = (struct live_stage *)stage;
	survivors_collect(live->survivors, END_OF_TIME);
	emit_final(live);
	stage_finish(stage->next);
}

static void release(struct stage *stage)
{
	struct live_stage *const live = (struct live_stage *)stage;
	survivors_free(live->survivors);
	outbox_release(&live->outbox);
	emitter_free(live->emitter);
	buf_free(&live->row);
}

struct stage *live_stage_new(const struct suppress_plan *plan, struct run *run)
{
	static const struct stage_ops ops = { .holds_rows = true,
		                              .open = open_stage,
		                              .push = push,
		                              .flush = flush,
		                              .advance = advance,
		                              .finish = finish,
		                              .release = release };
	struct live_stage *const live = STAGE_NEW(struct live_stage, &ops);
	live->plan = plan;
	live->run = run;
	live->grace = suppress_grace(&plan->rule, run_settings(run)->delay);
	live->survivors = survivors_new(&plan->rule, outbox_add, &live->outbox);
	live->emitter = emitter_new(&live->stage, &plan->output, run_threads(run));
	return &live->stage;
}
