/* The columns of a table: their names, their types, and which of them a call uses. */
#pragma once

#include "base/keymap.h"
#include "table/typing.h"

#define NO_COLUMN SIZE_MAX

struct column {
	struct span name;
	struct typing *typing;
	bool used;    /* its cells are wanted in each batch */
	bool inexact; /* it holds quotients, with more digits than are shown */

	/* Where -c picks columns by name: whether the input had this one, and what it had in another letter case. */
	atomic_bool is_seen;
	struct span other_case;
};

/* Empty when zeroed, but for `nulls` and `form`, which each new column takes. */
struct table {
	LIST(struct column) columns;
	struct nulls nulls;
	struct time_form form;
	const struct span *(*sample)(struct typing *typing, size_t *count); /* NULL if every type is declared */
	void *source;                                                       /* for `sample` */
	bool whole_rows;                                                    /* every cell is passed on */
	bool takes_any;  /* a column that comes to light too late would have been used */
	bool is_by_name; /* rows or #fields lines name the columns, so another input may have others */
	bool open_ended; /* no row says what the columns are, so any that is asked for is there */
	bool is_live;    /* no row may end the run */
	struct keymap first_named;
	struct arena memory; /* for whatever lasts as long as the table */
};

size_t table_add(struct table *table, struct span name);
void table_add_name(struct table *table, size_t column, struct span name); /* padded; for table_exact to find */
void table_free(struct table *table);

/* A typing that belongs to no column; it takes the table's NULLs and time form. */
struct typing *table_new_typing(struct table *table, struct span name);

/* The first column of just this name, or NO_COLUMN. Threads may call it at once. */
size_t table_exact(const struct table *table, struct span name);

/* By name, else by name in another letter case, else by position from 1. A name that fits two is a usage error. */
size_t table_find(const struct table *table, struct span name);
size_t table_require(struct table *table, struct span name); /* one that is not there is a usage error too */

/* Appends the names, escaped, for a message. */
void table_list_names(const struct table *table, struct buf *list);
