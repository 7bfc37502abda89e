#include "survivors.h"

#include "agg/groups.h"
#include "base/heap.h"

#include <stdlib.h>

/* A survivor that is not final, or a row that is not due. */
struct held {
	struct candidate candidate;
	instant due;
	struct mark *mark;
	bool is_replaced; /* by an earlier row, though it is still in the queue */
};

/* The state of a window and key; under --cooldown, of a key. */
struct mark {
	instant time, reach; /* of its latest survivor */
	struct held *held;   /* NULL once that is handed on */
	bool exists;
};

/* What is remembered, which forgetting makes anew. */
struct memory {
	struct groups marks;
	struct heap survivors, deferred;
	struct arena rows;
};

struct survivors {
	struct suppress_rule rule;
	candidate_taker *take_final;
	void *context;
	bool skips_waiting;
	struct memory memory;
	size_t bytes_after_forgetting;
	struct window pane; /* of the last row */
	struct mark *found; /* by survivors_would_keep */
};

void candidate_encode(const struct candidate *candidate, struct buf *out)
{
	char *to = buf_reserve(out, 4 * VARINT_MAX + candidate->key.len + candidate->id.len + candidate->row.len);
	to = put_uint(to, candidate->count << 2 | candidate->kind);
	to = copy_padded(put_uint(to, candidate->key.len), candidate->key);
	to = copy_padded(put_uint(to, candidate->id.len), candidate->id);
	buf_commit(out, copy_padded(put_uint(to, candidate->row.len), candidate->row));
}

void candidate_decode(struct candidate *candidate, struct decoder *in)
{
	const uint64_t head = decode_uint(in);
	candidate->count = head >> 2;
	candidate->kind = (enum candidate_kind)(head & 3);
	candidate->key = decode_text(in);
	candidate->id = decode_text(in);
	candidate->row = decode_text(in);
}

instant suppress_reach(const struct suppress_rule *rule, instant time)
{
	return rule->grid ? grid_pane(rule->grid, time).end : interval_add(rule->cooldown, 1, time, rule->zone);
}

instant survivor_due(const void *rule, instant time)
{
	return ((const struct suppress_rule *)rule)->counts ? suppress_reach(rule, time) : time;
}

static bool comes_first(const void *context, const void *first, const void *second)
{
	(void)context;
	const struct candidate *const a = first, *const b = second;
	return a->time != b->time ? a->time < b->time : a->position < b->position;
}

static struct memory empty_memory(void)
{
	return (struct memory){ .marks.state_size = sizeof(struct mark),
		                .survivors.before = comes_first,
		                .deferred.before = comes_first };
}

static void release_memory(struct memory *memory)
{
	groups_free(&memory->marks);
	free(memory->survivors.items.at);
	free(memory->deferred.items.at);
	arena_free(&memory->rows);
}

struct survivors *survivors_new(const struct suppress_rule *rule, candidate_taker *take_final, void *context)
{
	struct survivors *const survivors = NEW(struct survivors, 1);
	*survivors = (struct survivors){ *rule, take_final, context, .memory = empty_memory() };
	return survivors;
}

void survivors_free(struct survivors *survivors)
{
	release_memory(&survivors->memory);
	free(survivors);
}

size_t survivors_bytes(const struct survivors *survivors)
{
	return groups_bytes(&survivors->memory.marks) + survivors->memory.rows.bytes;
}

void survivors_skip_waiting(struct survivors *survivors)
{
	survivors->skips_waiting = true;
}

