/* Exact percentiles, by selection among all the values of a group. */
#include "agg/aggregate.h"
#include "value/arithmetic.h"

#include <stdlib.h>

/* Values are bare digits at one scale for as long as they all fit that way, and whole numbers from then on. */
struct values {
	union {
		int64_t *digits;
		struct number *numbers;
	};
	struct arena *bigs; /* set once they are whole numbers */
	size_t count, capacity;
	int32_t scale;
	size_t selected_plus_one; /* the rank that was last put in its place */
};

static NEVER_INLINE void widen(struct values *values)
{
	struct number *const numbers = reallocate(NULL, values->capacity, sizeof *numbers);
	for (size_t i = 0; i < values->count; i++)
		numbers[i] = number_small(values->digits[i], values->scale);
	free(values->digits);
	values->numbers = numbers;
	values->bigs = NEW(struct arena, 1);
}

static bool scale_up(int64_t digits, int64_t shift, int64_t *scaled)
{
	return shift >= 0 && shift < (int64_t)COUNT_OF(powers_of_ten) &&
	       !__builtin_mul_overflow(digits, powers_of_ten[shift], scaled);
}

static bool raise_scale(struct values *values, int32_t scale)
{
	int64_t scaled;
	for (size_t i = 0; i < values->count; i++)
		if (!scale_up(values->digits[i], (int64_t)scale - values->scale, &scaled))
			return false;
	for (size_t i = 0; i < values->count; i++)
		scale_up(values->digits[i], (int64_t)scale - values->scale, &values->digits[i]);
	values->scale = scale;
	return true;
}

static void reserve(struct values *values, size_t more)
{
	if (values->count + more > values->capacity)
		values->digits = list_grow(values->digits, &values->capacity, MAX(values->count + more, 3),
		                           values->bigs ? sizeof(struct number) : sizeof(int64_t));
}

ALWAYS_INLINE bool append_digits(struct values *values, struct number number)
{
	const bool fits =
	        number.kind == NUMBER_SMALL && !values->bigs &&
	        scale_up(number.digits, (int64_t)values->scale - number.scale, &values->digits[values->count]);
	values->count += fits;
	return fits;
}

static NEVER_INLINE void append_unlike(struct values *values, struct number number)
{
	if (!values->bigs && number.kind == NUMBER_SMALL && (values->count == 0 || number.scale > values->scale) &&
	    raise_scale(values, number.scale) && append_digits(values, number))
		return;
	if (!values->bigs)
		widen(values);
	values->numbers[values->count++] = number_copy(number, values->bigs);
}

ALWAYS_INLINE void append(struct values *values, struct number number)
{
	if (UNLIKELY(values->count == values->capacity))
		reserve(values, 1);
	if (UNLIKELY(!append_digits(values, number)))
		append_unlike(values, number);
}

static void add(const struct agg_input *input)
{
	FOR_INPUT (input)
		if (input->numbers[row].kind != NUMBER_NULL)
			append(ROW_STATE(input), input->numbers[row]);
}

static struct number value_at(const struct values *values, size_t index)
{
	return values->bigs ? values->numbers[index] : number_small(values->digits[index], values->scale);
}

static void merge(const struct agg_slot *slot, void *into, const void *from)
{
	(void)slot;
	const struct values *const other = from;
	struct values *const values = into;
	reserve(values, other->count);
	if (other->count > 0 && !values->bigs && !other->bigs &&
	    (values->count == 0 || values->scale == other->scale)) {
		memcpy(values->digits + values->count, other->digits, other->count * sizeof *other->digits);
		values->count += other->count;
		values->scale = other->scale;
		return;
	}
	for (size_t i = 0; i < other->count; i++)
		append(values, value_at(other, i));
}

static void release(void *state)
{
	struct values *const values = state;
	free(values->digits);
	if (values->bigs)
		arena_free(values->bigs);
	free(values->bigs);
}

static size_t heap_bytes(const void *state)
{
	const struct values *const values = state;
	return values->bigs ? values->capacity * sizeof(struct number) + values->bigs->bytes
	                    : values->capacity * sizeof(int64_t);
}

