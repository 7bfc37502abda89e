/* What tstier does. Each verb parses its own arguments, and returns the exit status. */
#pragma once

#include "cli/cli.h"

int verb_init(int argc, char **argv);
int verb_put(int argc, char **argv);
int verb_roll(int argc, char **argv);
int verb_get(int argc, char **argv);
int verb_status(int argc, char **argv);
int verb_check(int argc, char **argv);

const char *sole_folder_operand(struct options *options); /* DIR, for a verb that has no other operand */

/* A verb's output, which is given as lines of TSV. */
struct listing {
	struct schema schema;
	struct stage *writer;
};

/* Start with a zeroed listing, and add its columns. */
void listing_add(struct listing *listing, struct span name, enum type type);
struct sink listing_open(struct listing *listing, const struct output_options *options);
void listing_close(struct listing *listing);

void write_listing(const struct fixed_column *columns, struct span lines, const struct output_options *options);
