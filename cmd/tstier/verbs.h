/* What tstier does. Each verb parses its own arguments, and returns the exit status. */
#pragma once

#include "run/run.h"

int verb_init(int argc, char **argv);
int verb_put(int argc, char **argv);
int verb_roll(int argc, char **argv);
int verb_get(int argc, char **argv);
int verb_status(int argc, char **argv);
int verb_check(int argc, char **argv);

const char *sole_folder_operand(void);                       /* DIR, for a verb that has no other operand */
void begin_table(struct output *output, struct span header); /* the names, between tabs */
