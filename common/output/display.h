/* Outputs for people to read. Neither lets a control character through. */
#pragma once

#include "output/output.h"
#include "value/type.h"

/* Aligned columns, numbers to the right. With `streaming` each write is shown at once. */
struct output *output_table(bool omit_header, bool streaming);

/* A line of block characters for each key and numeric column, fitted to the terminal. Buckets must arrive in a form
 * that reads back, unasked or by `input`; `time_out`, which may be NULL, is applied here, to the labels alone. */
struct output *output_chart(bool omit_header, struct time_form input, const struct zone *zone, const char *time_out);
