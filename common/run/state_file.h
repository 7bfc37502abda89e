/* The file of --state, as tsstate(5) describes it: named sections under a version and a checksum. It is locked from
 * open to close, and replaced in one step. Any failure ends the run. */
#pragma once

#include "base/codec.h"

#include <sys/stat.h>

/* Blocks while another run has the file. One that does not exist has no sections. */
struct state_file *state_file_open(const char *path);
void state_file_close(struct state_file *file);

bool state_file_is_new(const struct state_file *file);
bool state_file_is(const struct state_file *file, const struct stat *other); /* or the file that will replace it */

/* False if the last run wrote no such section. The bytes are padded, and last until the file is closed. */
bool state_file_find(const struct state_file *file, const char *name, struct decoder *section);
void state_file_check(const struct state_file *file, const struct decoder *section); /* that it was read to its end */

void state_file_add(struct state_file *file, const char *name, struct span section);
void state_file_commit(struct state_file *file); /* the added sections take the place of the old ones */
