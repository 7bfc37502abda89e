/* The type of a column, or of text that an expression makes, and reading its cells by that type.
 *
 * Unless the type is declared, the first rows vote on it. If they hold no value the type is *late*: the first value
 * decides, which a worker may do only in its turn. The functions named `await` may block until then. */
#pragma once

#include "base/cell_text.h"
#include "table/batch.h"
#include "time/reader.h"
#include "value/order.h"
#include "value/type.h"

struct typing {
	struct span name; /* for messages */
	const struct nulls *nulls;
	_Atomic enum type type;
	bool voted, late;
	struct vote vote;
	struct collation collation;
	size_t first_value_block; /* where a late type was settled */
	const char *first_value_line;

	struct time_form form;
	bool format_is_binding; /* else -F holds only if it reads the first value */
	atomic_bool form_known;
	bool refuses_zoneless; /* its times are set against the real clock, and their zone is in doubt */

	bool may_lack_escapes;       /* its cells come from a TSV file, which need not have been written with escapes */
	atomic_uint backslashes_met; /* see typing_check_escapes */
};

void typing_declare(struct typing *typing, enum type type);
void typing_declare_by_user(struct typing *typing, enum type type); /* with --type or -f; such text is only bytes */

/* Text whose type a store has fixed. Its order still depends on whether its values are mostly quantities. */
static inline bool typing_lacks_tally(const struct typing *typing)
{
	return typing->type == TYPE_TEXT && !typing->collation.as_bytes && typing->vote.values == 0;
}

/* Before the run. Returns TYPE_UNKNOWN if the type is late. A type that is declared stays. */
enum type typing_vote(struct typing *typing, const struct span *cells, size_t count);

/* The type as of these cells, after the vote. While it is TYPE_UNKNOWN, every cell so far spells NULL. */
enum type typing_await_type(struct typing *typing, const struct span *cells, const struct batch *batch);

/* A column that never had a value is a number. Call it when no thread is reading. */
enum type typing_final(struct typing *typing);

/* Rewrites as plain numbers the cells from `first` on that are numbers with this mark. A point among decimal commas
 * makes a bad row, as below. */
void typing_respell(const struct typing *typing, enum decimal_mark mark, struct span *cells, size_t first,
                    struct batch *batch, const bool *active);

/* Each reads a cell for every row into the batch's scratch. A cell that does not fit gives NULL, and makes a bad
 * row if `active` is NULL or true for the row. */
struct number *typing_numbers(const struct typing *typing, const struct span *cells, enum number_limits limits,
                              struct batch *batch, const bool *active);
struct span *typing_values(const struct typing *typing, const struct span *cells, enum type type,
                           struct batch *batch); /* trimmed, and empty for NULL */

/* Whether it is text that is mostly numbers with units. The words for NULL are then NULL in its order. */
static inline bool typing_is_of_quantities(const struct typing *typing)
{
	return typing->type == TYPE_TEXT && vote_is_for_quantities(&typing->vote);
}

/* Call it for a cell that is decoded. Once the column has shown both escapes and other backslashes, it warns that the
 * escapes may be none. */
void typing_check_escapes(struct typing *typing, struct span cell);

/* The place of a cell in the order of text. It has no spaces around it, and is empty for NULL. */
ALWAYS_INLINE struct order_key cell_order_key(struct span cell, struct collation collation, struct arena *arena)
{
	struct order_key key;
	order_key_set(&key, UNLIKELY(cell_may_differ(cell)) ? cell_decode(cell, arena) : cell, collation, arena);
	return key;
}

/* The same for each of what typing_values gave, in the batch's scratch. */
struct order_key *typing_order_keys(const struct typing *typing, const struct span *values, struct collation collation,
                                    struct batch *batch);

/* typing_values by the settled type. Before the first value of a late type, every word for NULL is NULL. */
const struct span *typing_await_values(struct typing *typing, const struct span *cells, struct batch *batch,
                                       enum type *type);

struct time_form typing_form(const struct typing *typing, const struct worker *worker); /* once a time has been read */

/* What one thread keeps for reading one column of times. Empty when zeroed; free the reader. */
struct time_cursor {
	struct time_reader *reader;
	instant year_anchor;           /* that the reader was made for */
	struct time_findings findings; /* of the latest call */
};

/* Reads a time for every row into the batch's scratch: NO_TIME for NULL, and for a cell that does not fit, which
 * makes a bad row as for typing_numbers. The first value of the input settles the form, so this may await its turn. */
instant *typing_times(struct typing *typing, struct time_cursor *cursor, const struct span *cells, struct batch *batch,
                      const bool *active);
