/* -o chart. Each line has its own scale. A cell that several windows share shows the highest, to keep spikes, or
 * for a minimum the lowest. */
#include "base/fail.h"
#include "base/keymap.h"
#include "output/axis.h"
#include "output/format.h"
#include "output/screen.h"
#include "table/datum.h"
#include "value/arithmetic.h"

#include <stdlib.h>

enum { GAP = 2, LEAST_CELLS = 8, LEVELS = 8 };

/* One key's values in one column. */
struct line {
	size_t first_row, column;     /* the column is an index in chart.drawn */
	struct number floor, ceiling; /* the lowest and highest that are finite */
	struct span low, high;        /* to print */
};

/* Empty when zeroed. */
struct chart {
	const struct schema *schema;
	bool omit_header;
	size_t key_count; /* the first columns */
	size_t window_column, end_column, resolution_column;
	LIST(size_t) drawn; /* the columns of numbers */

	/* Row by row. */
	LIST(struct mark) marks;
	LIST(struct span) keys;
	LIST(struct number) values;

	struct axis axis;
	size_t *next_rows; /* of the same key, or the row count */
	LIST(struct line) lines;
	size_t *widths; /* of the keys, then of the column's name */
	size_t low_width, high_width;
	struct arena memory, scratch;
};

static void check(const struct schema *schema)
{
	if (schema_with_role(schema, COLUMN_WINDOW) == NO_COLUMN)
		fail(EXIT_USAGE, "-o chart needs windows (-i INTERVAL makes them; -o table needs none)");
}

static void begin(struct writer *writer, struct buf *out)
{
	(void)out;
	struct chart *const chart = writer->own;
	const struct schema *const schema = writer->schema;
	*chart = (struct chart){ .schema = schema,
		                 .omit_header = writer->options.omit_header,
		                 .window_column = schema_with_role(schema, COLUMN_WINDOW),
		                 .end_column = schema_with_role(schema, COLUMN_WINDOW_END),
		                 .resolution_column = schema_with_role(schema, COLUMN_RESOLUTION) };
	chart->key_count = chart->window_column;
	for (size_t column = 0; column < schema->columns.count; column++)
		if (schema->columns.at[column].role == COLUMN_VALUE && writer_is_numeric(writer, column))
			LIST_ADD(chart->drawn, column);
}

/* NO_TIME if nothing tells. Windows that overlap are drawn up to the start of the next. */
static instant window_end(const struct chart *chart, const struct batch *batch, size_t row)
{
	const struct grid *const grid = chart->schema->grid;
	const instant start = batch->instants[chart->window_column][row];
	if (grid && grid->hopping)
		return grid_next(grid, (struct window){ start, NO_TIME }).start;
	if (grid)
		return grid_pane(grid, start).end;
	if (chart->end_column != NO_COLUMN)
		return batch->instants[chart->end_column][row];
	struct interval width;
	if (chart->resolution_column == NO_COLUMN ||
	    interval_parse(batch->cells[chart->resolution_column][row], false, &width))
		return NO_TIME;
	return interval_add(width, 1, start, chart->schema->time_style.zone);
}

static void hold_rows(struct writer *writer, struct batch *batch, struct buf *out)
{
	(void)out;
	struct chart *const chart = writer->own;
	worker_await_turn(batch->worker);
	for (size_t row = 0; row < batch->count; row++) {
		const struct window window = { batch->instants[chart->window_column][row],
			                       window_end(chart, batch, row) };
		const struct span label =
		        arena_copy(&chart->memory, writer_cell(writer, batch, chart->window_column, row));
		LIST_ADD(chart->marks, (struct mark){ .window = window, .text = label });
		for (size_t key = 0; key < chart->key_count; key++)
			LIST_ADD(chart->keys, arena_copy(&chart->memory, batch->cells[key][row]));
		for (size_t i = 0; i < chart->drawn.count; i++) {
			const enum storage storage = chart->schema->columns.at[chart->drawn.at[i]].storage;
			const union datum value = datum_get(batch, chart->drawn.at[i], row, storage);
			LIST_ADD(chart->values,
			         number_copy(datum_number(value, storage, &batch->scratch), &chart->memory));
		}
	}
}

static struct number value_at(const struct chart *chart, size_t row, size_t column)
{
	return chart->values.at[row * chart->drawn.count + column];
}

static struct span key_at(const struct chart *chart, size_t row, size_t key)
{
	return chart->keys.at[row * chart->key_count + key];
}

