#include "value/key_value.h"

#include "value/json.h"

struct span pair_value_decode(struct pair_value value, struct arena *arena)
{
	return value.has_escapes ? json_decode_copy(value.text, arena) : value.text;
}