/* The count, whether they are whole numbers, and then those, or the scale and the digits. */
static void save(const struct agg_slot *slot, const void *state, struct buf *out)
{
	(void)slot;
	const struct values *const values = state;
	encode_uint(out, values->count);
	encode_uint(out, values->bigs != NULL);
	if (values->bigs) {
		for (size_t i = 0; i < values->count; i++)
			encode_number(out, values->numbers[i]);
		return;
	}
	encode_int(out, values->scale);
	for (size_t i = 0; i < values->count; i++)
		encode_int(out, values->digits[i]);
}

static void load(const struct agg_slot *slot, void *state, struct decoder *in)
{
	(void)slot;
	struct values *const values = state;
	const size_t count = decode_count(in);
	if (decode_uint(in))
		values->bigs = NEW(struct arena, 1);
	else
		values->scale = (int32_t)decode_int(in);
	reserve(values, count);
	for (values->count = 0; values->count < count; values->count++) {
		if (values->bigs)
			values->numbers[values->count] = decode_number(in, values->bigs);
		else
			values->digits[values->count] = decode_int(in);
	}
}

/* Moves the values of [from, to) whose order to the pivot is below `limit` to the front, and returns their end.
 * It swaps every value, which costs less than a branch that cannot be predicted. */
static size_t partition(struct values *values, size_t from, size_t to, struct number pivot, int limit)
{
#define PARTITION(type, array, goes_first) \
	for (size_t i = from; i < to; i++) { \
		const type value = (array)[i]; \
		(array)[i] = (array)[from]; \
		(array)[from] = value; \
		from += (goes_first); \
	}
	if (values->bigs) {
		struct number *const numbers = values->numbers;
		PARTITION(struct number, numbers, number_compare(value, pivot) < limit)
	} else {
		int64_t *const digits = values->digits;
		const int64_t highest = pivot.digits - 1 + limit;
		PARTITION(int64_t, digits, value <= highest)
	}
	return from;
}

/* Quickselect, with pivots that no input can foresee. */
static struct number select_rank(void *state, uint64_t rank)
{
	struct values *const values = state;
	size_t from = 0, to = values->count;
	if (values->selected_plus_one > rank)
		to = values->selected_plus_one;
	else
		from = values->selected_plus_one;
	for (uint64_t random = hash_seed().word[0]; to - from > 1;) {
		random = random * 6364136223846793005 + 1442695040888963407;
		const struct number pivot = value_at(values, from + (size_t)((uint128)random * (to - from) >> 64));
		size_t split = partition(values, from, to, pivot, 0);
		if (split == from) { /* the pivot is the lowest, and may have many equals */
			split = partition(values, from, to, pivot, 1);
			if (rank < split)
				break;
		}
		if (rank < split)
			to = split;
		else
			from = split;
	}
	values->selected_plus_one = rank + 1;
	return value_at(values, rank);
}

struct number interpolate_rank(uint64_t count, const struct finish_context *context,
                               struct number (*at_rank)(void *state, uint64_t rank), void *state)
{
	struct arena *const arena = context->arena;
	if (count == 0)
		return (struct number){ 0 };
	const struct number place = number_multiply(number_small((int64_t)count - 1, 0), context->fraction, arena);
	int128 rank;
	number_to_fixed(place, 0, &rank);
	const struct number beyond = number_subtract(place, number_small((int64_t)rank, 0), arena);
	const struct number low = at_rank(state, (uint64_t)rank);
	if (number_sign(beyond) == 0)
		return low;
	/* Weighting both ends, unlike adding a share of their difference, is right for infinities too. */
	const struct number high = at_rank(state, (uint64_t)rank + 1);
	return number_add(number_multiply(low, number_subtract(number_small(1, 0), beyond, arena), arena),
	                  number_multiply(high, beyond, arena), arena);
}

static struct value finish(void *state, const struct finish_context *context)
{
	return (struct value){ .number = interpolate_rank(((const struct values *)state)->count, context, select_rank,
		                                          state) };
}

static const struct agg_ops all_values = { sizeof(struct values), TAKES_NUMBERS,      .add = add,
	                                   .merge = merge,        .release = release, .heap_bytes = heap_bytes,
	                                   .grows = true,         .save = save,       .load = load };

extern const struct agg_function hist_percentile_function;
const struct agg_function median_function = { "median", &all_values, finish, .stored = "hist",
	                                      .merged = &hist_percentile_function };
