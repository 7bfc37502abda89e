/* Reads what the slots of a plan take from a batch, and adds it to the states of the rows' groups. */
#pragma once

#include "agg/plan.h"

/* One input for each slot, in the batch's scratch. Every bad row is known once this returns. A slot that sits this
 * batch out has no `slot` in its input. */
struct agg_input *agg_inputs_read(const struct plan *plan, struct evaluation at);

/* Makes a bad row of each number below zero. The numbers are those of the expression. Returns true if it
 * saw that all are above zero, which spares a search for zeros. */
bool reject_negatives(const struct expr *expr, const struct number *numbers, const char *problem, struct evaluation at);

/* `ignored` is the state of the dropped rows, which is left empty. Returns the most by which the states' heap_bytes
 * may have grown. */
size_t agg_inputs_add(const struct plan *plan, struct agg_input *inputs, const struct batch *batch, char *const *states,
                      char *ignored);
