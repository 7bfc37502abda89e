#include "survivors.h"

#include "agg/groups.h"
#include "base/heap.h"
#include "expr/keys.h"
#include "run/emit.h"
#include "run/windowing.h"

#include <stdlib.h>

/* The state of a group. Its text is the row to write, and then the id. */
struct survivor {
	instant time;
	uint64_t position, count;
	char *text; /* in the memory of its table */
	uint32_t line_len, id_len, capacity;
	bool written;
};

/* Under a watermark: a survivor's place in the queue, which is out of date once another row has taken over. */
struct waiting {
	instant time, due;
	uint64_t position;
	struct survivor *survivor;
};

struct suppression {
	struct stage stage;
	const struct suppress_spec *spec;
	struct run *run;
	const struct schema *output;
	struct windowing windowing;
	key_list keys;
	LIST(size_t) moved; /* the columns that the keys take the place of, from left to right */
	size_t id_column;
	struct groups *parts;
	struct window_cursor *cursors;

	struct emitter *emitter;
	const struct sort_item *emitted; /* groups */

	duration grace; /* how long past the watermark a window is remembered */
	struct heap queue;
	LIST(struct sort_item) final; /* groups that are yet to be passed on */
	instant next_forgetting;
	size_t groups_after_forgetting;
};

instant survivor_due(const void *spec, instant time)
{
	const struct suppress_spec *const own = spec;
	return own->counts ? grid_pane(own->grid, time).end : time;
}

static instant window_closing(const struct suppression *suppression, instant time)
{
	return grid_pane(suppression->spec->grid, time).end + suppression->grace;
}

static struct span id_of(const struct survivor *survivor)
{
	return (struct span){ survivor->text + survivor->line_len, survivor->id_len };
}

/* NULL, then numbers by value, then text as bytes. */
static NEVER_INLINE int compare_ids(const struct suppression *suppression, struct span a, struct span b)
{
	const struct nulls *const nulls = &run_schema(suppression->run)->nulls;
	const bool a_is_null = is_null(nulls, a, TYPE_UNKNOWN), b_is_null = is_null(nulls, b, TYPE_UNKNOWN);
	if (a_is_null || b_is_null)
		return b_is_null - a_is_null;
	struct arena arena = { 0 };
	struct number x, y;
	const bool a_is_text = number_parse(a, LIMITS_OF_INPUT, &arena, &x),
	           b_is_text = number_parse(b, LIMITS_OF_INPUT, &arena, &y);
	int order = a_is_text - b_is_text;
	if (order == 0)
		order = a_is_text ? span_compare(a, b) : number_compare(x, y);
	arena_free(&arena);
	return order;
}

static void keep_row(const struct suppression *suppression, struct survivor *survivor, struct arena *memory,
                     struct batch *batch, size_t row, const struct span *const *keys, struct span id)
{
	const struct span whole = batch->rows[row];
	size_t most = whole.len + 1 + id.len;
	for (size_t i = 0; i < suppression->keys.count; i++)
		most += suppression->keys.at[i].column == NO_COLUMN ? keys[i][row].len + 1 : 0;
	/* The copies write past their ends, so they go to the batch first, and not among the other groups. */
	char *const line = arena_alloc(&batch->scratch, most), *to = line;
	for (size_t i = 0; i < suppression->keys.count; i++) {
		to = copy_padded(to, keys[i][row]);
		*to++ = '\t';
	}
	const char *from = whole.ptr;
	for (size_t i = 0; i < suppression->moved.count; i++) {
		const struct span cell = batch->cells[suppression->moved.at[i]][row];
		to = copy_padded(to, span_between(from, cell.ptr));
		from = span_end(cell) + 1;
	}
	to = from <= span_end(whole) ? copy_padded(to, span_between(from, span_end(whole))) : to - 1;
	survivor->line_len = (uint32_t)(to - line);
	survivor->id_len = (uint32_t)id.len;
	const size_t len = (size_t)(copy_padded(to, id) - line);
	if (len > survivor->capacity || !survivor->text) {
		survivor->capacity = (uint32_t)MAX(len, (size_t)survivor->capacity * 3 / 2);
		survivor->text = arena_alloc(memory, survivor->capacity);
	}
	memcpy(survivor->text, line, len);
	survivor->time = batch->times[row];
	survivor->position = batch->position + row;
}

