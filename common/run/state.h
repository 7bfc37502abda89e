/* --state: a run that goes on where the last one stopped. It reads only the new parts of its inputs, with the columns
 * and types that the first run found, and its stages start from what they held at the end of the last.
 *
 * Within a run the watermark stands still, so the new rows may come in any order. It moves to now at the end. */
#pragma once

#include "run/run.h"

/* In the order of a run. state_open blocks while another run has the file, and changes the options to read what is
 * new. They must not outlast the state. */
struct state *state_open(const struct run_settings *settings, struct input_options *input);
void state_restore_time(const struct state *state, struct run *run); /* once the input is open */
void state_restore(struct state *state, struct run *run);            /* once the stages are bound */
void state_save(struct state *state, struct run *run);               /* after the last row */
void state_commit(struct state *state);                              /* once the output is closed */
void state_close(struct state *state);                               /* takes NULL too */
