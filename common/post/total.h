/* Running totals: each value becomes the sum of its key's values so far. Rows must come in the order of time. */
#pragma once

#include "table/schema.h"
#include "table/stage.h"

/* The columns hold numbers. The schema's keys tell the totals apart. */
struct stage *total_stage_new(const struct schema *schema, const size_t *columns, size_t count);