static const struct survivor *survivor_of(const void *group)
{
	return (const struct survivor *)(const void *)((const struct group *)group)->state;
}

static void make_batch(void *context, struct batch *batch, size_t first)
{
	const struct suppression *const suppression = context;
	const struct sort_item *const groups = suppression->emitted + first;
	const size_t width = suppression->output->columns.count - suppression->spec->counts;
	struct span *const rows = emit_start_rows(batch, groups, width);
	struct number *const counts = suppression->spec->counts ? batch_numbers(batch, width) : NULL;
	for (size_t row = 0; row < batch->count; row++) {
		const struct survivor *const survivor = survivor_of(groups[row].item);
		rows[row] = (struct span){ survivor->text, survivor->line_len };
		if (counts)
			counts[row] = number_small((int64_t)survivor->count, 0);
	}
}

static void emit_survivors(struct suppression *suppression, const struct sort_item *groups, size_t count)
{
	suppression->emitted = groups;
	emit_rows(suppression->emitter, count, false, make_batch, suppression);
}

static void emit_final(struct suppression *suppression)
{
	emit_survivors(suppression, suppression->final.at, suppression->final.count);
	suppression->final.count = 0;
}

static bool waits_less(const void *context, const void *first, const void *second)
{
	(void)context;
	const struct waiting *const a = first, *const b = second;
	return a->time != b->time ? a->time < b->time : a->position < b->position;
}

static void enqueue(struct suppression *suppression, struct survivor *survivor)
{
	struct waiting *const waiting = arena_alloc(&suppression->parts->memory, sizeof *waiting);
	*waiting = (struct waiting){ survivor->time, survivor_due(suppression->spec, survivor->time),
		                     survivor->position, survivor };
	heap_push(&suppression->queue, waiting);
	suppression->next_forgetting = MIN(suppression->next_forgetting, window_closing(suppression, survivor->time));
}

/* Moves the survivors that are due from the queue to the list of final ones. Returns when the next one is due. */
static instant collect_final(struct suppression *suppression, instant watermark)
{
	for (;;) {
		const struct waiting *const waiting = heap_top(&suppression->queue);
		if (!waiting || waiting->due > watermark)
			return waiting ? waiting->due : END_OF_TIME;
		if (waiting->position == waiting->survivor->position) {
			LIST_ADD(suppression->final,
			         (struct sort_item){ .item = group_of_state((char *)waiting->survivor) });
			waiting->survivor->written = true;
		}
		heap_pop(&suppression->queue);
	}
}

/* When the window that starts at `pane` closes. *last remembers the answer for the row before. */
static instant closing_of(const struct suppression *suppression, struct window *last, instant pane)
{
	if (last->start != pane)
		*last = (struct window){ pane, window_closing(suppression, pane) };
	return last->end;
}

