/* Private: reads decimals of up to eight bytes four at a time, where the processor has AVX2. */
#pragma once

#include "value/number.h"

/* Takes up to 64 padded cells, and returns a bit for each that it did not read. It reads none without AVX2. */
uint64_t read_short_decimals(const struct span *cells, size_t count, struct number *numbers);
