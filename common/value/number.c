#include "value/number.h"

#include "value/big.h"

struct number number_widest(int128 digits, int32_t scale, struct arena *arena)
{
	struct big_storage *const storage = arena_alloc(arena, sizeof *storage);
	const struct big *const big = big_of_wide(digits, scale, storage);
	if (big_bottom(big) > -scale) /* without its trailing zeros it may be small */
		return big_finish(&storage->big);
	return (struct number){ .big = big, .kind = NUMBER_BIG };
}

struct number number_copy(struct number number, struct arena *arena)
{
	if (number.kind == NUMBER_BIG)
		number.big = big_copy(number.big, arena);
	return number;
}
