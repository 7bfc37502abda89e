/* Outputs for people to read. Neither lets a control character through. */
#pragma once

#include "table/output.h"

/* Aligned columns, numbers to the right. With `streaming` each write is shown at once. */
struct output *output_table(bool omit_header, bool streaming);

/* A line of block characters for each key and numeric column, fitted to the terminal. */
struct output *output_chart(bool omit_header);
