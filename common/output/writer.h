/* The last stage, which turns batches into text. Workers format their rows at once, and write them in turn. */
#pragma once

#include "table/schema.h"
#include "table/stage.h"

/* Takes whole lines, which are padded. One thread calls it at a time. */
struct sink {
	void (*write)(void *target, struct span lines);
	void *target;
};

struct output_options {
	const struct output_format *format; /* NULL for TSV */
	bool omit_header;
	bool exit_status;    /* with no rows nothing is written, and stdout_status gives EXIT_NO_ROWS */
	bool is_live;        /* no row may be held back */
	bool is_partial;     /* no run has all the rows */
	const char *empty;   /* what stands for a NULL value, or NULL */
	struct spool *spool; /* for a format that needs all rows; it must outlast the writer */
	struct sink sink;    /* empty for standard output */
};

const struct output_format *output_format_named(struct span name); /* or NULL */
void output_format_list_names(struct buf *list);

/* Refuses a format that the tool cannot write, before any input is read. */
void output_check(const struct output_options *options, bool writes_results);
bool output_takes_whole_rows(const struct output_options *options); /* else it splits them into cells */
bool output_needs_types(const struct output_options *options);      /* so every column must have been voted on */

/* The schema must outlast it. In the formats that programs read, once standard output has its first byte, a failure,
 * TERM, INT or HUP ends it with an error line. Its finish returns only once all is written and closed. */
struct stage *writer_new(const struct output_options *options, const struct schema *schema, size_t threads);

/* For rows that are lines of TSV already, which TSV output takes without a copy. Append whole lines to the buffer,
 * then commit them. That may await the worker's turn. */
struct buf *writer_lines(struct stage *stage, const struct worker *worker);
void writer_commit_lines(struct stage *stage, struct worker *worker);

struct sink writer_sink(struct stage *writer); /* the same, for a thread that is alone */
