/* What an aggregate is. Its *ops* keep a state for each group; a *function* reads a result from such a state, so
 * that sum and avg, or p50 and p99, share one. A new aggregate is one file in functions/, and one line in aggregates.c.
 *
 * A state is empty when zeroed, and may be moved with memcpy. The order of adding and merging must never show in
 * a result, so no state is a double, and one that breaks ties keeps its row's position. */
#pragma once

#include "agg/overflow.h"
#include "base/fail.h"
#include "expr/expr.h"
#include "value/number_codec.h"

/* The state of some ops for one operand, at its place among the states of a group. */
struct agg_slot {
	const struct agg_ops *ops;
	struct operand *operand; /* NULL for count(*) */
	struct operand *counts;  /* under --merge, how many values each stored cell stands for; or NULL */
	size_t offset;
	enum slot_condition {
		ALWAYS,
		IF_NUMBER,  /* for a bare function on a column whose type is late */
		WHILE_TEXT, /* for a late type these two take turns, since "-" is a value only in text */
		UNLESS_TEXT,
	} condition;
	struct agg_slot *next; /* of the same operand */

	/* For ops that shed: where their values go, and the memory that one state may take. */
	struct spool *spool;
	size_t memory;
};

struct operand {
	struct expr *expr;
	struct span source; /* as it was typed */
	size_t index;
	struct agg_slot *slots;
};

enum type slot_type(const struct agg_slot *slot);
bool slot_takes_null_words(const struct agg_slot *slot); /* whether "-" is a value for it, once the type is known */

/* A batch of values for one slot. Only what its ops take is set. */
struct agg_input {
	const struct agg_slot *slot;
	size_t count;
	char *const *states; /* of each row's group */
	const struct span *texts;
	const struct number *numbers, *counts;
	const struct order_key *keys;
	const instant *times, *row_times;
	const void *own;   /* from the ops' `read` */
	uint64_t position; /* of row 0 */
	struct arena *scratch;
};

#define FOR_INPUT(input) \
	for (size_t row = 0, row_count = (input)->count, offset = (input)->slot->offset; row < row_count; row++)
#define ROW_STATE(input) ((void *)((input)->states[row] + offset))

/* What the steps of one series add to one window. */
struct steps {
	uint64_t series;
	struct sum amount; /* the rise of a counter, or a value times the seconds that it held */
	duration span;
};

ALWAYS_INLINE struct number number_of_seconds(duration span, struct arena *arena)
{
	/* Whole seconds keep the product within 64 bits, and their division is a multiplication. */
	const int64_t nanoseconds = (int64_t)span, second = (int64_t)SECOND;
	if (LIKELY(nanoseconds == span && nanoseconds % second == 0))
		return number_small(nanoseconds / second, 0);
	return number_wide(span, 9, arena);
}

struct agg_ops {
	size_t size;
	enum takes {
		TAKES_ROWS,
		TAKES_NUMBERS, /* numbers */
		TAKES_VALUES,  /* texts, which are empty for NULL */
		TAKES_ORDERED, /* texts as written, unless it is computed; and numbers, times or keys */
		TAKES_OWN,     /* what its `read` makes of the cells */
		TAKES_STEPS,   /* a counter's, through add_steps */
		TAKES_HOLDS,   /* values that hold until the next reading, likewise */
	} takes;
	bool needs_row_time;
	bool takes_lowest;       /* of ops that choose one cell */
	const char *if_negative; /* optional: a number below zero makes a bad row with this problem */
	const void *(*read)(const struct agg_slot *slot, const struct span *texts,
	                    struct batch *batch); /* optional; may reject rows */
	void (*add)(const struct agg_input *input);
	void (*add_steps)(void *state, const struct steps *steps);
	void (*merge)(const struct agg_slot *slot, void *into, const void *from);
	void (*release)(void *state);            /* optional */
	size_t (*heap_bytes)(const void *state); /* optional; in constant time */
	bool grows;        /* with the number of its values, so that merges cost more than a copy */
	bool only_appends; /* it grows by every value, so that its parts are no larger than the whole */

	/* To the bytes of base/codec.h and back into a zeroed state. --state stores these, so they must not change. */
	void (*save)(const struct agg_slot *slot, const void *state, struct buf *out);
	void (*load)(const struct agg_slot *slot, void *state, struct decoder *in);

	/* For a state that may outgrow the memory, and starts with a struct overflow *. `shed` moves its values there.
	 * `save_held` is `save` for only the others. */
	void (*shed)(const struct agg_slot *slot, void *state);
	void (*save_held)(const void *state, struct buf *out);

	/* For snapshots, one or the other. The first merges a saved state in, or with a sign of -1 takes it out. */
	void (*apply_saved)(void *state, struct decoder *in, int sign);
	bool (*beats)(const struct agg_slot *slot, const void *a, const void *b);
};

/* Text if it has a pointer, else a number, which may be NULL. */
struct value {
	struct number number;
	struct span text;
	instant time; /* instead, from a function that GIVES_TIME */
};

struct finish_context {
	const struct agg_slot *slot;
	struct number fraction; /* of a percentile */
	struct arena *arena;    /* for the value */
};

struct agg_function {
	const char *name;
	const struct agg_ops *ops;
	struct value (*finish)(void *state, const struct finish_context *context);
	enum suits { SUITS_NUMBERS, SUITS_ORDERED, SUITS_ANY } suits;
	enum gives { GIVES_EXACT, GIVES_INEXACT, GIVES_CELL, GIVES_TEXT, GIVES_TIME } gives;
	/* In a filled row: what --fill says, 0, NULL unless --fill 0, NULL, or a running total that carries on. */
	enum gap { GAP_FILLED, GAP_ZERO, GAP_SUM, GAP_NULL, GAP_RUNNING } gap;

	/* Under --merge, f(x) is `merged` of the column stored_x. NULL if it cannot be merged. */
	const char *stored;
	const struct agg_function *merged;
	bool merge_needs_counts;
	bool merge_heeds_counts;     /* count_x, where there is one, tells which stored cells stand for no values */
	bool is_expected_of_numbers; /* so a bare one notes a column with some that it leaves out */
};

/* For p99.9 and the like, it sets *fraction too. NULL if there is none. */
const struct agg_function *agg_function_named(struct span name, struct arena *arena, struct number *fraction);
void agg_function_list_names(struct buf *list);

extern const struct agg_function count_rows_function;
#define NEGATIVE_COUNT "is negative, which a count cannot be"

/* The value at a fraction of `count` ranks, interpolated as R's type 7 does. */
struct number interpolate_rank(uint64_t count, const struct finish_context *context,
                               struct number (*at_rank)(void *state, uint64_t rank), void *state);

/* For ops whose state is, or starts with, a struct sum. */
extern const struct agg_ops sum_ops;
void add_to_sum(const struct agg_input *input);
void merge_sum(const struct agg_slot *slot, void *into, const void *from);
void release_sum(void *state);
void save_sum(const struct agg_slot *slot, const void *state, struct buf *out);
void load_sum(const struct agg_slot *slot, void *state, struct decoder *in);
#define SUM_STATE \
	.size = sizeof(struct sum), .merge = merge_sum, .release = release_sum, .save = save_sum, .load = load_sum
struct value finish_sum(void *state, const struct finish_context *context);
struct value finish_sum_from_zero(void *state, const struct finish_context *context);
