/* A verb's output, which is given as lines of TSV, and written in any format. */
#pragma once

#include "input/format.h"
#include "output/writer.h"

struct listing {
	struct schema schema;
	struct stage *writer;
};

/* Start with a zeroed listing, and add its columns. */
void listing_add(struct listing *listing, struct span name, enum type type);
struct sink listing_open(struct listing *listing, const struct output_options *options);
void listing_close(struct listing *listing);

void write_listing(const struct fixed_column *columns, struct span lines, const struct output_options *options);
