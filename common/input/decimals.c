#include "input/decimals.h"

#include "input/layout.h"

#include <stdlib.h>

enum treatment { KEEP, RESPELL, REFUSE_AMBIGUOUS };

struct decimals {
	enum decimal_mark mark;
	bool is_stated;
	size_t column_count;
	enum treatment treatments[];
};

/* How the values of one column are written in the first rows. */
struct tally {
	size_t values, amounts;
	size_t numbers, of_style[STYLE_AMBIGUOUS + 1]; /* of the amounts, those with no unit */
	bool has_decimal_comma;
};

static struct tally tally_of(const struct typing *typing, const struct span *cells, size_t count)
{
	struct tally tally = { 0 };
	for (size_t row = 0; row < count; row++) {
		if (is_null(typing->nulls, cells[row], TYPE_UNKNOWN))
			continue;
		tally.values++;
		struct amount amount;
		const enum number_style style = number_style_of(span_trim(cells[row]), &amount);
		if (style == STYLE_NONE)
			continue;
		tally.amounts++;
		tally.has_decimal_comma |= style == STYLE_COMMA && amount.mark;
		tally.numbers += amount_is_bare(&amount);
		tally.of_style[style] += amount_is_bare(&amount);
	}
	return tally;
}

/* Whether so many of its values make it a number column. */
static bool is_enough(const struct typing *typing, const struct tally *tally, size_t numbers)
{
	return typing->voted ? typing->type == TYPE_NUMBER : 2 * numbers >= tally->values;
}

/* A point wins, since it is what is read without any sign. */
static enum decimal_mark mark_shown(const struct schema *schema, const struct tally *tallies)
{
	enum decimal_mark mark = DECIMAL_UNSTATED;
	for (size_t column = 0; column < schema->columns.count; column++) {
		const struct typing *const typing = schema->columns.at[column].typing;
		const struct tally *const tally = &tallies[column];
		if (tally->of_style[STYLE_POINT] > 0 && is_enough(typing, tally, tally->numbers))
			return DECIMAL_POINT;
		if (tally->has_decimal_comma && is_enough(typing, tally, tally->amounts))
			mark = DECIMAL_COMMA;
	}
	return mark;
}

static enum treatment treatment_of(const struct typing *typing, const struct tally *tally, enum decimal_mark mark,
                                   bool is_resumed)
{
	if (mark == DECIMAL_UNSTATED) {
		const bool may_be_grouped = tally->of_style[STYLE_INTEGER] > 0 || is_resumed;
		return may_be_grouped && is_enough(typing, tally, tally->numbers) ? REFUSE_AMBIGUOUS : KEEP;
	}
	const size_t unreadable = tally->of_style[mark == DECIMAL_COMMA ? STYLE_POINT : STYLE_COMMA];
	return is_enough(typing, tally, tally->numbers - unreadable) ? RESPELL : KEEP;
}

const struct decimals *decimals_resolve(struct schema *schema, struct decimal_clues clues)
{
	const size_t count = schema->columns.count;
	struct tally *const tallies = NEW(struct tally, count);
	for (size_t column = 0; column < count; column++)
		tallies[column] =
		        tally_of(schema->columns.at[column].typing, clues.sample->cells[column], clues.sample->count);
	const bool is_stated = clues.stated != DECIMAL_UNSTATED;
	enum decimal_mark mark = is_stated ? clues.stated : *clues.shown;
	if (mark == DECIMAL_UNSTATED)
		mark = *clues.shown = mark_shown(schema, tallies);
	struct decimals *decimals = NULL;
	if (is_stated || mark != DECIMAL_POINT) {
		decimals = arena_alloc(&schema->memory, sizeof *decimals + count * sizeof *decimals->treatments);
		*decimals = (struct decimals){ mark, is_stated, count };
		schema->decimal = mark;
		for (size_t column = 0; column < count; column++) {
			struct typing *const typing = schema->columns.at[column].typing;
			decimals->treatments[column] = treatment_of(typing, &tallies[column], mark, clues.is_resumed);
			typing->collation.decimal = decimals->treatments[column] == RESPELL ? DECIMAL_UNSTATED : mark;
		}
	}
	free(tallies);
	return decimals;
}

/* One with a comma is no plain number, and so is a bad row wherever it is computed with. */
static bool has_ambiguous_point(const struct typing *typing, struct span cell)
{
	enum { POINT_AND_GROUP = 4 };
	struct amount amount;
	cell = span_trim(cell);
	return cell.len > POINT_AND_GROUP && span_end(cell)[-POINT_AND_GROUP] == '.' &&
	       number_style_of(cell, &amount) == STYLE_AMBIGUOUS && amount_is_bare(&amount) &&
	       !is_null(typing->nulls, cell, TYPE_NUMBER);
}

static void refuse_ambiguous(const struct typing *typing, const struct span *cells, struct batch *batch, bool is_live)
{
	for (size_t row = 0; row < batch->count; row++)
		if (UNLIKELY(has_ambiguous_point(typing, cells[row])))
			batch_reject(
			        batch, row,
			        (struct bad_row){ .column = typing->name,
			                          .text = cells[row],
			                          .problem = "has a point that may be for decimals or for thousands",
			                          .hint = "--decimal . says the first, and --decimal , the second",
			                          .severity = is_live ? BAD_ROW : BAD_USAGE });
}

void decimals_apply(const struct parser *parser, struct batch *batch, size_t first)
{
	const struct decimals *const decimals = parser->columns->decimals;
	if (!decimals->is_stated && (!parser->layout || parser->layout->dialect.separator != ';'))
		return;
	const bool *const active = parser->sampling ? batch_no_rows(batch) : NULL;
	for (size_t column = 0; column < MIN(batch->column_count, decimals->column_count); column++) {
		const struct typing *const typing = parser->schema->columns.at[column].typing;
		struct span *const cells = batch->cells[column];
		if (cells && decimals->treatments[column] == RESPELL)
			typing_respell(typing, decimals->mark, cells, first, batch, active);
		else if (cells && decimals->treatments[column] == REFUSE_AMBIGUOUS && !parser->sampling)
			refuse_ambiguous(typing, cells, batch, parser->settings->is_live);
	}
	batch_remove_dropped(batch);
}
