#include "survivors.h"

#include "agg/groups.h"
#include "base/heap.h"
#include "expr/keys.h"
#include "output/kept_rows.h"
#include "run/windowing.h"

#include <stdlib.h>

/* The state of a group. Its text is the line to write, and then the id. */
struct survivor {
	instant time;
	uint64_t position, count;
	char *text; /* in the memory of its table */
	uint32_t line_len, id_len, capacity;
	bool written;
};

/* Live: a survivor's place in the queue, which is out of date once another row has taken over. */
struct waiting {
	instant time, due;
	uint64_t position;
	struct survivor *survivor;
};

struct suppression {
	const struct suppress_spec *spec;
	struct run *run;
	struct scope scope;
	struct windowing windowing;
	key_list keys;
	LIST(size_t) moved; /* the columns that the keys take the place of, from left to right */
	size_t id_column;
	struct groups *parts;
	struct window_cursor *cursors;

	struct heap queue;
	instant next_forgetting;
	size_t groups_after_forgetting;
};

static instant survivor_due(const void *context, instant time)
{
	const struct suppress_spec *const spec = context;
	return (spec->counts ? grid_pane(spec->grid, time).end : time) + spec->delay;
}

/* A count that was written cannot take another row. Otherwise a window is remembered for a while longer. */
static instant window_closing(const struct suppress_spec *spec, instant time)
{
	return grid_pane(spec->grid, time).end + MAX(spec->delay, spec->counts ? 0 : 20 * SECOND);
}

void suppress_prepare(const struct suppress_spec *spec, struct run_settings *settings)
{
	settings->input.record_pause = spec->delay;
	settings->first_due = survivor_due;
	settings->first_due_context = spec;
}

static struct span id_of(const struct survivor *survivor)
{
	return (struct span){ survivor->text + survivor->line_len, survivor->id_len };
}

