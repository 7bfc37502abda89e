/* Numbers in memory, in no order, and the one at a rank among them. Empty when zeroed. */
#pragma once

#include "base/memory.h"
#include "value/arithmetic.h"
#include "value/number_codec.h"

/* Values are bare digits at one scale for as long as they all fit that way, and whole numbers from then on. */
struct values {
	union {
		int64_t *digits;
		struct number *numbers;
	};
	struct arena *bigs; /* set once they are whole numbers */
	uint32_t count, capacity;
	int32_t scale;
	uint32_t selected_plus_one; /* the rank that was last put in its place */
};

void values_reserve(struct values *values, size_t more);
void values_clear(struct values *values); /* may keep its memory */
void values_free(struct values *values);  /* leaves it empty and usable */
size_t values_heap_bytes(const struct values *values);

static inline struct number values_at(const struct values *values, size_t index)
{
	return values->bigs ? values->numbers[index] : number_small(values->digits[index], values->scale);
}

static inline bool scale_up(int64_t digits, int64_t shift, int64_t *scaled)
{
	return shift >= 0 && shift < (int64_t)COUNT_OF(powers_of_ten) &&
	       !__builtin_mul_overflow(digits, powers_of_ten[shift], scaled);
}

ALWAYS_INLINE bool values_add_digits(struct values *values, struct number number)
{
	const bool fits =
	        number.kind == NUMBER_SMALL && !values->bigs &&
	        scale_up(number.digits, (int64_t)values->scale - number.scale, &values->digits[values->count]);
	values->count += fits;
	return fits;
}

void values_add_unlike(struct values *values, struct number number); /* for the function below */

/* Copies the number, which is not NULL, into room that was reserved. */
ALWAYS_INLINE void values_add(struct values *values, struct number number)
{
	if (UNLIKELY(!values_add_digits(values, number)))
		values_add_unlike(values, number);
}

void values_add_all(struct values *values, const struct values *from);

/* Start `random` from hash_seed, so that no input can foresee what is drawn. */
static inline size_t random_below(uint64_t *random, size_t limit)
{
	*random = *random * 6364136223846793005 + 1442695040888963407;
	return (size_t)((uint128)*random * limit >> 64);
}

/* Reorders them. The number lasts as long as they do. Add none between two calls. */
struct number values_select(struct values *values, size_t rank);

/* The head is the count, whether they are whole numbers, and otherwise the scale. Then come the numbers, or the
 * digits. */
struct values_head {
	size_t count;
	bool are_whole;
	int32_t scale;
};

void values_save(const struct values *values, struct buf *out);
void values_save_whole_head(uint64_t count, struct buf *out); /* encode_number writes what follows */
struct values_head values_load_head(struct decoder *in);

/* Replaces the values by the next `count` of those that follow the head. */
void values_load(struct values *values, struct values_head head, size_t count, struct decoder *in);
