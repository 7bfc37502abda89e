#include "regex/affixes.h"

#include "base/mask.h"

/* False unless the node matches just one byte. */
static bool plain_byte(const struct node *node, uint64_t *byte)
{
	size_t count = 0;
	for (size_t i = 0; i < COUNT_OF(node->bytes.bits); i++) {
		count += (size_t)__builtin_popcountll(node->bytes.bits[i]);
		if (node->bytes.bits[i])
			*byte = 64 * i + first_bit(node->bytes.bits[i]);
	}
	return node->kind == NODE_BYTE && count == 1;
}

struct affixes affixes_of(const struct node *tree)
{
	struct affixes affixes = { .shortest = tree->shortest };
	if (tree->kind != NODE_SEQUENCE || tree->part_count == 0)
		return affixes;
	const size_t last = tree->part_count - 1;
	size_t prefix_len = 0;
	uint64_t byte = 0;
	if (tree->parts[0]->assertion == AT_START) {
		while (prefix_len < MIN(last, 8 * PREFIX_WORDS) && plain_byte(tree->parts[1 + prefix_len], &byte)) {
			affixes.prefix[prefix_len / 8].mask |= UINT64_C(0xff) << prefix_len % 8 * 8;
			affixes.prefix[prefix_len / 8].value |= byte << prefix_len % 8 * 8;
			prefix_len++;
		}
	}
	if (tree->parts[last]->assertion == AT_END) {
		while (affixes.suffix_len < MIN(last, 8) &&
		       plain_byte(tree->parts[last - 1 - affixes.suffix_len], &byte)) {
			affixes.suffix.mask = affixes.suffix.mask << 8 | 0xff;
			affixes.suffix.value = affixes.suffix.value << 8 | byte;
			affixes.suffix_len++;
		}
	}
	affixes.are_all = prefix_len == last || affixes.suffix_len == last;
	return affixes;
}
