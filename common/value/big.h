/* Private: decimals of any length, in limbs of nine digits. The limb at *position* p is worth 10^(9p), so the point
 * always lies between two limbs and nothing is shifted to line two numbers up. */
#pragma once

#include "value/digits.h"

enum { LIMB_DIGITS = 9, LIMB_BASE = 1000000000 };

/* The lowest and highest limbs are not 0, and zero has none. One that a number points to fits no small number. */
struct big {
	uint32_t *limbs;    /* the lowest first */
	int32_t low, count; /* `low` is the position of limbs[0] */
	bool negative;
};

/* Holds any 128 bits at any scale, so that a small number can be made big without an arena. */
struct big_storage {
	struct big big;
	uint32_t limbs[6];
};

/* Of the limb that holds a place. The offset makes the division a floor. */
static inline int32_t position_of(int32_t place)
{
	enum { OFFSET = 1 << 27 };
	return (int32_t)((uint32_t)(place + OFFSET * LIMB_DIGITS) / LIMB_DIGITS) - OFFSET;
}

static inline int32_t big_end(const struct big *big) /* the position above the highest limb */
{
	return big->low + big->count;
}

static inline uint32_t big_limb(const struct big *big, int32_t position)
{
	return position >= big->low && position < big_end(big) ? big->limbs[position - big->low] : 0;
}

const struct big *big_of_wide(int128 digits, int32_t scale, struct big_storage *storage);

/* Of a finite number. */
static inline const struct big *big_of(struct number number, struct big_storage *storage)
{
	return number.kind == NUMBER_BIG ? number.big : big_of_wide(number.digits, number.scale, storage);
}

/* The caller fills all of the limbs, which may have zeros at either end, and then calls big_finish. */
struct big *big_new(int32_t low, int32_t count, bool negative, struct arena *arena);
struct big *big_copy(const struct big *big, struct arena *arena);
struct number big_finish(struct big *big); /* small if it fits */

/* These two are not for zero. */
int32_t big_top(const struct big *big);    /* the place above the first digit */
int32_t big_bottom(const struct big *big); /* the place of the last digit that is not 0 */

uint64_t big_digits(const struct big *big, int32_t place, int32_t count); /* up to 19, from that place upwards */
int big_compare_magnitudes(const struct big *a, const struct big *b);

struct number big_add(const struct big *a, const struct big *b, struct arena *arena);
struct number big_multiply(const struct big *a, const struct big *b, struct arena *arena);
struct number big_truncate(const struct big *big, int32_t place,
                           struct arena *arena); /* drops the digits below a place */

/* A product or quotient ends the program if it reaches further from the point than this. That bounds every scale,
 * the time that one operation takes, and the sums that --merge has to read. */
enum { MOST_PLACES = 50000 };
void check_places(int32_t top, int32_t bottom);
