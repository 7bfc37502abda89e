#include "value/wide_sum.h"

#include "base/memory.h"

#include <stdlib.h>

struct spill {
	int64_t above, below; /* how many times it holds inf and -inf */
	int32_t low, count;   /* `low` is the position of bins[0] */
	int128 bins[];        /* each within 2^125 either way, so that adding two cannot overflow */
};

enum { LIMBS_IN_A_BIN = 5 };

static NEVER_INLINE void grow(struct spill **spill, int32_t low, int32_t end)
{
	static const struct spill empty;
	const struct spill *const old = *spill ? *spill : &empty;
	if (old->count > 0) {
		const int32_t old_end = old->low + old->count, spare = old->count / 4;
		low = low < old->low ? low - spare : old->low;
		end = end > old_end ? end + spare : old_end;
	}
	struct spill *const grown = allocate(1, sizeof *grown + (size_t)(end - low) * sizeof *grown->bins);
	*grown = (struct spill){ old->above, old->below, low, end - low };
	for (int32_t i = 0; i < old->count; i++)
		grown->bins[old->low - low + i] = old->bins[i];
	free(*spill);
	*spill = grown;
}

/* Makes room for `count` bins from a position on, and returns the first. */
ALWAYS_INLINE int128 *bins_at(struct spill **spill, int32_t position, int32_t count)
{
	if (UNLIKELY(!*spill || position < (*spill)->low || position + count > (*spill)->low + (*spill)->count))
		grow(spill, position, position + count);
	return (*spill)->bins + (position - (*spill)->low);
}

ALWAYS_INLINE bool is_overfull(int128 bin)
{
	return ((uint64_t)((uint128)bin >> 64) + (UINT64_C(1) << 61)) >> 62;
}

static NEVER_INLINE void relieve_bins(struct spill **spill)
{
	for (int32_t position = (*spill)->low; position < (*spill)->low + (*spill)->count; position++) {
		if (is_overfull(*bins_at(spill, position, 1))) {
			int128 *const bin = bins_at(spill, position, 2);
			bin[1] += bin[0] / LIMB_BASE;
			bin[0] %= LIMB_BASE;
		}
	}
}

/* Returns whether relieve_bins must follow. */
ALWAYS_INLINE bool fill(int128 *bin, int128 amount)
{
	*bin += amount;
	return is_overfull(*bin);
}

void spill_add_small(struct spill **spill, int64_t digits, int32_t scale)
{
	const int32_t position = position_of(-scale);
	if (fill(bins_at(spill, position, 1), (int128)digits * powers_of_ten[-scale - position * LIMB_DIGITS]))
		relieve_bins(spill);
}

void spill_add_big(struct spill **spill, const struct big *big, int sign)
{
	int128 *const bins = bins_at(spill, big->low, big->count);
	bool overfull = false;
	for (int32_t i = 0; i < big->count; i++)
		overfull |= fill(&bins[i], with_sign(big->limbs[i], big->negative != (sign < 0)));
	if (overfull)
		relieve_bins(spill);
}

void spill_add_small_square(struct spill **spill, int64_t digits, int32_t scale)
{
	const int32_t position = position_of(-2 * scale);
	const uint64_t shift = ten_to(-2 * scale - position * LIMB_DIGITS);
	const uint64_t upper = magnitude_of(digits) / LIMB_BASE, lower = magnitude_of(digits) % LIMB_BASE;
	int128 *const bins = bins_at(spill, position, 3);
	bool overfull = fill(&bins[0], (int128)(lower * shift) * lower);
	overfull |= fill(&bins[1], (int128)(2 * lower * shift) * upper);
	overfull |= fill(&bins[2], (int128)(upper * shift) * upper);
	if (overfull)
		relieve_bins(spill);
}

void spill_add_big_square(struct spill **spill, const struct big *big)
{
	int128 *const bins = bins_at(spill, 2 * big->low, 2 * big->count - 1);
	bool overfull = false;
	for (int32_t i = 0; i < big->count; i++) {
		const int64_t limb = big->limbs[i];
		overfull |= fill(&bins[2 * i], limb * limb);
		for (int32_t j = 0; j < i && limb > 0; j++)
			overfull |= fill(&bins[i + j], 2 * limb * big->limbs[j]);
	}
	if (overfull)
		relieve_bins(spill);
}

static void count_infinities(struct spill **spill, int64_t above, int64_t below)
{
	if (!*spill)
		grow(spill, 0, 0);
	(*spill)->above += above;
	(*spill)->below += below;
}

void spill_add_infinity(struct spill **spill, bool negative)
{
	count_infinities(spill, !negative, negative);
}

/* The bins from the first to the last that is not 0. */
struct used {
	const int128 *bins;
	int32_t low, count;
};

static struct used used_bins(const struct spill *spill)
{
	struct used used = { spill->bins, spill->low, spill->count };
	while (used.count > 0 && used.bins[used.count - 1] == 0)
		used.count--;
	while (used.count > 0 && used.bins[0] == 0)
		used = (struct used){ used.bins + 1, used.low + 1, used.count - 1 };
	return used;
}

/* Spare bins are not passed on: along a chain of merges they would compound. */
void spill_merge(struct spill **into, const struct spill *from, int sign)
{
	count_infinities(into, sign * from->above, sign * from->below);
	const struct used used = used_bins(from);
	if (used.count == 0)
		return;
	int128 *const bins = bins_at(into, used.low, used.count);
	bool overfull = false;
	for (int32_t i = 0; i < used.count; i++)
		overfull |= fill(&bins[i], sign * used.bins[i]);
	if (overfull)
		relieve_bins(into);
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

struct number spill_total(const struct spill *spill, struct arena *arena)
{
	if (spill->above > 0 || spill->below > 0)
		return spill->above > 0 && spill->below > 0 ? NULL_NUMBER : number_infinite(spill->above > 0 ? 1 : -1);
	const struct used used = used_bins(spill);
	struct big *const total = big_new(used.low, used.count + LIMBS_IN_A_BIN - 1, false, arena);
	if (!carry_into(total, used)) {
		total->negative = true;
		carry_into(total, used);
	}
	return big_finish(total);
}
