/* -o prom: Prometheus's text format. The lines of a metric must be together, so all wait in the spool. */
#include "base/cell_text.h"
#include "base/fail.h"
#include "base/spool.h"
#include "output/format.h"
#include "table/datum.h"
#include "time/calendar.h"
#include "value/arithmetic.h"

#include <stdlib.h>

/* A column as a label or a metric. */
struct named {
	size_t column;
	struct span name;
};

typedef LIST(struct named) named_list;

struct metric_lines {
	LIST(struct page) pages;
	struct buf last; /* after those */
};

struct exposition {
	named_list labels, metrics;
	size_t window_column;
	struct metric_lines *lines; /* of each metric */
	struct arena memory;
};

/* Letters, digits and _. A digit may not come first, and names that start with __ are reserved. */
static struct span valid_name(struct span name, struct arena *arena)
{
	char *const start = (char *)arena_alloc(arena, name.len + 1) + 1;
	for (size_t i = 0; i < name.len; i++)
		start[i] = is_letter_or_digit(name.ptr[i]) ? name.ptr[i] : '_';
	struct span valid = { start, name.len };
	while (span_starts(valid, SPAN("__")))
		valid = span_after(valid, 1);
	if (valid.len > 0 && !is_digit(valid.ptr[0]))
		return valid;
	start[-1] = '_';
	return (struct span){ start - 1, name.len + 1 };
}

static void name_columns(const struct writer *writer, named_list *list, const char *kind, struct arena *arena)
{
	struct keymap names = { 0 };
	for (size_t i = 0; i < list->count; i++) {
		struct named *const named = &list->at[i];
		named->name = valid_name(writer_name(writer, named->column, arena), arena);
		const size_t first = keymap_add(&names, named->name);
		if (first < i)
			fail(EXIT_USAGE, "\"%s\" and \"%s\" would both be the %s %s (NAME= renames one)",
			     show(writer->schema->columns.at[list->at[first].column].name).text,
			     show(writer->schema->columns.at[named->column].name).text, kind, show(named->name).text);
	}
	keymap_free(&names);
}

static void check(const struct schema *schema)
{
	if (schema->grid && grid_decimals(schema->grid) > 3)
		fail(EXIT_USAGE, "-o prom has timestamps of whole milliseconds, and these windows start between them");
}

static void begin(struct writer *writer, struct buf *out)
{
	(void)out;
	struct exposition *const own = writer->own;
	own->window_column = schema_with_role(writer->schema, COLUMN_WINDOW);
	for (size_t i = 0; i < writer->shown.count; i++) {
		const size_t index = writer->shown.at[i];
		const struct column *const column = &writer->schema->columns.at[index];
		if (column->role == COLUMN_KEY || column->role == COLUMN_RESOLUTION)
			LIST_ADD(own->labels, (struct named){ .column = index });
		else if (column->role == COLUMN_VALUE && writer_is_numeric(writer, index))
			LIST_ADD(own->metrics, (struct named){ .column = index });
		else if (column->role == COLUMN_VALUE)
			note("-o prom leaves out %s, which is not a number", show(column->name).text);
	}
	if (own->metrics.count == 0 && !writer->schema->open_ended)
		fail(EXIT_USAGE, "-o prom needs a result that is a number");
	name_columns(writer, &own->labels, "label", &own->memory);
	name_columns(writer, &own->metrics, "metric", &own->memory);
	own->lines = NEW(struct metric_lines, own->metrics.count);
}

/* The text must be UTF-8. Another byte is written as the text \xNN, so that different keys stay different series. */
static void add_label_value(struct buf *out, struct span text)
{
	while (text.len > 0) {
		const char byte = text.ptr[0];
		uint32_t code;
		const size_t len = (unsigned char)byte < 0x80 ? 1 : utf8_decode(text, &code);
		if (byte == '\\' || byte == '"' || byte == '\n')
			buf_add(out, (struct span){ (char[]){ '\\', byte == '\n' ? 'n' : byte }, 2 });
		else if (len == 0 || byte == '\r' || byte == '\0')
			buf_printf(out, "\\\\x%02x", (unsigned char)byte);
		else
			buf_add_padded(out, (struct span){ text.ptr, len });
		text = span_after(text, MAX(len, 1));
	}
}

/* What comes between the name and the value. */
static struct span labels_of(const struct writer *writer, struct batch *batch, size_t row, struct buf *text)
{
	const struct exposition *const own = writer->own;
	text->len = 0;
	for (size_t i = 0; i < own->labels.count; i++) {
		buf_add_byte(text, i == 0 ? '{' : ',');
		buf_add_padded(text, own->labels.at[i].name);
		buf_add(text, SPAN("=\""));
		add_label_value(text, cell_decode(batch->cells[own->labels.at[i].column][row], &batch->scratch));
		buf_add_byte(text, '"');
	}
	buf_add(text, own->labels.count > 0 ? SPAN("} ") : SPAN(" "));
	return arena_copy_padded(&batch->scratch, buf_span(text));
}

