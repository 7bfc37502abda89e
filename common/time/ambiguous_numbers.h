/* Bare numbers that are too likely something else to be taken for Unix times. */
#pragma once

#include "base/span.h"

struct ambiguity {
	const char *problem; /* follows the quoted cell in a message; NULL if there is none */
	char hint[128];      /* gives the -F for each reading */
};

/* Whether every cell could as well be a year, a month, a date, an hour or a serial day as a Unix time. */
struct ambiguity time_numbers_ambiguity(const struct span *cells, size_t count);