/* Six digits, or all of a whole part of up to 15. */
static struct span short_text(struct chart *chart, struct number number)
{
	enum { USUAL_DIGITS = 6 };
	struct buf text = { 0 };
	number_write(&text, number);
	if (text.len > USUAL_DIGITS) {
		const size_t whole = strcspn(buf_string(&text), ".") - (number_sign(number) < 0);
		const long double value = strtold(buf_string(&text), NULL);
		text.len = 0;
		buf_printf(&text, "%.*Lg", whole > USUAL_DIGITS && whole <= SHOWN_DIGITS ? (int)whole : USUAL_DIGITS,
		           value);
	}
	const struct span copy = arena_copy(&chart->memory, buf_span(&text));
	buf_free(&text);
	return copy;
}

static void stretch(struct number *low, struct number *high, struct number value)
{
	if (low->kind == NUMBER_NULL || number_compare(value, *low) < 0)
		*low = value;
	if (number_compare(value, *high) > 0)
		*high = value;
}

static void add_line(struct chart *chart, size_t first_row, size_t column)
{
	struct line line = { .first_row = first_row, .column = column };
	struct number low = { 0 }, high = { 0 };
	for (size_t row = first_row; row < chart->marks.count; row = chart->next_rows[row]) {
		const struct number value = value_at(chart, row, column);
		if (value.kind != NUMBER_NULL)
			stretch(&low, &high, value);
		if (value.kind != NUMBER_NULL && value.kind != NUMBER_INFINITE)
			stretch(&line.floor, &line.ceiling, value);
	}
	line.low = short_text(chart, low);
	line.high = short_text(chart, high);
	LIST_ADD(chart->lines, line);
}

/* Sets next_rows, and returns the first row of each key. */
static struct keymap link_rows(struct chart *chart)
{
	struct keymap first_rows = { .value_size = sizeof(size_t) };
	struct buf joined = { 0 };
	chart->next_rows = NEW(size_t, chart->marks.count);
	for (size_t row = chart->marks.count; row-- > 0;) {
		joined.len = 0;
		for (size_t key = 0; key < chart->key_count; key++) {
			buf_add(&joined, key_at(chart, row, key));
			buf_add_byte(&joined, '\t');
		}
		size_t *const first = keymap_value_of(&first_rows, buf_span(&joined));
		chart->next_rows[row] = *first > row ? *first : chart->marks.count;
		*first = row;
	}
	buf_free(&joined);
	return first_rows;
}

/* By column, so that the keys of one are side by side; then by key, in tsagg's order. */
static void find_lines(struct chart *chart)
{
	if (chart->drawn.count == 0)
		fail(EXIT_USAGE, "-o chart needs an aggregate that is a number, such as count (-o table shows any)");
	struct keymap first_rows = link_rows(chart);
	struct sort_item *const keys = keymap_sorted(&first_rows);
	for (size_t column = 0; column < chart->drawn.count; column++)
		for (size_t i = 0; i < first_rows.keys.count; i++)
			add_line(chart, *(size_t *)keymap_value(&first_rows, keymap_id_of(&first_rows, keys[i])),
			         column);
	free(keys);
	keymap_free(&first_rows);
}

/* The cells before the blocks: the keys, then the column's name. The header's line is NULL. */
static struct span lead_cell(const struct chart *chart, const struct line *line, size_t i)
{
	if (i == chart->key_count)
		return line ? chart->schema->columns.at[chart->drawn.at[line->column]].name : EMPTY_SPAN;
	return line ? key_at(chart, line->first_row, i) : chart->schema->columns.at[i].name;
}

static void measure(struct chart *chart, const struct line *line)
{
	for (size_t i = 0; i <= chart->key_count; i++)
		chart->widths[i] = MAX(chart->widths[i], screen_width(lead_cell(chart, line, i)));
	chart->low_width = MAX(chart->low_width, line ? line->low.len : strlen("low"));
	chart->high_width = MAX(chart->high_width, line ? line->high.len : strlen("high"));
}

/* Cuts the widest names until the blocks have half of what the values leave. Returns where the blocks start. */
static size_t fit_lead(struct chart *chart, size_t room)
{
	enum { LEAST_NAME = 6 };
	for (size_t cap = room;; cap--) {
		size_t indent = 0;
		for (size_t i = 0; i <= chart->key_count; i++) {
			chart->widths[i] = MIN(chart->widths[i], MAX(cap, LEAST_NAME));
			indent += chart->widths[i] + GAP;
		}
		if (indent <= room / 2 || cap <= LEAST_NAME)
			return indent;
	}
}