/* What follows the value. */
static struct span timestamp_of(const struct exposition *own, struct batch *batch, size_t row)
{
	char *const start = arena_alloc(&batch->scratch, sizeof " -9223372036854775808\n"), *end = start;
	const instant time = own->window_column == NO_COLUMN ? NO_TIME : batch->instants[own->window_column][row];
	if (time != NO_TIME) {
		*end++ = ' ';
		end = put_integer(end, (int64_t)floor_divide_wide(time, SECOND / 1000), 0, ' ');
	}
	*end++ = '\n';
	return span_between(start, end);
}

/* Prometheus refuses a number that no double can hold. */
static void add_sample(struct buf *out, struct number value)
{
	const int64_t largest = INT64_C(17976931348623157);
	const bool may_be_huge = value.kind != NUMBER_SMALL || value.scale < 0;
	if (may_be_huge && number_compare(value, number_small(largest, -292)) > 0)
		buf_add(out, SPAN("+Inf"));
	else if (may_be_huge && number_compare(value, number_small(-largest, -292)) < 0)
		buf_add(out, SPAN("-Inf"));
	else
		number_write(out, value);
}

static void put_page(struct spool *spool, struct metric_lines *lines)
{
	LIST_ADD(lines->pages, spool_put(spool, buf_span(&lines->last)));
	lines->last.len = 0;
}

static void hold_rows(struct writer *writer, struct batch *batch, struct buf *out)
{
	(void)out;
	const struct exposition *const own = writer->own;
	struct buf *const text = &writer->locals[batch->worker->index].cell;
	struct span *const labels = BATCH_VECTOR(batch, struct span), *const ends = BATCH_VECTOR(batch, struct span);
	for (size_t row = 0; row < batch->count; row++) {
		labels[row] = labels_of(writer, batch, row, text);
		ends[row] = timestamp_of(own, batch, row);
	}
	worker_await_turn(batch->worker);
	for (size_t i = 0; i < own->metrics.count; i++) {
		const struct named metric = own->metrics.at[i];
		struct buf *const lines = &own->lines[i].last;
		const enum storage storage = writer->schema->columns.at[metric.column].storage;
		for (size_t row = 0; row < batch->count; row++) {
			const struct number value =
			        datum_number(datum_get(batch, metric.column, row, storage), storage, &batch->scratch);
			if (value.kind == NUMBER_NULL)
				continue;
			buf_add_padded(lines, metric.name);
			buf_add_padded(lines, labels[row]);
			add_sample(lines, value);
			buf_add_padded(lines, ends[row]);
			if (UNLIKELY(lines->len > PAGE_NEARLY_FULL))
				put_page(writer->options.spool, &own->lines[i]);
		}
	}
}

/* A result may be a level or a running total, so it is untyped. That also leaves every name and label free. */
static void add_description(struct buf *out, struct span name)
{
	const int len = (int)name.len;
	buf_printf(out, "# HELP %.*s Computed by %s.\n# TYPE %.*s untyped\n", len, name.ptr, tool_name, len, name.ptr);
}

static void write_metric(struct writer *writer, struct span name, struct metric_lines *lines, struct buf *out)
{
	const bool has_lines = lines->pages.count > 0 || lines->last.len > 0;
	if (has_lines && !writer->options.omit_header)
		add_description(out, name);
	for (size_t i = 0; i < lines->pages.count; i++) {
		writer_drain(writer, out);
		spool_take(writer->options.spool, lines->pages.at[i], out);
	}
	buf_add(out, buf_span(&lines->last));
}

static void finish(struct writer *writer, struct buf *out)
{
	struct exposition *const own = writer->own;
	for (size_t i = 0; i < own->metrics.count; i++) {
		write_metric(writer, own->metrics.at[i].name, &own->lines[i], out);
		free(own->lines[i].pages.at);
		buf_free(&own->lines[i].last);
	}
	free(own->lines);
	free(own->labels.at);
	free(own->metrics.at);
	arena_free(&own->memory);
}

/* With a # it would pass for a comment. */
static void error_line(const struct writer *writer, struct buf *out)
{
	(void)writer;
	buf_printf(out, "ts-error: %s failed\n", tool_name);
}

const struct output_format prom_output = { .name = "prom",
	                                   .is_for_results = true,
	                                   .needs_types = true,
	                                   .needs_all_rows = true,
	                                   .own_size = sizeof(struct exposition),
	                                   .check = check,
	                                   .error_line = error_line,
	                                   .begin = begin,
	                                   .write = hold_rows,
	                                   .finish = finish };
