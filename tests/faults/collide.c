/* Writes keys that crowd into one corner of a table under this process's hash. That harms another process only if it
 * hashes alike. */
#include "base/hash.h"

#include <stdio.h>

int main(void)
{
	enum { KEYS = 400000, SLOTS = 1 << 20, CORNER = 1 << 14, LETTERS = 8 };
	const struct hash_seed seed = hash_seed();
	char key[LETTERS + PADDING] = "";
	for (uint32_t number = 0, found = 0; found < KEYS; number++) {
		uint64_t letters = 0;
		for (int i = 0; i < LETTERS; i++)
			letters = letters << 8 | ('a' + (number >> 4 * i & 15));
		memcpy(key, &letters, LETTERS);
		if (hash_text(&seed, (struct span){ key, LETTERS }) % SLOTS < CORNER)
			found += puts(key) >= 0;
	}
	return 0;
}