/* NULL, then numbers by value, then text as bytes. */
static NEVER_INLINE int compare_ids(const struct nulls *nulls, struct span a, struct span b)
{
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

/* A tie that the ids leave goes to the one that came first. */
static bool displaces(const struct survivors *survivors, const struct candidate *row, const struct candidate *survivor)
{
	if (row->time != survivor->time)
		return row->time < survivor->time && survivors->rule.grid;
	return compare_ids(survivors->rule.nulls, row->id, survivor->id) < 0;
}

static struct mark *mark_for(struct survivors *survivors, struct span key, instant time)
{
	if (survivors->rule.grid && (time < survivors->pane.start || time >= survivors->pane.end))
		survivors->pane = grid_pane(survivors->rule.grid, time);
	return (struct mark *)(void *)groups_find_one(&survivors->memory.marks, key, survivors->pane.start);
}

static bool suppresses(const struct mark *mark, instant time)
{
	return mark->exists && time < mark->reach;
}

instant survivors_reach_for(struct survivors *survivors, struct span key, instant time)
{
	const struct mark *const mark = mark_for(survivors, key, time);
	if (survivors->rule.grid)
		return survivors->pane.end;
	const instant own = suppress_reach(&survivors->rule, time);
	return suppresses(mark, time) ? MIN(mark->reach, own) : own;
}

bool survivors_would_keep(struct survivors *survivors, const struct candidate *candidate)
{
	struct mark *const mark = survivors->found = mark_for(survivors, candidate->key, candidate->time);
	if (!suppresses(mark, candidate->time))
		return true;
	if (!mark->held)
		return false;
	if (candidate->kind != CANDIDATE_COUNT && displaces(survivors, candidate, &mark->held->candidate))
		return true;
	mark->held->candidate.count += candidate->count;
	return false;
}

static struct held *hold(struct survivors *survivors, const struct candidate *candidate, instant due)
{
	struct arena *const arena = &survivors->memory.rows;
	struct held *const held = arena_alloc(arena, sizeof *held);
	*held = (struct held){ .candidate = *candidate, .due = due };
	held->candidate.key = arena_copy_padded(arena, candidate->key);
	held->candidate.id = arena_copy_padded(arena, candidate->id);
	held->candidate.row = arena_copy_padded(arena, candidate->row);
	return held;
}

void survivors_keep(struct survivors *survivors, const struct candidate *candidate)
{
	const struct suppress_rule *const rule = &survivors->rule;
	struct mark *const mark = survivors->found;
	struct held *const displaced = suppresses(mark, candidate->time) ? mark->held : NULL;
	*mark = (struct mark){ candidate->time,
		               rule->grid ? survivors->pane.end : suppress_reach(rule, candidate->time), NULL, true };
	if (candidate->kind == CANDIDATE_WRITTEN)
		return;
	if (survivors->skips_waiting) {
		survivors->take_final(survivors->context, candidate);
		return;
	}
	mark->held = hold(survivors, candidate, rule->counts ? mark->reach : candidate->time);
	mark->held->mark = mark;
	if (displaced) {
		displaced->is_replaced = true;
		mark->held->candidate.count += displaced->candidate.count;
	}
	heap_push(&survivors->memory.survivors, mark->held);
}

void survivors_defer(struct survivors *survivors, const struct candidate *candidate)
{
	struct held *const held = hold(survivors, candidate, candidate->time);
	held->candidate.kind = CANDIDATE_WAITING;
	heap_push(&survivors->memory.deferred, held);
}

void survivors_offer(struct survivors *survivors, const struct candidate *candidate)
{
	if (UNLIKELY(candidate->kind == CANDIDATE_WAITING))
		survivors_defer(survivors, candidate);
	else if (survivors_would_keep(survivors, candidate))
		survivors_keep(survivors, candidate);
}

/* Takes the first off the queue, if it is due. */
static struct held *pop_due(struct heap *queue, instant watermark)
{
	struct held *const held = heap_top(queue);
	if (!held || held->due > watermark)
		return NULL;
	heap_pop(queue);
	return held;
}

static instant next_due(const struct heap *queue)
{
	const struct held *const held = heap_top(queue);
	return held ? held->due : END_OF_TIME;
}

instant survivors_collect(struct survivors *survivors, instant watermark)
{
	struct memory *const memory = &survivors->memory;
	struct held *held;
	while ((held = pop_due(&memory->deferred, watermark))) {
		held->candidate.kind = CANDIDATE_ROW;
		survivors_offer(survivors, &held->candidate);
	}
	while ((held = pop_due(&memory->survivors, watermark))) {
		if (held->is_replaced)
			continue;
		if (held->mark->held == held)
			held->mark->held = NULL;
		survivors->take_final(survivors->context, &held->candidate);
	}
	return MIN(next_due(&memory->deferred), next_due(&memory->survivors));
}

/* In an order that makes the same memory again: what is written, then what is held by time, then what is deferred. */
static void drain_after(struct survivors *survivors, instant before, candidate_taker *take, void *context)
{
	struct memory old = survivors->memory;
	survivors->memory = empty_memory();
	for (size_t i = 0; i < old.marks.all.count; i++) {
		const struct group *const group = old.marks.all.at[i];
		const struct mark *const mark = (const struct mark *)(const void *)group->state;
		if (mark->exists && !mark->held && mark->reach > before)
			take(context, &(struct candidate){ mark->time, .key = old.marks.keys.keys.at[group->key],
			                                   EMPTY_SPAN, EMPTY_SPAN, CANDIDATE_WRITTEN });
	}
	const struct held *held;
	while ((held = pop_due(&old.survivors, END_OF_TIME)))
		if (!held->is_replaced)
			take(context, &held->candidate);
	while ((held = pop_due(&old.deferred, END_OF_TIME)))
		take(context, &held->candidate);
	release_memory(&old);
}

static void offer_again(void *survivors, const struct candidate *candidate)
{
	survivors_offer(survivors, candidate);
}

void survivors_forget(struct survivors *survivors, instant before)
{
	enum { BYTES_WORTH_IT = 512 << 10 };
	if (survivors_bytes(survivors) < 2 * survivors->bytes_after_forgetting + BYTES_WORTH_IT)
		return;
	drain_after(survivors, before, offer_again, survivors);
	survivors->bytes_after_forgetting = survivors_bytes(survivors);
}

void survivors_drain(struct survivors *survivors, candidate_taker *take, void *context)
{
	drain_after(survivors, NO_TIME, take, context);
	survivors->bytes_after_forgetting = 0;
}
