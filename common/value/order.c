#include "value/order.h"

#include "base/sort.h"

/* One test that spares most words the parsers. */
static bool may_be_quantity(struct span text)
{
	const char first = text.ptr[0];
	if (!is_letter(first))
		return true;
	const bool may_be_infinity = lower_case(first) == 'i' && (text.len == 3 || text.len == 8);
	const bool may_be_currency = first <= 'Z' && text.len > 2 && text.ptr[1] <= 'Z';
	return may_be_infinity || may_be_currency;
}

static struct order_key key_with_unit(const struct quantity *quantity)
{
	struct order_key key = { .class = ORDER_UNIT, .value = quantity->value };
	char name[2 * UNIT_BYTES_MAX + PADDING] = { 0 };
	memcpy(name, quantity->currency.ptr, quantity->currency.len);
	memcpy(name + quantity->currency.len, quantity->unit.ptr, quantity->unit.len);
	for (size_t i = 0; i < COUNT_OF(key.unit); i++)
		key.unit[i] = bytes_order_word((struct span){ name, sizeof name }, i);
	return key;
}

struct order_key order_key_of(struct span text, struct collation collation, struct arena *arena)
{
	if (text.len == 0)
		return (struct order_key){ 0 };
	if (!collation.as_bytes && may_be_quantity(text)) {
		const struct quantity quantity = quantity_parse(text, collation.decimal, arena);
		if (quantity.kind == QUANTITY_OTHER)
			return key_with_unit(&quantity);
		if (quantity.kind != QUANTITY_NONE)
			return order_key_of_number(quantity.value);
	}
	return (struct order_key){ .class = ORDER_BYTES, .bytes = text };
}

struct order_key *order_key_copy(const struct order_key *key, struct arena *arena)
{
	struct order_key *const copy = arena_alloc(arena, sizeof *copy);
	*copy = *key;
	copy->value = number_copy(key->value, arena);
	if (key->class == ORDER_BYTES)
		copy->bytes = arena_copy_padded(arena, key->bytes);
	return copy;
}

int order_compare(const struct order_key *a, const struct order_key *b)
{
	if (a->class != b->class)
		return COMPARE(a->class, b->class);
	if (a->class == ORDER_BYTES) {
		const int order = span_compare(a->bytes, b->bytes);
		return COMPARE(order, 0);
	}
	for (size_t i = 0; a->class == ORDER_UNIT && i < COUNT_OF(a->unit); i++)
		if (a->unit[i] != b->unit[i])
			return COMPARE(a->unit[i], b->unit[i]);
	return number_compare(a->value, b->value);
}

uint64_t order_key_word(const struct order_key *key, size_t depth)
{
	if (key->class == ORDER_NULL)
		return 0;
	if (depth == 0)
		return (uint64_t)key->class << 1 | 1;
	if (key->class == ORDER_BYTES)
		return bytes_order_word(key->bytes, depth - 1);
	const size_t unit_words = key->class == ORDER_UNIT ? COUNT_OF(key->unit) : 0;
	if (depth <= unit_words)
		return key->unit[depth - 1];
	return number_order_word(key->value, depth - 1 - unit_words);
}
