/* The stages between tsagg's engine and its writer. */
#pragma once

#include "agg/plan.h"
#include "post/fill.h"
#include "post/having.h"
#include "post/round.h"

struct post_options {
	enum fill_kind fill;
	int32_t precision;
	condition_list having;
};

/* Running totals, expressions, --fill, rounding and --having, in that order. The caller frees the chain. */
struct stage *post_stages_bind(const struct plan *plan, const struct post_options *options, struct run *run);