static void push(struct stage *stage, struct batch *batch)
{
	struct suppression *const suppression = (struct suppression *)stage;
	const bool has_watermark = run_has_watermark(suppression->run);
	const size_t thread = batch->worker->index;
	struct groups *const groups = &suppression->parts[has_watermark ? 0 : thread];
	const instant *const windows = windowing_panes(&suppression->windowing, &suppression->cursors[thread], batch);
	const struct span **const keys = arena_alloc(&batch->scratch, suppression->keys.count * sizeof *keys);
	for (size_t i = 0; i < suppression->keys.count; i++)
		keys[i] = expr_cells(suppression->keys.at[i].expr, (struct evaluation){ .batch = batch });
	const struct span *const ids =
	        suppression->id_column != NO_COLUMN ? batch->cells[suppression->id_column] : NULL;
	/* Under a watermark the workers share one table, each in its turn. */
	if (has_watermark)
		worker_await_turn(batch->worker);
	char *const *const states = groups_find(
	        groups, batch,
	        suppression->keys.count > 0 ? batch_join(batch, keys, suppression->keys.count, '\t') : NULL, windows);
	struct window closing = { NO_TIME, NO_TIME };
	for (size_t row = 0; row < batch->count; row++) {
		if (batch->dropped[row])
			continue;
		if (has_watermark &&
		    !run_admit_row(suppression->run, batch, row, closing_of(suppression, &closing, windows[row])))
			continue;
		struct survivor *const survivor = (struct survivor *)(void *)states[row];
		const instant time = batch->times[row];
		const bool wins = survivor->count++ == 0 || time < survivor->time ||
		                  (time == survivor->time && ids &&
		                   compare_ids(suppression, span_trim(ids[row]), id_of(survivor)) < 0);
		if (UNLIKELY(wins) && !survivor->written) {
			keep_row(suppression, survivor, &groups->memory, batch, row, keys,
			         ids ? span_trim(ids[row]) : EMPTY_SPAN);
			if (has_watermark)
				enqueue(suppression, survivor);
		}
		if (has_watermark)
			collect_final(suppression, run_watermark(suppression->run));
	}
}

/* Starts the table anew without its closed windows. */
static void forget_closed(struct suppression *suppression, instant watermark)
{
	struct groups old = *suppression->parts;
	struct groups *const kept = suppression->parts;
	*kept = (struct groups){ .state_size = old.state_size };
	suppression->queue.items.count = 0;
	suppression->next_forgetting = END_OF_TIME;
	struct window closing = { NO_TIME, NO_TIME };
	for (size_t i = 0; i < old.all.count; i++) {
		const struct group *const group = old.all.at[i];
		if (closing_of(suppression, &closing, group_window(group)) <= watermark)
			continue;
		struct survivor *const survivor =
		        memcpy(groups_find_one(kept, old.keys.keys.at[group->key], group_window(group)), group->state,
		               old.state_size);
		survivor->text = memcpy(arena_alloc(&kept->memory, survivor->capacity), survivor->text,
		                        survivor->line_len + survivor->id_len);
		suppression->next_forgetting = MIN(suppression->next_forgetting, closing.end);
		if (!survivor->written)
			enqueue(suppression, survivor);
	}
	groups_free(&old);
	suppression->groups_after_forgetting = kept->all.count;
}

static void flush(struct stage *stage, struct worker *worker)
{
	(void)worker;
	emit_final((struct suppression *)stage);
}

static instant advance(struct stage *stage, instant watermark)
{
	struct suppression *const suppression = (struct suppression *)stage;
	const instant due = collect_final(suppression, watermark);
	emit_final(suppression);
	/* Waiting until the table has doubled keeps the copying in proportion to the rows. */
	if (watermark >= suppression->next_forgetting &&
	    suppression->parts->all.count >= 2 * suppression->groups_after_forgetting)
		forget_closed(suppression, watermark);
	const instant later_due = stage_advance(stage->next, watermark);
	return MIN(due, later_due);
}

static void combine(const void *context, char *into, char *from)
{
	struct survivor *const a = (struct survivor *)(void *)into, *const b = (struct survivor *)(void *)from;
	int order = COMPARE(b->time, a->time);
	if (order == 0)
		order = compare_ids(context, id_of(b), id_of(a));
	const uint64_t count = a->count + b->count;
	if (order < 0 || (order == 0 && b->position < a->position))
		*a = *b;
	a->count = count;
}

static uint64_t survivor_word(const void *context, const void *group, size_t depth)
{
	(void)context;
	const struct survivor *const survivor = survivor_of(group);
	return depth < 2 ? wide_order_word(survivor->time, 0, depth) | 1 : survivor->position << 1;
}

static void emit_all_survivors(struct suppression *suppression)
{
	const size_t threads = run_threads(suppression->run);
	struct group_list groups =
	        groups_order(suppression->parts, threads, (struct combiner){ combine, suppression }, threads);
	sort_items(groups.items.at, groups.items.count, survivor_word, NULL, threads);
	emit_survivors(suppression, groups.items.at, groups.items.count);
	group_list_free(&groups);
}

