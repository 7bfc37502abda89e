#include "value/big.h"

#include "base/fail.h"

static void trim(struct big *big)
{
	while (big->count > 0 && big->limbs[big->count - 1] == 0)
		big->count--;
	while (big->count > 0 && big->limbs[0] == 0) {
		big->limbs++;
		big->low++;
		big->count--;
	}
}

const struct big *big_of_wide(int128 digits, int32_t scale, struct big_storage *storage)
{
	const int32_t low = position_of(-scale);
	const uint64_t shift = ten_to(-scale - low * LIMB_DIGITS), two_limbs = ten_to(2 * LIMB_DIGITS);
	uint32_t *limb = storage->limbs;
	uint64_t carry = 0;
	for (uint128 rest = wide_magnitude_of(digits); rest > 0;) {
		const uint128 above = rest >> 64 ? rest / two_limbs : (uint64_t)rest / two_limbs;
		const uint64_t pair = (uint64_t)rest - (uint64_t)above * two_limbs;
		const uint64_t lower = pair % LIMB_BASE * shift + carry;
		const uint64_t upper = pair / LIMB_BASE * shift + lower / LIMB_BASE;
		*limb++ = (uint32_t)(lower % LIMB_BASE);
		*limb++ = (uint32_t)(upper % LIMB_BASE);
		carry = upper / LIMB_BASE;
		rest = above;
	}
	if (carry > 0)
		*limb++ = (uint32_t)carry;
	storage->big = (struct big){ storage->limbs, low, (int32_t)(limb - storage->limbs), digits < 0 };
	trim(&storage->big);
	return &storage->big;
}

struct big *big_new(int32_t low, int32_t count, bool negative, struct arena *arena)
{
	struct big *const big = arena_alloc(arena, sizeof *big + (size_t)count * sizeof *big->limbs);
	*big = (struct big){ (uint32_t *)(big + 1), low, count, negative };
	return big;
}

struct big *big_copy(const struct big *big, struct arena *arena)
{
	struct big *const copy = big_new(big->low, big->count, big->negative, arena);
	memcpy(copy->limbs, big->limbs, (size_t)big->count * sizeof *big->limbs);
	return copy;
}

struct number big_finish(struct big *big)
{
	trim(big);
	if (big->count == 0)
		return number_small(0, 0);
	const int32_t bottom = big_bottom(big), count = big_top(big) - bottom;
	const uint64_t magnitude = count <= SMALL_DIGITS ? big_digits(big, bottom, count) : UINT64_MAX;
	if (magnitude <= INT64_MAX)
		return number_small(with_sign(magnitude, big->negative), -bottom);
	return (struct number){ .big = big, .kind = NUMBER_BIG };
}

int32_t big_top(const struct big *big)
{
	return (big_end(big) - 1) * LIMB_DIGITS + digit_count(big->limbs[big->count - 1]);
}

int32_t big_bottom(const struct big *big)
{
	int32_t place = big->low * LIMB_DIGITS;
	for (uint32_t limb = big->limbs[0]; limb % 10 == 0; limb /= 10)
		place++;
	return place;
}

uint64_t big_digits(const struct big *big, int32_t place, int32_t count)
{
	int32_t position = position_of(place);
	const int32_t skipped = place - position * LIMB_DIGITS;
	uint32_t limb = big_limb(big, position) / (uint32_t)ten_to(skipped);
	uint64_t digits = 0;
	int32_t done = 0;
	for (int32_t with_limb = LIMB_DIGITS - skipped; with_limb < count; with_limb += LIMB_DIGITS) {
		digits += limb * ten_to(done);
		done = with_limb;
		limb = big_limb(big, ++position);
	}
	return digits + limb % (uint32_t)ten_to(count - done) * ten_to(done);
}

int big_compare_magnitudes(const struct big *a, const struct big *b)
{
	if (a->count == 0 || b->count == 0)
		return COMPARE(a->count, b->count);
	if (big_end(a) != big_end(b))
		return COMPARE(big_end(a), big_end(b));
	for (int32_t i = a->count - 1, j = b->count - 1; i >= 0 && j >= 0; i--, j--)
		if (a->limbs[i] != b->limbs[j])
			return COMPARE(a->limbs[i], b->limbs[j]);
	return COMPARE(a->count, b->count);
}

struct number big_add(const struct big *a, const struct big *b, struct arena *arena)
{
	const bool a_leads = big_compare_magnitudes(a, b) >= 0;
	const struct big *const larger = a_leads ? a : b, *const smaller = a_leads ? b : a;
	const int64_t direction = a->negative == b->negative ? 1 : -1;
	const int32_t low = MIN(a->low, b->low);
	struct big *const sum = big_new(low, big_end(larger) + 1 - low, larger->negative, arena);
	int64_t carry = 0;
	for (int32_t i = 0; i < sum->count; i++) {
		const int64_t total = big_limb(larger, low + i) + direction * big_limb(smaller, low + i) + carry;
		carry = (total >= LIMB_BASE) - (total < 0);
		sum->limbs[i] = (uint32_t)(total - carry * LIMB_BASE);
	}
	return big_finish(sum);
}

struct number big_multiply(const struct big *a, const struct big *b, struct arena *arena)
{
	struct big *const product = big_new(a->low + b->low, a->count + b->count, a->negative != b->negative, arena);
	memset(product->limbs, 0, (size_t)product->count * sizeof *product->limbs);
	const int32_t width = b->count;
	for (int32_t i = 0; i < a->count; i++) {
		const uint64_t factor = a->limbs[i];
		uint32_t *const row = product->limbs + i;
		uint64_t carry = 0;
		if (factor == 0)
			continue;
		for (int32_t j = 0; j < width; j++) {
			const uint64_t total = factor * b->limbs[j] + row[j] + carry;
			row[j] = (uint32_t)(total % LIMB_BASE);
			carry = total / LIMB_BASE;
		}
		row[width] = (uint32_t)carry;
	}
	return big_finish(product);
}

struct number big_truncate(const struct big *big, int32_t place, struct arena *arena)
{
	const int32_t low = position_of(place);
	if (low >= big_end(big))
		return number_small(0, 0);
	struct big *const truncated = big_copy(big, arena);
	if (low >= truncated->low) {
		const int32_t dropped = low - truncated->low;
		memset(truncated->limbs, 0, (size_t)dropped * sizeof *truncated->limbs);
		truncated->limbs[dropped] -= truncated->limbs[dropped] % (uint32_t)ten_to(place - low * LIMB_DIGITS);
	}
	return big_finish(truncated);
}

void check_places(int32_t top, int32_t bottom)
{
	if (top > MOST_PLACES || bottom < -MOST_PLACES)
		fail(EXIT_DATA, "a computed number is past the limit of 50,000 digits on either side of the point");
}
