/* XXH64, which with a seed of 0 is what `xxhsum` prints. Stores keep these, so it can never change. */
#pragma once

#include "base/span.h"

enum { CHECKSUM_STRIPE = 32 };

/* That of no bytes when zeroed. */
struct checksum {
	uint64_t seed, bytes, lanes[4];
	char tail[CHECKSUM_STRIPE];
};

void checksum_add(struct checksum *sum, struct span bytes);
uint64_t checksum_value(const struct checksum *sum); /* so far; more may be added */
uint64_t checksum_of(struct span bytes);
