#include "agg/functions/values.h"

#include "base/hash.h"

#include <stdlib.h>

static NEVER_INLINE void widen(struct values *values)
{
	struct number *const numbers = reallocate(NULL, values->capacity, sizeof *numbers);
	for (size_t i = 0; i < values->count; i++)
		numbers[i] = number_small(values->digits[i], values->scale);
	free(values->digits);
	values->numbers = numbers;
	values->bigs = NEW(struct arena, 1);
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

void values_reserve(struct values *values, size_t more)
{
	size_t capacity = values->capacity;
	if (values->count + more <= capacity)
		return;
	values->digits = list_grow(values->digits, &capacity, MAX(values->count + more, 3),
	                           values->bigs ? sizeof(struct number) : sizeof(int64_t));
	values->capacity = (uint32_t)capacity;
}

void values_add_unlike(struct values *values, struct number number)
{
	if (!values->bigs && number.kind == NUMBER_SMALL && (values->count == 0 || number.scale > values->scale) &&
	    raise_scale(values, number.scale) && values_add_digits(values, number))
		return;
	if (!values->bigs)
		widen(values);
	values->numbers[values->count++] = number_copy(number, values->bigs);
}

void values_add_all(struct values *values, const struct values *from)
{
	values_reserve(values, from->count);
	if (from->count > 0 && !values->bigs && !from->bigs && (values->count == 0 || values->scale == from->scale)) {
		memcpy(values->digits + values->count, from->digits, from->count * sizeof *from->digits);
		values->count += from->count;
		values->scale = from->scale;
		return;
	}
	for (size_t i = 0; i < from->count; i++)
		values_add(values, values_at(from, i));
}

void values_free(struct values *values)
{
	free(values->digits);
	if (values->bigs)
		arena_free(values->bigs);
	free(values->bigs);
	memset(values, 0, sizeof *values);
}

void values_clear(struct values *values)
{
	if (values->bigs)
		values_free(values);
	values->count = values->selected_plus_one = 0;
}

size_t values_heap_bytes(const struct values *values)
{
	return values->bigs ? values->capacity * sizeof(struct number) + values->bigs->bytes
	                    : values->capacity * sizeof(int64_t);
}

void values_save_whole_head(uint64_t count, struct buf *out)
{
	encode_uint(out, count);
	encode_uint(out, true);
}

void values_save(const struct values *values, struct buf *out)
{
	const size_t count = values->count;
	if (values->bigs) {
		values_save_whole_head(count, out);
		for (size_t i = 0; i < count; i++)
			encode_number(out, values->numbers[i]);
		return;
	}
	enum { DIGITS_BYTES_MAX = 10 };
	char *to = buf_reserve(out, 3 * VARINT_MAX + count * DIGITS_BYTES_MAX);
	to = put_int(put_uint(put_uint(to, count), false), values->scale);
	const int64_t *const digits = values->digits;
	for (size_t i = 0; i < count; i++)
		to = put_int(to, digits[i]);
	buf_commit(out, to);
}

struct values_head values_load_head(struct decoder *in)
{
	struct values_head head = { .count = decode_count(in) };
	head.are_whole = decode_uint(in) != 0;
	if (!head.are_whole)
		head.scale = (int32_t)decode_int(in);
	return head;
}

void values_load(struct values *values, struct values_head head, size_t count, struct decoder *in)
{
	values_clear(values);
	values_reserve(values, count);
	if (head.are_whole) {
		struct arena scratch = { 0 };
		for (size_t i = 0; i < count; i++)
			values_add(values, decode_number(in, &scratch));
		arena_free(&scratch);
		return;
	}
	struct decoder rest = *in; /* a copy stays in registers */
	int64_t *const digits = values->digits;
	for (size_t i = 0; i < count; i++)
		digits[i] = decode_int(&rest);
	*in = rest;
	values->count = (uint32_t)count;
	values->scale = head.scale;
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
struct number values_select(struct values *values, size_t rank)
{
	size_t from = 0, to = values->count;
	if (values->selected_plus_one > rank)
		to = values->selected_plus_one;
	else
		from = values->selected_plus_one;
	for (uint64_t random = hash_seed().word[0]; to - from > 1;) {
		const struct number pivot = values_at(values, from + random_below(&random, to - from));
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
	values->selected_plus_one = (uint32_t)rank + 1;
	return values_at(values, rank);
}
