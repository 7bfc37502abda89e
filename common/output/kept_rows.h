/* Writes rows that were kept in memory, in a given order. */
#pragma once

#include "base/buf.h"
#include "base/sort.h"
#include "output/output.h"

/* Appends the lines of these items. It may be called on several threads at once. */
typedef void line_maker(const void *context, const struct sort_item *items, size_t count, struct buf *out);

void write_lines(struct output *output, const struct sort_item *items, size_t count, line_maker *make,
                 const void *context, size_t threads);
