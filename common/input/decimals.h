/* Decimal commas and grouped thousands. The cells of number columns are respelled as they are parsed, so that every
 * later stage sees, and passes on, plain numbers. Other columns keep their cells, and their typing has the mark. */
#pragma once

#include "input/format.h"

struct decimal_clues {
	enum decimal_mark stated;   /* by --decimal; else the input has semicolons, and its first rows tell */
	const struct batch *sample; /* those rows, with all cells */
	bool is_resumed;            /* earlier runs read the rows before them */
	enum decimal_mark *shown;   /* by the rows of an earlier run; if by none, it is set to what these show */
};

/* Call it after the types that the user gives are declared, and before any vote. Returns NULL if no cell needs to be
 * looked at; else the result lasts as long as the schema. */
const struct decimals *decimals_resolve(struct schema *schema, struct decimal_clues clues);

/* For the rows that the parser has just appended, from `first` on. Unless it is sampling, bad rows are removed. */
void decimals_apply(const struct parser *parser, struct batch *batch, size_t first);
