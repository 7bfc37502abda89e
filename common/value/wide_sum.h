/* Private: the part of a sum that does not fit in 128 bits.
 *
 * It has a signed bin for each limb position, so much wider than a limb that carrying can wait until the total is
 * asked for. Adding a number thus touches only that number's positions. It starts as NULL, moves as it grows,
 * and is freed with free(). A `sign` is 1 to add and -1 to subtract. */
#pragma once

#include "value/big.h"

struct wide_sum;

void wide_sum_add_small(struct wide_sum **wide, int64_t digits, int32_t scale);
void wide_sum_add_big(struct wide_sum **wide, const struct big *big, int sign);
void wide_sum_add_small_square(struct wide_sum **wide, int64_t digits, int32_t scale);
void wide_sum_add_big_square(struct wide_sum **wide, const struct big *big);
void wide_sum_add_infinity(struct wide_sum **wide, bool negative);
void wide_sum_merge(struct wide_sum **into, const struct wide_sum *from, int sign);

struct number wide_sum_total(const struct wide_sum *wide, struct arena *arena); /* NULL if it holds both infinities */
