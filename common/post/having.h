/* --having: keeps the results for which every condition is true. */
#pragma once

#include "run/filter.h"

/* `results` says where the conditions are bound; its columns must have been voted on. NULL if there are none. */
struct stage *having_stages_bind(struct scope *results, const condition_list *conditions);
