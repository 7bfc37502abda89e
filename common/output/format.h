/* What an output format does. Each is one file, and one line in the list of formats.c. */
#pragma once

#include "output/writer.h"

/* What one worker keeps. */
struct writer_local {
	struct buf out;   /* to be written in its turn */
	struct buf lines; /* from writer_lines */
	struct buf cell;
	struct time_writer *times;
	struct batch *batch; /* of those lines */
};

struct writer {
	struct stage stage;
	struct output_options options;
	const struct schema *schema;
	LIST(size_t) shown; /* the columns that are not hidden */
	struct writer_local *locals;
	size_t threads;
	struct buf header;    /* under --exit-status, until there is a row */
	atomic_bool has_rows; /* some were pushed */
	bool has_written;     /* more than the header */
	void *own;            /* the format's: zeroed, of its own_size */
};

/* The functions append their text to `out`. */
struct output_format {
	const char *name;
	bool is_for_results; /* only tsagg has it */
	bool is_for_people;  /* who see messages, so that a failure needs no error line */
	bool needs_types;
	bool needs_all_rows; /* before it writes any */
	size_t own_size;

	void (*check)(const struct schema *schema); /* optional; may refuse it, before any row is read */
	void (*error_line)(const struct writer *writer, struct buf *out); /* optional; else it is that of TSV */
	void (*begin)(struct writer *writer, struct buf *out);

	/* Called on several threads at once; a format that holds rows awaits the worker's turn. No row is dropped.
	 * Every format but TSV gets whole rows split into cells. */
	void (*write)(struct writer *writer, struct batch *batch, struct buf *out);

	duration (*idle)(struct writer *writer, duration waited, struct buf *out); /* optional; see stage.h */
	void (*finish)(struct writer *writer, struct buf *out);                    /* optional; frees what `own` has */
};

extern const struct output_format tsv_output;

void writer_drain(struct writer *writer, struct buf *out); /* for finish: writes its whole lines, and empties it */

struct span writer_time_text(const struct writer *writer, const struct worker *worker, instant time);

/* Appends a value as TSV spells it, and nothing for NULL. */
static inline void writer_add_value(const struct writer *writer, const struct batch *batch, size_t column, size_t row,
                                    struct buf *out)
{
	if (batch->cells[column])
		buf_add_padded(out, batch->cells[column][row]);
	else if (batch->numbers[column])
		number_write(out, batch->numbers[column][row]);
	else if (batch->instants[column][row] != NO_TIME)
		buf_add_padded(out, writer_time_text(writer, batch->worker, batch->instants[column][row]));
}

/* The same, with the text of --empty for a NULL that is no key. */
static inline void writer_add_cell(const struct writer *writer, const struct batch *batch, size_t column, size_t row,
                                   struct buf *out)
{
	const size_t start = out->len;
	writer_add_value(writer, batch, column, row, out);
	if (UNLIKELY(out->len == start) && writer->options.empty &&
	    writer->schema->columns.at[column].role == COLUMN_VALUE)
		buf_add(out, span_of(writer->options.empty));
}

/* What writer_add_cell would append. Padded, and valid until the worker's next call. */
struct span writer_made_cell(const struct writer *writer, const struct batch *batch, size_t column, size_t row);

/* The same, with no copy where the batch has the cell. */
static inline struct span writer_cell(const struct writer *writer, const struct batch *batch, size_t column, size_t row)
{
	if (batch->cells[column] && batch->cells[column][row].len > 0)
		return batch->cells[column][row];
	return writer_made_cell(writer, batch, column, row);
}

static inline bool writer_has_number(const struct batch *batch, size_t column, size_t row)
{
	return !batch->cells[column] && batch->numbers[column] && batch->numbers[column][row].kind != NUMBER_NULL;
}

/* Ends a row that starts at `start` in `out`, and has a separator after each cell. */
static inline void writer_end_row(const struct writer *writer, struct buf *out, size_t start)
{
	/* A reader passes over a line of nothing but separators. */
	if (UNLIKELY(out->len - start == writer->shown.count) && !writer->options.omit_header) {
		out->len--;
		buf_add(out, SPAN("\\N\n"));
	}
	out->ptr[out->len - 1] = '\n';
}

/* The real text of a column's name, which lasts as long as the arena. */
struct span writer_name(const struct writer *writer, size_t column, struct arena *arena);

bool writer_is_numeric(const struct writer *writer, size_t column); /* or has had no value yet */
