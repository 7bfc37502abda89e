/* Binds the calls of series functions within tscalc's expressions. */
#pragma once

#include "calc.h"

bool is_series_call(const struct syntax *syntax);
_Noreturn void refuse_unknown_function(struct span name);
size_t series_call_bind(struct calc *calc, const struct syntax *syntax); /* returns the column of its result */

/* Has pass 0 parse the numbers and times that the expression will need later. Only there can a cell that is none be
 * reported with its line, or be left out. Call it before the expression is bound. */
void series_parse_early(struct calc *calc, const struct syntax *syntax);
