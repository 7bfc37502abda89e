#include "value/order.h"

#include "base/sort.h"

/* Of words, only infinity and a currency before its amount can be one. */
static bool may_be_quantity(struct span text)
{
	if (!is_letter(text.ptr[0]))
		return true;
	if (lower_case(text.ptr[0]) == 'i')
		return spells_infinity(text);
	return text.ptr[0] <= 'Z' && text.len > 2 && (text.ptr[1] == '$' || (text.len > 3 && !is_letter(text.ptr[3])));
}

static void set_unit(struct order_key *key, const struct quantity *quantity)
{
	char name[2 * UNIT_BYTES_MAX + PADDING] = { 0 };
	memcpy(name, quantity->currency.ptr, quantity->currency.len);
	memcpy(name + quantity->currency.len, quantity->unit.ptr, quantity->unit.len);
	for (size_t i = 0; i < COUNT_OF(key->unit); i++)
		key->unit[i] = bytes_order_word((struct span){ name, sizeof name }, i);
}

void order_key_parse(struct order_key *key, enum decimal_mark mark, struct arena *arena)
{
	if (!may_be_quantity(key->bytes))
		return;
	const struct quantity quantity = quantity_parse(key->bytes, mark, arena);
	if (quantity.kind == QUANTITY_NONE)
		return;
	key->value = quantity.value;
	key->class = quantity.kind == QUANTITY_OTHER ? ORDER_UNIT : ORDER_VALUE;
	if (key->class == ORDER_UNIT)
		set_unit(key, &quantity);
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

int order_compare_values(const struct order_key *a, const struct order_key *b)
{
	const size_t unit_words = a->class == ORDER_UNIT ? COUNT_OF(a->unit) : 0;
	for (size_t i = 0; i < unit_words; i++)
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
