/* What tstier does. Each verb parses its own arguments, and returns the exit status. */
#pragma once

#include "cli/cli.h"

int verb_init(int argc, char **argv);
int verb_put(int argc, char **argv);
int verb_roll(int argc, char **argv);
int verb_get(int argc, char **argv);
int verb_status(int argc, char **argv);
int verb_check(int argc, char **argv);
int verb_repair(int argc, char **argv);

const char *sole_folder_operand(struct options *options); /* DIR, for a verb that has no other operand */
