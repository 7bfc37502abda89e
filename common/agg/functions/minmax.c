/* min, max, first and last each keep one cell, chosen by its value or by its row's time. argmin and argmax keep
 * the time of that row too. */
#include "agg/aggregate.h"
#include "base/small_string.h"

struct extreme {
	union {
		/* NULL unless the cell is ordered by its value alone. A big one has no digits here. */
		struct number number;
		instant time;
	};
	uint64_t position_plus_one; /* 0 while there is none */
	struct small_string text;   /* empty for a small number that was computed */
};

struct timed_extreme {
	struct extreme extreme;
	instant row_time;
};

enum direction { LOWEST = -1, HIGHEST = 1 };

/* In place of a number: the cell is known to be ordered by its bytes as they are. */
static const struct number plain_word = { .kind = NUMBER_NULL, .scale = 1 };

static bool is_plain_word(const struct extreme *extreme)
{
	return extreme->number.kind == NUMBER_NULL && extreme->number.scale == plain_word.scale;
}

static bool holds_its_value(const struct extreme *extreme)
{
	return extreme->number.kind == NUMBER_SMALL || extreme->number.kind == NUMBER_INFINITE;
}

/* What the state has no room for is read from its text again. */
ALWAYS_INLINE struct order_key key_of(const struct agg_slot *slot, const struct extreme *extreme, struct arena *arena)
{
	if (holds_its_value(extreme))
		return order_key_of_number(extreme->number);
	return cell_order_key(small_string_text(&extreme->text), expr_typing(slot->operand->expr)->collation, arena);
}

static NEVER_INLINE int compare_with_text(const struct agg_input *input, struct number number,
                                          const struct extreme *extreme)
{
	const struct order_key key = order_key_of_number(number), best = key_of(input->slot, extreme, input->scratch);
	return order_compare(&key, &best);
}

static NEVER_INLINE void keep_written(struct extreme *extreme, struct number number)
{
	struct buf written = { 0 };
	number_write(&written, number);
	small_string_set(&extreme->text, buf_span(&written));
	buf_free(&written);
}

/* Which of equal values is kept. Rows come in input order. */
enum ties { FIRST_READ, LAST_READ, EARLIEST };

/* Whether a row replaces the extreme, given a `lead` over it of -1, 0 or 1. If so, this notes which row it is. */
ALWAYS_INLINE bool takes_over(struct extreme *extreme, const struct agg_input *input, size_t row, int lead,
                              enum ties ties)
{
	struct timed_extreme *const timed = (struct timed_extreme *)extreme;
	const bool wins_tie = ties == EARLIEST ? input->row_times[row] < timed->row_time : ties == LAST_READ;
	if (lead < 0 || (lead == 0 && !wins_tie))
		return false;
	extreme->position_plus_one = input->position + row + 1;
	if (ties == EARLIEST)
		timed->row_time = input->row_times[row];
	return true;
}

ALWAYS_INLINE void add_numbers(const struct agg_input *input, enum direction direction, enum ties ties)
{
	FOR_INPUT (input) {
		struct extreme *const extreme = ROW_STATE(input);
		const struct number number = input->numbers[row];
		if (number.kind == NUMBER_NULL)
			continue;
		int order = direction;
		if (LIKELY(extreme->number.kind == NUMBER_SMALL))
			order = number_compare(number, extreme->number);
		else if (extreme->position_plus_one != 0)
			order = compare_with_text(input, number, extreme);
		if (LIKELY(!takes_over(extreme, input, row, order * direction, ties)))
			continue;
		extreme->number = number;
		if (input->texts || number.kind != NUMBER_BIG)
			small_string_set(&extreme->text, input->texts ? span_trim(input->texts[row]) : EMPTY_SPAN);
		else
			keep_written(extreme, number);
	}
}

ALWAYS_INLINE void add_by_time(const struct agg_input *input, const instant *times, enum direction direction,
                               enum ties ties)
{
	FOR_INPUT (input) {
		struct extreme *const extreme = ROW_STATE(input);
		const int lead = extreme->position_plus_one == 0 ? 1 : COMPARE(times[row], extreme->time) * direction;
		if (input->texts[row].len == 0 || !takes_over(extreme, input, row, lead, ties))
			continue;
		extreme->time = times[row];
		small_string_set(&extreme->text, input->texts[row]);
	}
}

