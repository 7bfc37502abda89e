#include "value/wide_sum.h"

#include "base/memory.h"

#include <stdlib.h>

struct wide_sum {
	int64_t plus_infinities, minus_infinities;
	int32_t low, count; /* `low` is the position of bins[0] */
	int128 bins[];      /* each within 2^125 either way, so that adding two cannot overflow */
};

enum { LIMBS_IN_A_BIN = 5 };

static NEVER_INLINE void grow(struct wide_sum **wide, int32_t low, int32_t end)
{
	static const struct wide_sum empty;
	const struct wide_sum *const old = *wide ? *wide : &empty;
	if (old->count > 0) {
		const int32_t old_end = old->low + old->count, spare = old->count / 4;
		low = low < old->low ? low - spare : old->low;
		end = end > old_end ? end + spare : old_end;
	}
	struct wide_sum *const grown = allocate(1, sizeof *grown + (size_t)(end - low) * sizeof *grown->bins);
	*grown = (struct wide_sum){ old->plus_infinities, old->minus_infinities, low, end - low };
	for (int32_t i = 0; i < old->count; i++)
		grown->bins[old->low - low + i] = old->bins[i];
	free(*wide);
	*wide = grown;
}

/* Makes room for `count` bins from a position on, and returns the first. */
ALWAYS_INLINE int128 *bins_at(struct wide_sum **wide, int32_t position, int32_t count)
{
	if (UNLIKELY(!*wide || position < (*wide)->low || position + count > (*wide)->low + (*wide)->count))
		grow(wide, position, position + count);
	return (*wide)->bins + (position - (*wide)->low);
}

ALWAYS_INLINE bool is_overfull(int128 bin)
{
	return ((uint64_t)((uint128)bin >> 64) + (UINT64_C(1) << 61)) >> 62;
}

static NEVER_INLINE void carry_overfull_bins(struct wide_sum **wide)
{
	for (int32_t position = (*wide)->low; position < (*wide)->low + (*wide)->count; position++) {
		if (is_overfull(*bins_at(wide, position, 1))) {
			int128 *const bin = bins_at(wide, position, 2);
			bin[1] += bin[0] / LIMB_BASE;
			bin[0] %= LIMB_BASE;
		}
	}
}

/* Returns whether carry_overfull_bins must follow. */
ALWAYS_INLINE bool add_to_bin(int128 *bin, int128 amount)
{
	*bin += amount;
	return is_overfull(*bin);
}

void wide_sum_add_small(struct wide_sum **wide, int64_t digits, int32_t scale)
{
	const int32_t position = position_of(-scale);
	if (add_to_bin(bins_at(wide, position, 1), (int128)digits * powers_of_ten[-scale - position * LIMB_DIGITS]))
		carry_overfull_bins(wide);
}

void wide_sum_add_big(struct wide_sum **wide, const struct big *big, int sign)
{
	int128 *const bins = bins_at(wide, big->low, big->count);
	bool overfull = false;
	for (int32_t i = 0; i < big->count; i++)
		overfull |= add_to_bin(&bins[i], with_sign(big->limbs[i], big->negative != (sign < 0)));
	if (overfull)
		carry_overfull_bins(wide);
}

void wide_sum_add_small_square(struct wide_sum **wide, int64_t digits, int32_t scale)
{
	const int32_t position = position_of(-2 * scale);
	const uint64_t shift = ten_to(-2 * scale - position * LIMB_DIGITS);
	const uint64_t upper = magnitude_of(digits) / LIMB_BASE, lower = magnitude_of(digits) % LIMB_BASE;
	int128 *const bins = bins_at(wide, position, 3);
	bool overfull = add_to_bin(&bins[0], (int128)(lower * shift) * lower);
	overfull |= add_to_bin(&bins[1], (int128)(2 * lower * shift) * upper);
	overfull |= add_to_bin(&bins[2], (int128)(upper * shift) * upper);
	if (overfull)
		carry_overfull_bins(wide);
}

void wide_sum_add_big_square(struct wide_sum **wide, const struct big *big)
{
	int128 *const bins = bins_at(wide, 2 * big->low, 2 * big->count - 1);
	bool overfull = false;
	for (int32_t i = 0; i < big->count; i++) {
		const int64_t limb = big->limbs[i];
		overfull |= add_to_bin(&bins[2 * i], limb * limb);
		if (limb == 0)
			continue;
		for (int32_t j = 0; j < i; j++)
			overfull |= add_to_bin(&bins[i + j], 2 * limb * big->limbs[j]);
	}
	if (overfull)
		carry_overfull_bins(wide);
}

static void count_infinities(struct wide_sum **wide, int64_t plus_infinities, int64_t minus_infinities)
{
	if (!*wide)
		grow(wide, 0, 0);
	(*wide)->plus_infinities += plus_infinities;
	(*wide)->minus_infinities += minus_infinities;
}

void wide_sum_add_infinity(struct wide_sum **wide, bool negative)
{
	count_infinities(wide, !negative, negative);
}

/* The bins from the first to the last that is not 0. */
struct used {
	const int128 *bins;
	int32_t low, count;
};

static struct used used_bins(const struct wide_sum *wide)
{
	struct used used = { wide->bins, wide->low, wide->count };
	while (used.count > 0 && used.bins[used.count - 1] == 0)
		used.count--;
	while (used.count > 0 && used.bins[0] == 0)
		used = (struct used){ used.bins + 1, used.low + 1, used.count - 1 };
	return used;
}

/* Unused bins at either end are not copied, or a chain of merges would keep widening the sum. */
void wide_sum_merge(struct wide_sum **into, const struct wide_sum *from, int sign)
{
	count_infinities(into, sign * from->plus_infinities, sign * from->minus_infinities);
	const struct used used = used_bins(from);
	if (used.count == 0)
		return;
	int128 *const bins = bins_at(into, used.low, used.count);
	bool overfull = false;
	for (int32_t i = 0; i < used.count; i++)
		overfull |= add_to_bin(&bins[i], sign * used.bins[i]);
	if (overfull)
		carry_overfull_bins(into);
}

/* Carries the bins into the limbs. False if the total does not have the sign that the big has. */
static bool carry_into(struct big *big, struct used used)
{
	int128 carry = 0;
	for (int32_t i = 0; i < big->count; i++) {
		const int128 bin = i < used.count ? used.bins[i] : 0, total = carry + (big->negative ? -bin : bin);
		carry = total == (int64_t)total ? (int64_t)total / LIMB_BASE : total / LIMB_BASE;
		const int64_t limb = (int64_t)(total - carry * LIMB_BASE);
		big->limbs[i] = (uint32_t)(limb < 0 ? limb + LIMB_BASE : limb);
		carry -= limb < 0;
	}
	return carry == 0;
}

struct number wide_sum_total(const struct wide_sum *wide, struct arena *arena)
{
	if (wide->plus_infinities > 0 && wide->minus_infinities > 0)
		return NULL_NUMBER;
	if (wide->plus_infinities > 0 || wide->minus_infinities > 0)
		return number_infinite(wide->plus_infinities > 0 ? 1 : -1);
	const struct used used = used_bins(wide);
	struct big *const total = big_new(used.low, used.count + LIMBS_IN_A_BIN - 1, false, arena);
	if (!carry_into(total, used)) {
		total->negative = true;
		carry_into(total, used);
	}
	return big_finish(total);
}
