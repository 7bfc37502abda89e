/* min, max, first and last each keep one cell, chosen by its value or by its row's time. */
#include "agg/aggregate.h"
#include "base/small_string.h"

struct extreme {
	union {
		struct number
		        number; /* NULL unless the cell is ordered by its value alone; a big one has no digits here */
		instant time;
	};
	uint64_t position_plus_one; /* 0 while there is none */
	struct small_string text;   /* empty for a small number that was computed */
};

enum direction { LOWEST = -1, HIGHEST = 1 };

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

/* Rows come in input order, so an equal one never replaces the one before. */
ALWAYS_INLINE void add_numbers(const struct agg_input *input, enum direction direction)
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
		if (LIKELY(order * direction <= 0))
			continue;
		extreme->number = number;
		extreme->position_plus_one = input->position + row + 1;
		if (input->texts || number.kind != NUMBER_BIG)
			small_string_set(&extreme->text, input->texts ? span_trim(input->texts[row]) : EMPTY_SPAN);
		else
			keep_written(extreme, number);
	}
}

ALWAYS_INLINE void add_by_time(const struct agg_input *input, const instant *times, enum direction direction,
                               bool last_of_equals)
{
	FOR_INPUT (input) {
		struct extreme *const extreme = ROW_STATE(input);
		const int order = COMPARE(times[row], extreme->time) * direction;
		const bool wins = extreme->position_plus_one == 0 || order > 0 || (order == 0 && last_of_equals);
		if (!wins || input->texts[row].len == 0)
			continue;
		extreme->time = times[row];
		extreme->position_plus_one = input->position + row + 1;
		small_string_set(&extreme->text, input->texts[row]);
	}
}

ALWAYS_INLINE void add_keys(const struct agg_input *input, enum direction direction)
{
	FOR_INPUT (input) {
		struct extreme *const extreme = ROW_STATE(input);
		const struct order_key *const key = &input->keys[row];
		if (key->class == ORDER_NULL || input->texts[row].len == 0)
			continue;
		int order = direction;
		if (LIKELY(extreme->position_plus_one != 0)) {
			const struct order_key best = key_of(input->slot, extreme, input->scratch);
			order = order_compare(key, &best);
		}
		if (LIKELY(order * direction <= 0))
			continue;
		extreme->number = key->class == ORDER_VALUE ? key->value : (struct number){ 0 };
		extreme->position_plus_one = input->position + row + 1;
		small_string_set(&extreme->text, input->texts[row]);
	}
}

ALWAYS_INLINE void add_extreme(const struct agg_input *input, enum direction direction)
{
	if (input->numbers)
		add_numbers(input, direction);
	else if (input->times)
		add_by_time(input, input->times, direction, false);
	else
		add_keys(input, direction);
}

static void add_min(const struct agg_input *input)
{
	add_extreme(input, LOWEST);
}

static void add_max(const struct agg_input *input)
{
	add_extreme(input, HIGHEST);
}

static void add_first(const struct agg_input *input)
{
	add_by_time(input, input->row_times, LOWEST, false);
}

static void add_last(const struct agg_input *input)
{
	add_by_time(input, input->row_times, HIGHEST, true);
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
	const bool last_of_equals = slot->ops->needs_row_time && !slot->ops->takes_lowest;
	return order != 0 ? order > 0 : (a->position_plus_one > b->position_plus_one) == last_of_equals;
}

static void merge(const struct agg_slot *slot, void *into, const void *from)
{
	if (!beats(slot, from, into))
		return;
	struct extreme *const extreme = into;
	struct small_string text = extreme->text;
	*extreme = *(const struct extreme *)from;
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
}

static struct value finish(void *state, const struct finish_context *context)
{
	(void)context;
	const struct extreme *const extreme = state;
	return extreme->text.len > 0 ? (struct value){ .text = small_string_text(&extreme->text) }
	                             : (struct value){ .number = extreme->number };
}

#define EXTREME \
	.size = sizeof(struct extreme), .merge = merge, .release = release, .heap_bytes = heap_bytes, .save = save, \
	.load = load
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
const struct agg_function first_function = { "first", &earliest, finish, SUITS_ANY, .gives = GIVES_CELL };
const struct agg_function last_function = { "last", &latest, finish, SUITS_ANY, .gives = GIVES_CELL };