/* In exact arithmetic, since a counter's values may differ only past the digits of a double. */
static const char *glyph(struct chart *chart, const struct line *line, struct number value)
{
	static const char *const blocks[LEVELS] = { "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█" };
	if (value.kind == NUMBER_NULL)
		return " ";
	if (value.kind == NUMBER_INFINITE)
		return number_sign(value) > 0 ? "↑" : "↓";
	if (number_compare(line->floor, line->ceiling) == 0)
		return blocks[number_sign(value) == 0 ? 0 : LEVELS / 2 - 1];
	struct arena *const arena = &chart->scratch;
	const struct number share = number_divide(number_subtract(value, line->floor, arena),
	                                          number_subtract(line->ceiling, line->floor, arena), arena);
	int128 thousandths = 0;
	(void)number_to_fixed(share, 3, &thousandths);
	return blocks[MIN(thousandths * LEVELS / 1000, LEVELS - 1)];
}

static void draw_blocks(struct chart *chart, const struct line *line, struct buf *out)
{
	const size_t size = chart->axis.cells * sizeof(struct number);
	const int direction = chart->schema->columns.at[chart->drawn.at[line->column]].is_minimum ? -1 : 1;
	struct number *const shown = memset(arena_alloc(&chart->scratch, size), 0, size);
	for (size_t row = line->first_row; row < chart->marks.count; row = chart->next_rows[row]) {
		const struct number value = value_at(chart, row, line->column);
		if (value.kind == NUMBER_NULL)
			continue;
		for (size_t cell = chart->axis.marks[row].from; cell < chart->axis.marks[row].to; cell++)
			if (shown[cell].kind == NUMBER_NULL || number_compare(value, shown[cell]) * direction > 0)
				shown[cell] = value;
	}
	for (size_t cell = 0; cell < chart->axis.cells; cell++)
		screen_repeat(out, glyph(chart, line, shown[cell]), 1);
	arena_reset(&chart->scratch);
}

static void draw_line(struct chart *chart, const struct line *line, struct buf *out)
{
	for (size_t i = 0; i <= chart->key_count; i++) {
		screen_add_cell(out, lead_cell(chart, line, i), chart->widths[i], false);
		screen_repeat(out, " ", GAP);
	}
	if (line)
		draw_blocks(chart, line, out);
	else
		screen_repeat(out, " ", chart->axis.cells);
	screen_add_cell(out, line ? line->low : SPAN("low"), GAP + chart->low_width, true);
	screen_add_cell(out, line ? line->high : SPAN("high"), GAP + chart->high_width, true);
	screen_end_line(out);
}

static void draw(struct chart *chart, struct buf *out)
{
	find_lines(chart);
	chart->widths = NEW(size_t, chart->key_count + 1);
	measure(chart, NULL);
	for (size_t i = 0; i < chart->lines.count; i++)
		measure(chart, &chart->lines.at[i]);
	const size_t columns = screen_columns();
	const size_t room = columns - MIN(GAP + chart->low_width + GAP + chart->high_width, columns);
	const size_t indent = fit_lead(chart, room);

	chart->axis = (struct axis){ .marks = chart->marks.at, .count = chart->marks.count };
	axis_fit(&chart->axis, MAX(room, indent + LEAST_CELLS) - indent);

	if (!chart->omit_header)
		draw_line(chart, NULL, out);
	for (size_t i = 0; i < chart->lines.count; i++) {
		if (i > 0 && chart->key_count > 0 && chart->lines.at[i].column != chart->lines.at[i - 1].column)
			screen_end_line(out);
		draw_line(chart, &chart->lines.at[i], out);
	}
	if (!chart->omit_header)
		axis_draw(&chart->axis, indent, MAX(columns, indent + chart->axis.cells), out);
}

static void finish(struct writer *writer, struct buf *out)
{
	struct chart *const chart = writer->own;
	if (chart->marks.count > 0)
		draw(chart, out);
	else if (!writer->options.exit_status)
		note("no rows to draw");
	free(chart->drawn.at);
	free(chart->marks.at);
	free(chart->keys.at);
	free(chart->values.at);
	free(chart->next_rows);
	free(chart->lines.at);
	free(chart->widths);
	arena_free(&chart->memory);
	arena_free(&chart->scratch);
}

const struct output_format chart_output = { .name = "chart",
	                                    .is_for_people = true,
	                                    .is_for_results = true,
	                                    .needs_all_rows = true,
	                                    .own_size = sizeof(struct chart),
	                                    .check = check,
	                                    .begin = begin,
	                                    .write = hold_rows,
	                                    .finish = finish };
