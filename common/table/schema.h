/* The columns of a table: their names, types and roles. Columns are added while a query is bound, and
 * schema_freeze ends that, before the first batch. Threads may then share it. */
#pragma once

#include "base/keymap.h"
#include "table/typing.h"
#include "time/grid.h"
#include "time/writer.h"

#define NO_COLUMN SIZE_MAX

enum column_role {
	COLUMN_VALUE,
	COLUMN_KEY,
	COLUMN_WINDOW,     /* the start of the row's window */
	COLUMN_WINDOW_END, /* where no grid tells it */
	COLUMN_RESOLUTION, /* the width of the window, as an interval */
	COLUMN_HIDDEN,     /* for a later stage to read; no name finds it, and it is not written */
};

/* Which of a batch's vectors holds a column. */
enum storage { AS_CELLS, AS_NUMBERS, AS_TIMES };

#define QUOTES_HINT "; text needs quotes within the shell's, as in 'x == \"GET\"'"

struct column {
	struct span name;
	struct typing *typing; /* shared with the input column whose cells it passes on, if any */
	enum column_role role;
	enum storage storage;
	bool inexact;           /* it holds quotients, with more digits than are shown */
	atomic_bool is_awaited; /* a query named it, and no row has had it yet */
	bool may_lack_quotes;   /* a query compares with it, and may have meant the text */
	bool is_minimum;        /* so a chart keeps its dips, and not its spikes */
};

/* Empty when zeroed. Set `nulls` and `form` first, since each new column takes them. */
struct schema {
	LIST(struct column) columns;
	struct nulls nulls;
	enum decimal_mark decimal;       /* of numbers in the columns that are added from now on */
	struct time_form form;           /* of times in cells */
	struct time_style time_style;    /* for writing the columns that are held AS_TIMES */
	const struct grid *grid;         /* of the windows, or NULL if it is not known */
	bool open_ended;                 /* no row says what the columns are, so any that is asked for is there */
	bool takes_new_names;            /* rows name their cells, so a later one may have any that is asked for */
	atomic_bool has_late_members;    /* a row has had one that no column is for, and has kept it */
	const char *hint_for_missing;    /* ends the message about a column that is not there; may be NULL */
	struct saved_types *saved_types; /* under --state; else NULL */
	bool is_frozen;
	struct keymap first_named;
	struct keymap by_lower_case; /* only in a wide schema */
	struct arena memory;         /* for whatever lasts as long as the schema */
};

size_t schema_add(struct schema *schema, struct span name); /* a value, in cells, of a type yet to be found */
size_t schema_add_column(struct schema *schema, struct column column); /* its typing may be NULL, for a new one */
void schema_add_alias(struct schema *schema, size_t column, struct span name); /* padded; for schema_exact to find */
void schema_rename(struct schema *schema, size_t column, struct span name);
void schema_freeze(struct schema *schema);
void schema_free(struct schema *schema);

/* A typing that belongs to no column; it takes the schema's NULLs and time form. */
struct typing *schema_new_typing(struct schema *schema, struct span name);

size_t schema_exact(const struct schema *schema, struct span name);          /* the first of this name, or NO_COLUMN */
size_t schema_with_role(const struct schema *schema, enum column_role role); /* likewise */

/* By name, else by name in another letter case, else by position from 1. A name that fits two is a usage error. */
size_t schema_find(const struct schema *schema, struct span name);
size_t schema_require(struct schema *schema, struct span name); /* one that is not there is a usage error too */

/* The keys of each row, which are the first columns, joined by tabs. */
const struct span *schema_join_keys(const struct schema *schema, struct batch *batch);

/* Appends the names, escaped, for a message. */
void schema_list_names(const struct schema *schema, struct buf *list);