ALWAYS_INLINE void add_keys(const struct agg_input *input, enum direction direction, enum ties ties)
{
	FOR_INPUT (input) {
		struct extreme *const extreme = ROW_STATE(input);
		const struct order_key *const key = &input->keys[row];
		if (key->class == ORDER_NULL || input->texts[row].len == 0)
			continue;
		int order = direction;
		if (LIKELY(key->class == ORDER_BYTES && is_plain_word(extreme))) {
			order = order_compare_bytes(key->bytes, small_string_text(&extreme->text));
		} else if (extreme->position_plus_one != 0) {
			const struct order_key best = key_of(input->slot, extreme, input->scratch);
			order = order_compare(key, &best);
		}
		if (LIKELY(!takes_over(extreme, input, row, order * direction, ties)))
			continue;
		extreme->number = key->class == ORDER_VALUE ? key->value : (struct number){ 0 };
		if (key->class == ORDER_BYTES && key->bytes.ptr == input->texts[row].ptr)
			extreme->number = plain_word;
		small_string_set(&extreme->text, input->texts[row]);
	}
}

ALWAYS_INLINE void add_extreme(const struct agg_input *input, enum direction direction, enum ties ties)
{
	if (input->numbers)
		add_numbers(input, direction, ties);
	else if (input->times)
		add_by_time(input, input->times, direction, ties);
	else
		add_keys(input, direction, ties);
}

static void add_min(const struct agg_input *input)
{
	add_extreme(input, LOWEST, FIRST_READ);
}

static void add_max(const struct agg_input *input)
{
	add_extreme(input, HIGHEST, FIRST_READ);
}

static void add_argmin(const struct agg_input *input)
{
	add_extreme(input, LOWEST, EARLIEST);
}

static void add_argmax(const struct agg_input *input)
{
	add_extreme(input, HIGHEST, EARLIEST);
}

static void add_first(const struct agg_input *input)
{
	add_by_time(input, input->row_times, LOWEST, FIRST_READ);
}

static void add_last(const struct agg_input *input)
{
	add_by_time(input, input->row_times, HIGHEST, LAST_READ);
}

/* Whether its state is a timed_extreme. */
static bool is_timed(const struct agg_slot *slot)
{
	return slot->ops->size == sizeof(struct timed_extreme);
}

static instant row_time_of(const void *state)
{
	return ((const struct timed_extreme *)state)->row_time;
}

static bool goes_by_time(const struct agg_slot *slot)
{
	return slot->ops->takes != TAKES_ORDERED || slot_type(slot) == TYPE_TIME;
}

static int compare_extremes(const struct agg_slot *slot, const struct extreme *a, const struct extreme *b)
{
	if (goes_by_time(slot))
		return COMPARE(a->time, b->time);
	if (holds_its_value(a) && holds_its_value(b))
		return number_compare(a->number, b->number);
	struct arena arena = { 0 };
	const struct order_key a_key = key_of(slot, a, &arena), b_key = key_of(slot, b, &arena);
	const int order = order_compare(&a_key, &b_key);
	arena_free(&arena);
	return order;
}

static bool beats(const struct agg_slot *slot, const void *first, const void *second)
{
	const struct extreme *const a = first, *const b = second;
	if (a->position_plus_one == 0 || b->position_plus_one == 0)
		return a->position_plus_one != 0;
	const int order = compare_extremes(slot, a, b) * (slot->ops->takes_lowest ? LOWEST : HIGHEST);
	if (order != 0)
		return order > 0;
	if (is_timed(slot))
		return row_time_of(a) < row_time_of(b);
	const bool last_of_equals = slot->ops->needs_row_time && !slot->ops->takes_lowest;
	return (a->position_plus_one > b->position_plus_one) == last_of_equals;
}

static void merge(const struct agg_slot *slot, void *into, const void *from)
{
	if (!beats(slot, from, into))
		return;
	struct extreme *const extreme = into;
	struct small_string text = extreme->text;
	*extreme = *(const struct extreme *)from;
	if (is_timed(slot))
		((struct timed_extreme *)into)->row_time = row_time_of(from);
	small_string_set(&text, small_string_text(&extreme->text));
	extreme->text = text;
}