/* Without a watermark no header is written until the input has proved sound. */
static void open_stage(struct stage *stage)
{
	if (run_has_watermark(((struct suppression *)stage)->run))
		stage_open(stage->next);
}

static void finish(struct stage *stage)
{
	struct suppression *const suppression = (struct suppression *)stage;
	if (run_has_watermark(suppression->run)) {
		collect_final(suppression, END_OF_TIME);
		emit_final(suppression);
	} else {
		stage_open(stage->next);
		emit_all_survivors(suppression);
	}
	stage_finish(stage->next);
}

static void release(struct stage *stage)
{
	struct suppression *const suppression = (struct suppression *)stage;
	for (size_t thread = 0; thread < run_threads(suppression->run); thread++)
		groups_free(&suppression->parts[thread]);
	emitter_free(suppression->emitter);
	free(suppression->parts);
	free(suppression->cursors);
	free(suppression->keys.at);
	free(suppression->moved.at);
	free(suppression->queue.items.at);
	free(suppression->final.at);
}

/* The keys, the other columns, and the count. */
static void lay_out_columns(struct suppression *suppression, struct schema *output)
{
	const struct schema *const input = run_schema(suppression->run);
	const key_list *const keys = &suppression->keys;
	for (size_t i = 0; i < keys->count; i++)
		schema_add_column(
		        output, (struct column){ keys->at[i].name, expr_typing(keys->at[i].expr), .role = COLUMN_KEY });
	for (size_t column = 0; column < input->columns.count; column++) {
		bool is_moved = keys_have_column(keys, column);
		for (size_t i = 0; i < keys->count; i++)
			is_moved |= span_equal(keys->at[i].name, input->columns.at[column].name);
		if (is_moved) {
			projection_add(run_projection(suppression->run), column);
			LIST_ADD(suppression->moved, column);
		} else {
			schema_add_column(output, input->columns.at[column]);
		}
	}
	if (suppression->spec->counts) {
		if (schema_exact(output, SPAN("count")) != NO_COLUMN)
			fail(EXIT_USAGE, "--count would add a second column named count");
		const size_t count = schema_add_column(output, (struct column){ SPAN("count"), .storage = AS_NUMBERS });
		typing_declare(output->columns.at[count].typing, TYPE_NUMBER);
	}
	schema_freeze(output);
}

struct stage *suppress_stage_bind(struct run *run, const struct suppress_spec *spec, struct schema *output)
{
	static const struct stage_ops ops = { .holds_rows = true,
		                              .open = open_stage,
		                              .push = push,
		                              .flush = flush,
		                              .advance = advance,
		                              .finish = finish,
		                              .release = release };
	struct suppression *const suppression = STAGE_NEW(struct suppression, &ops);
	const size_t threads = run_threads(run);
	suppression->spec = spec;
	suppression->run = run;
	suppression->output = output;
	suppression->parts = NEW(struct groups, threads);
	suppression->cursors = NEW(struct window_cursor, threads);
	suppression->emitter = emitter_new(&suppression->stage, output, threads);
	suppression->queue.before = waits_less;
	suppression->next_forgetting = END_OF_TIME;
	/* A count that was written cannot take another row. Otherwise a window is remembered for 20 seconds at least.
	 */
	suppression->grace = spec->counts ? 0 : MAX(20 * SECOND - run_settings(run)->delay, 0);
	for (size_t thread = 0; thread < threads; thread++)
		suppression->parts[thread].state_size = sizeof(struct survivor);

	struct schema *const input = run_schema(run);
	run_projection(run)->whole_rows = true;
	windowing_init(&suppression->windowing, run, spec->grid);
	run_bind_where(run);
	suppression->keys = keys_bind_group(run_scope(run), spec->keys);
	suppression->id_column =
	        spec->id ? schema_require(input, span_of(spec->id)) : schema_find(input, SPAN("event.id"));
	if (suppression->id_column != NO_COLUMN)
		projection_add(run_projection(run), suppression->id_column);
	lay_out_columns(suppression, output);
	return &suppression->stage;
}
