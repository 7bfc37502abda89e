/* The engine's section of a --state file. */
#include "agg/engine/internal.h"

struct saving {
	struct engine *engine;
	instant watermark;
	struct buf *out;
};

/* Passes on the groups of the windows that have closed, and saves those that a window still open needs. A pane of a
 * hopping window may be both. The states are used up. */
static void pass_on_and_save(void *context, const struct group_list *groups)
{
	const struct saving *const saving = context;
	struct engine *const engine = saving->engine;
	const instant watermark = saving->watermark;
	const struct plan *const plan = engine->plan;
	const struct grid *const grid = plan->spec->grid;
	const instant bound = engine_final_before(engine, watermark);
	const instant first_open = grid ? grid_first(grid, watermark).start : END_OF_TIME;
	size_t closed = 0;
	for (size_t i = 0; i < groups->items.count; i++) {
		struct group *const group = group_at(groups, i);
		if (group_window(group) >= first_open)
			plan_save_group(plan, groups->keys.at[group->key], group_window(group), group->state,
			                saving->out);
		if (group_window(group) < bound)
			closed++;
		else
			plan_release(plan, group->state);
	}
	if (engine->hop)
		hop_add_panes(engine->hop, groups, closed);
	else
		results_emit(engine->results, groups, closed);
}

void engine_save(struct stage *stage, instant watermark, struct buf *out)
{
	struct engine *const engine = (struct engine *)stage;
	encode_uint(out, engine->plan->slots.count);
	engine_walk_series(engine, engine_final_before(engine, watermark));
	if (engine->series && engine->plan->panes)
		series_report(engine->series);
	if (engine->series)
		series_save(engine->series, out);
	engine_open_results(engine);
	if (engine->open_sessions) {
		open_sessions_advance(engine->open_sessions, engine->tables, watermark);
		open_sessions_save(engine->open_sessions, out);
	} else {
		group_tables_drain(engine->tables, pass_on_and_save, &(struct saving){ engine, watermark, out });
	}
	if (engine->hop)
		hop_close_through(engine->hop, watermark);
	engine->is_saved = true;
}

void engine_restore(struct stage *stage, struct decoder *in)
{
	struct engine *const engine = (struct engine *)stage;
	if (decode_uint(in) != engine->plan->slots.count)
		decoder_fail(in);
	if (engine->series)
		series_load(engine->series, in);
	if (engine->hop)
		hop_resume(engine->hop, run_watermark(engine->run));
	while (in->at < in->end) {
		const struct span key = decode_text(in);
		const instant window = decode_wide(in);
		plan_load(engine->plan, groups_find_one(engine->parts, key, window), in);
	}
}
