/* The stage that gives numbers the digits with which they are written: 15 for a quotient, and what -p says. */
#pragma once

#include "table/schema.h"
#include "table/stage.h"

#define NO_PRECISION INT32_MAX

struct stage *round_stage_new(const struct schema *schema, int32_t decimals);
