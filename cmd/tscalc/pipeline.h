/* The stages between tscalc's reader and its writer. */
#pragma once

#include "calc.h"
#include "output/writer.h"
#include "post/round.h"

struct calc_spec {
	const char *columns;
	const char *keys, *only; /* or NULL */
	condition_list having;
	int32_t precision;
};

/* Binds --where too, and fills in the output's schema, which must be empty. The caller frees the chain. */
struct stage *calc_stages_bind(struct calc *calc, const struct calc_spec *spec, const struct output_options *writing,
                               struct schema *output);