static void release(void *state)
{
	small_string_release(&((struct extreme *)state)->text);
}

static size_t heap_bytes(const void *state)
{
	return ((const struct extreme *)state)->text.capacity;
}

static void save(const struct agg_slot *slot, const void *state, struct buf *out)
{
	const struct extreme *const extreme = state;
	encode_uint(out, extreme->position_plus_one);
	if (extreme->position_plus_one == 0)
		return;
	if (goes_by_time(slot))
		encode_wide(out, extreme->time);
	else
		encode_number(out, holds_its_value(extreme) ? extreme->number : (struct number){ 0 });
	encode_text(out, small_string_text(&extreme->text));
	if (is_timed(slot))
		encode_wide(out, row_time_of(state));
}

static void load(const struct agg_slot *slot, void *state, struct decoder *in)
{
	struct extreme *const extreme = state;
	extreme->position_plus_one = decode_uint(in);
	if (extreme->position_plus_one == 0)
		return;
	struct arena unused = { 0 }; /* no big number was saved */
	if (goes_by_time(slot))
		extreme->time = decode_wide(in);
	else
		extreme->number = decode_number(in, &unused);
	arena_free(&unused);
	small_string_set(&extreme->text, decode_text(in));
	if (is_timed(slot))
		((struct timed_extreme *)state)->row_time = decode_wide(in);
}

static struct value finish(void *state, const struct finish_context *context)
{
	(void)context;
	const struct extreme *const extreme = state;
	return extreme->text.len > 0 ? (struct value){ .text = small_string_text(&extreme->text) }
	                             : (struct value){ .number = extreme->number };
}

static struct value finish_time(void *state, const struct finish_context *context)
{
	(void)context;
	const struct extreme *const extreme = state;
	return (struct value){ .time = extreme->position_plus_one != 0 ? row_time_of(state) : NO_TIME };
}

#define STATE_OPS .merge = merge, .release = release, .heap_bytes = heap_bytes, .save = save, .load = load
#define EXTREME .size = sizeof(struct extreme), STATE_OPS
#define TIMED_EXTREME .size = sizeof(struct timed_extreme), STATE_OPS, .takes = TAKES_ORDERED, .needs_row_time = true
static const struct agg_ops time_of_lowest = { TIMED_EXTREME, .add = add_argmin, .takes_lowest = true };
static const struct agg_ops time_of_highest = { TIMED_EXTREME, .add = add_argmax };
static const struct agg_ops lowest = { EXTREME, .takes = TAKES_ORDERED, .add = add_min, .takes_lowest = true,
	                               .beats = beats };
static const struct agg_ops highest = { EXTREME, .takes = TAKES_ORDERED, .add = add_max, .beats = beats };
static const struct agg_ops earliest = { EXTREME, .takes = TAKES_VALUES, .add = add_first, .takes_lowest = true,
	                                 .needs_row_time = true };
static const struct agg_ops latest = { EXTREME, .takes = TAKES_VALUES, .add = add_last, .needs_row_time = true };

const struct agg_function min_function = { "min",
	                                   &lowest,
	                                   finish,
	                                   SUITS_ORDERED,
	                                   GIVES_CELL,
	                                   .stored = "min",
	                                   .merged = &min_function,
	                                   .merge_heeds_counts = true };
const struct agg_function max_function = { "max",
	                                   &highest,
	                                   finish,
	                                   SUITS_ORDERED,
	                                   GIVES_CELL,
	                                   .stored = "max",
	                                   .merged = &max_function,
	                                   .merge_heeds_counts = true };
const struct agg_function argmin_function = { "argmin",      &time_of_lowest, finish_time,
	                                      SUITS_ORDERED, GIVES_TIME,      .gap = GAP_NULL };
const struct agg_function argmax_function = { "argmax",      &time_of_highest, finish_time,
	                                      SUITS_ORDERED, GIVES_TIME,       .gap = GAP_NULL };
const struct agg_function first_function = { "first", &earliest, finish, SUITS_ANY, .gives = GIVES_CELL };
const struct agg_function last_function = { "last", &latest, finish, SUITS_ANY, .gives = GIVES_CELL };
