/* The one order of a text column, for min, max, ranks and `<`.
 *
 * NULL is lowest. Then come numbers, durations and sizes, by value; then numbers with another unit or a currency, by
 * unit and value; then all other text, as bytes. It is a total order in which equal values tie, such as 1s and 1000ms.
 * order_compare and order_key_word always agree. */
#pragma once

#include "value/quantity.h"

/* NULL when zeroed. It points into its text, and into the arena that it was made with. */
struct order_key {
	enum order_class { ORDER_NULL, ORDER_VALUE, ORDER_UNIT, ORDER_BYTES } class;
	struct number value; /* not for ORDER_BYTES */
	union {
		struct span bytes;
		uint64_t unit[2]; /* the bytes of the currency and then the unit, as words that compare like them */
	};
};

/* How the cells of one column are ordered. */
struct collation {
	bool as_bytes; /* every cell is of ORDER_BYTES */
	enum decimal_mark decimal;
};

/* For the inline functions below. */
void order_key_parse(struct order_key *key, enum decimal_mark mark, struct arena *arena); /* from its bytes */
int order_compare_values(const struct order_key *a, const struct order_key *b);

/* A first test that spares most words, paths and JSON the parser. */
ALWAYS_INLINE bool may_start_quantity(char first)
{
	if (first >= 'a' && first <= '~')
		return first == 'i';
	return first != '/' && first != '[' && first != '"';
}

/* The text is padded and real, not a cell with escapes, and has no spaces around it. Empty text is NULL. */
ALWAYS_INLINE void order_key_set(struct order_key *key, struct span text, struct collation collation,
                                 struct arena *arena)
{
	key->class = text.len > 0 ? ORDER_BYTES : ORDER_NULL;
	key->value = (struct number){ 0 };
	key->bytes = text;
	if (text.len > 0 && may_start_quantity(text.ptr[0]) && !collation.as_bytes)
		order_key_parse(key, collation.decimal, arena);
}

struct order_key *order_key_copy(const struct order_key *key, struct arena *arena); /* with all that it points to */

static inline struct order_key order_key_of_number(struct number number)
{
	return (struct order_key){ .class = number.kind == NUMBER_NULL ? ORDER_NULL : ORDER_VALUE, .value = number };
}

/* span_compare for padded text, which mostly differs too early for a call of memcmp to pay. Gives -1, 0 or 1. */
ALWAYS_INLINE int order_compare_bytes(struct span a, struct span b)
{
	const size_t shared = MIN(a.len, b.len);
	for (size_t at = 0; at < shared; at += 8) {
		const size_t len = MIN(shared - at, 8);
		const uint64_t x = load_first(a.ptr + at, len), y = load_first(b.ptr + at, len);
		if (x != y)
			return __builtin_bswap64(x) < __builtin_bswap64(y) ? -1 : 1;
	}
	return COMPARE(a.len, b.len);
}

/* Gives -1, 0 or 1. */
ALWAYS_INLINE int order_compare(const struct order_key *a, const struct order_key *b)
{
	if (a->class != b->class)
		return COMPARE(a->class, b->class);
	if (a->class != ORDER_BYTES)
		return order_compare_values(a, b);
	return order_compare_bytes(a->bytes, b->bytes);
}

uint64_t order_key_word(const struct order_key *key, size_t depth); /* for base/sort.h; NULL is the one word 0 */