/* NULL, then numbers by value, then text as bytes. */
static NEVER_INLINE int compare_ids(const struct suppression *suppression, struct span a, struct span b)
{
	const struct nulls *const nulls = &suppression->scope.table->nulls;
	const bool a_is_null = is_null(nulls, a, TYPE_UNKNOWN), b_is_null = is_null(nulls, b, TYPE_UNKNOWN);
	if (a_is_null || b_is_null)
		return b_is_null - a_is_null;
	struct arena arena = { 0 };
	struct number x, y;
	const bool a_is_text = number_parse(a, LIMITS_OF_INPUT, &arena, &x),
	           b_is_text = number_parse(b, LIMITS_OF_INPUT, &arena, &y);
	const int order = a_is_text != b_is_text ? a_is_text - b_is_text
	                  : a_is_text            ? span_compare(a, b)
	                                         : number_compare(x, y);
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

static void write_survivor(const struct suppression *suppression, const struct survivor *survivor, struct buf *out)
{
	buf_add_padded(out, (struct span){ survivor->text, survivor->line_len });
	if (suppression->spec->counts) {
		buf_add_byte(out, '\t');
		number_write(out, number_small((int64_t)survivor->count, 0));
	}
	buf_add_byte(out, '\n');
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
	suppression->next_forgetting =
	        MIN(suppression->next_forgetting, window_closing(suppression->spec, survivor->time));
}

/* Returns when the next one is due. */
static instant write_due(struct suppression *suppression, instant clock, struct buf *out)
{
	const struct waiting *waiting;
	for (; (waiting = heap_top(&suppression->queue)) && waiting->due <= clock; heap_pop(&suppression->queue)) {
		if (waiting->position != waiting->survivor->position)
			continue;
		write_survivor(suppression, waiting->survivor, out);
		waiting->survivor->written = true;
	}
	return waiting ? waiting->due : END_OF_TIME;
}

/* When the window that starts at `pane` closes. *last remembers the answer for the row before. */
static instant closing_of(const struct suppress_spec *spec, struct window *last, instant pane)
{
	if (last->start != pane)
		*last = (struct window){ pane, window_closing(spec, pane) };
	return last->end;
}

static void take(void *context, struct worker *worker, struct batch *batch)
{
	struct suppression *const suppression = context;
	const bool live = run_settings(suppression->run)->live;
	struct groups *const groups = &suppression->parts[worker->index];
	const instant *const windows =
	        windowing_panes(&suppression->windowing, &suppression->cursors[worker->index], batch);
	const struct span **const keys = arena_alloc(&batch->scratch, suppression->keys.count * sizeof *keys);
	for (size_t i = 0; i < suppression->keys.count; i++)
		keys[i] = expr_texts(suppression->keys.at[i].expr, (struct evaluation){ batch, worker->index, NULL });
	const struct span *const ids =
	        suppression->id_column != NO_COLUMN ? batch->cells[suppression->id_column] : NULL;
	char *const *const states = groups_find(
	        groups, batch,
	        suppression->keys.count > 0 ? batch_join(batch, keys, suppression->keys.count, '\t') : NULL, windows);
	struct window closing = { NO_TIME, NO_TIME };
	for (size_t row = 0; row < batch->count; row++) {
		if (batch->dropped[row] ||
		    (live &&
		     !run_admit_live_row(worker, batch, row, closing_of(suppression->spec, &closing, windows[row]))))
			continue;
		struct survivor *const survivor = (struct survivor *)(void *)states[row];
		const instant time = batch->times[row];
		const bool wins = survivor->count++ == 0 || time < survivor->time ||
		                  (time == survivor->time && ids &&
		                   compare_ids(suppression, span_trim(ids[row]), id_of(survivor)) < 0);
		if (UNLIKELY(wins) && !survivor->written) {
			keep_row(suppression, survivor, &groups->memory, batch, row, keys,
			         ids ? span_trim(ids[row]) : EMPTY_SPAN);
			if (live)
				enqueue(suppression, survivor);
		}
		if (live)
			write_due(suppression, run_clock(suppression->run), &worker->out);
	}
}

/* Starts the table anew without its closed windows. */
static void forget_closed(struct suppression *suppression, instant clock)
{
	struct groups old = *suppression->parts;
	struct groups *const kept = suppression->parts;
	*kept = (struct groups){ .state_size = old.state_size };
	suppression->queue.items.count = 0;
	suppression->next_forgetting = END_OF_TIME;
	struct window closing = { NO_TIME, NO_TIME };
	for (size_t i = 0; i < old.all.count; i++) {
		const struct group *const group = old.all.at[i];
		if (closing_of(suppression->spec, &closing, group_window(group)) <= clock)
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

static instant tick(void *context, struct worker *worker, instant clock)
{
	struct suppression *const suppression = context;
	write_due(suppression, clock, &worker->out);
	/* Waiting until the table has doubled keeps the copying in proportion to the rows. */
	if (clock >= suppression->next_forgetting &&
	    suppression->parts->all.count >= 2 * suppression->groups_after_forgetting)
		forget_closed(suppression, clock);
	return write_due(suppression, clock, &worker->out);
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
	const struct survivor *const survivor =
	        (const struct survivor *)(const void *)((const struct group *)group)->state;
	return depth < 2 ? wide_order_word(survivor->time, 0, depth) | 1 : survivor->position << 1;
}

static void make_lines(const void *context, const struct sort_item *groups, size_t count, struct buf *out)
{
	for (size_t i = 0; i < count; i++)
		write_survivor(context,
		               (const struct survivor *)(const void *)((const struct group *)groups[i].item)->state,
		               out);
}

static void write_all_survivors(struct suppression *suppression, struct output *output)
{
	const size_t threads = run_threads(suppression->run);
	struct group_list groups =
	        groups_order(suppression->parts, threads, (struct combiner){ combine, suppression }, threads);
	sort_items(groups.items.at, groups.items.count, survivor_word, NULL, threads);
	write_lines(output, groups.items.at, groups.items.count, make_lines, suppression, threads);
	group_list_free(&groups);
}

/* The caller frees the names. */
static struct heading lay_out_columns(struct suppression *suppression)
{
	struct table *const table = suppression->scope.table;
	LIST(struct span) names = { 0 };
	for (size_t i = 0; i < suppression->keys.count; i++)
		LIST_ADD(names, suppression->keys.at[i].name);
	for (size_t column = 0; column < table->columns.count; column++) {
		bool is_moved = keys_have_column(&suppression->keys, column);
		for (size_t i = 0; i < suppression->keys.count; i++)
			is_moved |= span_equal(suppression->keys.at[i].name, table->columns.at[column].name);
		table->columns.at[column].used |= is_moved;
		if (is_moved)
			LIST_ADD(suppression->moved, column);
		else
			LIST_ADD(names, table->columns.at[column].name);
	}
	for (size_t i = 0; suppression->spec->counts && i < names.count; i++)
		if (span_equal(names.at[i], SPAN("count")))
			fail(EXIT_USAGE, "--count would add a second column named count");
	if (suppression->spec->counts)
		LIST_ADD(names, SPAN("count"));
	return (struct heading){ .names = names.at, .count = names.count };
}

void suppress_run(struct run *run, const struct suppress_spec *spec, struct output *output)
{
	struct table *const table = run_table(run);
	const size_t threads = run_threads(run);
	struct suppression suppression = { spec,
		                           run,
		                           scope_of_run(run),
		                           .parts = NEW(struct groups, threads),
		                           .cursors = NEW(struct window_cursor, threads),
		                           .queue.before = waits_less,
		                           .next_forgetting = END_OF_TIME };
	for (size_t thread = 0; thread < threads; thread++)
		suppression.parts[thread].state_size = sizeof(struct survivor);
	table->whole_rows = true;
	windowing_init(&suppression.windowing, run, spec->grid);
	where_add(&suppression.scope, spec->where);
	suppression.keys = keys_bind(&suppression.scope, "--group", spec->keys, (struct span){ 0 });
	suppression.id_column =
	        spec->id ? table_require(table, span_of(spec->id)) : table_find(table, SPAN("event.id"));
	if (suppression.id_column != NO_COLUMN)
		table->columns.at[suppression.id_column].used = true;
	const struct heading heading = lay_out_columns(&suppression);

	const bool live = run_settings(run)->live;
	if (live)
		output->begin(output, &heading);
	run_rows(run, (struct step){ take, tick, &suppression }, output);
	struct buf rest = { 0 };
	if (live) {
		write_due(&suppression, END_OF_TIME, &rest);
		output->write(output, buf_span(&rest));
	} else {
		output->begin(output, &heading);
		write_all_survivors(&suppression, output);
	}

	buf_free(&rest);
	for (size_t thread = 0; thread < threads; thread++)
		groups_free(&suppression.parts[thread]);
	free((void *)heading.names);
	free(suppression.parts);
	free(suppression.cursors);
	free(suppression.keys.at);
	free(suppression.moved.at);
	free(suppression.queue.items.at);
	scope_free(&suppression.scope);
}
