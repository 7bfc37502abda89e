/* Private: the part of a sum that does not fit in 128 bits.
 *
 * It has a signed bin for each limb position, so much wider than a limb that carrying can wait until the total is
 * asked for. Adding a number thus touches only that number's positions. A spill starts as NULL, moves as it grows,
 * and is freed with free(). A `sign` is 1 to add and -1 to take away. */
#pragma once

#include "value/big.h"

struct spill;

void spill_add_small(struct spill **spill, int64_t digits, int32_t scale);
void spill_add_big(struct spill **spill, const struct big *big, int sign);
void spill_add_small_square(struct spill **spill, int64_t digits, int32_t scale);
void spill_add_big_square(struct spill **spill, const struct big *big);
void spill_add_infinity(struct spill **spill, bool negative);
void spill_merge(struct spill **into, const struct spill *from, int sign);

struct number spill_total(const struct spill *spill, struct arena *arena); /* NULL if it holds both infinities */
