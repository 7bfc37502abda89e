/* -o chart. Each line has its own scale, and a cell that several windows share shows the highest, to keep spikes. */
#include "base/fail.h"
#include "base/keymap.h"
#include "output/axis.h"
#include "output/display.h"
#include "output/screen.h"
#include "output/sheet.h"
#include "value/arithmetic.h"

#include <stdlib.h>

enum { GAP = 2, LEAST_CELLS = 8, LEVELS = 8 };

/* One key's values in one column. */
struct line {
	size_t first_row, column;
	struct number floor, ceiling; /* the lowest and highest that are finite */
	struct span low, high;        /* to print */
};

static struct chart {
	bool omit_header;
	struct time_form input;
	struct time_style labels;

	struct sheet sheet;
	size_t key_count, first_value;
	bool has_ends, has_resolution; /* in the column after the bucket */
	struct grid grid;              /* of no length if it is not known */

	struct axis axis;  /* a mark for each row */
	size_t *next_rows; /* of the same key, or the row count */
	LIST(struct line) lines;
	size_t *widths; /* of the keys, then of the column's name */
	size_t low_width, high_width;
	struct arena memory, scratch;
} chart;

static void begin(struct output *output, const struct heading *heading)
{
	(void)output;
	if (!heading->has_bucket)
		fail(EXIT_USAGE, "-o chart needs windows (-i INTERVAL makes them; -o table needs none)");
	sheet_begin(&chart.sheet, heading);
	chart.key_count = heading->key_count;
	chart.grid = heading->grid ? *heading->grid : chart.grid;
	const size_t after = chart.key_count + 1;
	const struct span bucket = heading->names[after - 1];
	const struct span next = after < heading->count ? heading->names[after] : EMPTY_SPAN;
	chart.has_ends = span_starts(next, bucket) && span_equal(span_after(next, bucket.len), SPAN("_end"));
	chart.has_resolution = span_equal(next, SPAN("resolution"));
	chart.first_value = after + (chart.has_ends || chart.has_resolution);
}

static void take(struct output *output, struct span lines)
{
	(void)output;
	while (lines.len > 0)
		sheet_take_row(&chart.sheet, &lines);
}

static instant read_time(struct span text)
{
	struct time_form unasked = chart.input;
	unasked.format = NULL;
	struct timestamp stamp;
	if (timestamp_parse(&chart.input, text, &stamp) && timestamp_parse(&unasked, text, &stamp))
		fail(EXIT_DATA, "-o chart cannot place the window \"%s\"", show(text).text);
	return stamp.time;
}

/* Windows that overlap are drawn up to the start of the next. */
static struct mark mark_of(const struct span *window_cells)
{
	struct window window = { read_time(window_cells[0]), NO_TIME };
	struct interval width;
	if (interval_is_set(chart.grid.length))
		window.end = chart.grid.hopping ? grid_next(&chart.grid, window).start
		                                : grid_pane(&chart.grid, window.start).end;
	else if (chart.has_ends)
		window.end = read_time(window_cells[1]);
	else if (chart.has_resolution && !interval_parse(window_cells[1], false, &width))
		window.end = interval_add(width, 1, window.start, chart.labels.zone);
	return (struct mark){ .window = window, .text = window_cells[0] };
}

static struct number value_at(size_t row, size_t column)
{
	struct number number;
	(void)number_parse(sheet_row(&chart.sheet, row)[column], LIMITS_OF_SUMS, &chart.memory, &number);
	return number;
}

/* Six digits, or all of a whole part of up to 15. */
static struct span short_text(struct number number)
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
	const struct span copy = arena_copy(&chart.memory, buf_span(&text));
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

static void add_line(size_t first_row, size_t column)
{
	struct line line = { .first_row = first_row, .column = column };
	struct number low = { 0 }, high = { 0 };
	for (size_t row = first_row; row < chart.sheet.row_count; row = chart.next_rows[row]) {
		const struct number value = value_at(row, column);
		if (value.kind != NUMBER_NULL)
			stretch(&low, &high, value);
		if (value.kind != NUMBER_NULL && value.kind != NUMBER_INFINITE)
			stretch(&line.floor, &line.ceiling, value);
	}
	line.low = short_text(low);
	line.high = short_text(high);
	LIST_ADD(chart.lines, line);
}

/* By column, so that the keys of one are side by side; then by key, in tsagg's order. */
static int compare_lines(const void *a, const void *b)
{
	const struct line *const x = a, *const y = b;
	int order = COMPARE(x->column, y->column);
	for (size_t i = 0; order == 0 && i < chart.key_count; i++)
		order = span_compare(sheet_row(&chart.sheet, x->first_row)[i],
		                     sheet_row(&chart.sheet, y->first_row)[i]);
	return order;
}

static void find_lines(void)
{
	const struct sheet *const sheet = &chart.sheet;
	struct keymap first_rows = { .value_size = sizeof(size_t) };
	chart.next_rows = NEW(size_t, sheet->row_count);
	for (size_t row = sheet->row_count; row-- > 0;) {
		const struct span *const cells = sheet_row(sheet, row);
		size_t *const first =
		        keymap_value_of(&first_rows, span_between(cells->ptr, cells[chart.key_count].ptr));
		chart.next_rows[row] = *first > row ? *first : sheet->row_count;
		*first = row;
	}
	for (size_t column = chart.first_value; column < sheet->column_count; column++)
		for (size_t key = 0; sheet_is_numeric(sheet, column) && key < first_rows.keys.count; key++)
			add_line(*(size_t *)keymap_value(&first_rows, key), column);
	keymap_free(&first_rows);
	if (chart.lines.count == 0)
		fail(EXIT_USAGE, "-o chart needs an aggregate that is a number, such as count (-o table shows any)");
	qsort(chart.lines.at, chart.lines.count, sizeof *chart.lines.at, compare_lines);
}

/* The cells before the blocks: the keys, then the column's name. The header's line is NULL. */
static struct span lead_cell(const struct line *line, size_t i)
{
	if (i == chart.key_count)
		return line ? chart.sheet.columns[line->column].name : EMPTY_SPAN;
	return line ? sheet_row(&chart.sheet, line->first_row)[i] : chart.sheet.columns[i].name;
}

static void measure(const struct line *line)
{
	for (size_t i = 0; i <= chart.key_count; i++)
		chart.widths[i] = MAX(chart.widths[i], screen_width(lead_cell(line, i)));
	chart.low_width = MAX(chart.low_width, line ? line->low.len : strlen("low"));
	chart.high_width = MAX(chart.high_width, line ? line->high.len : strlen("high"));
}

/* Cuts the widest names until the blocks have half of what the values leave. Returns where the blocks start. */
static size_t fit_lead(size_t room)
{
	enum { LEAST_NAME = 6 };
	for (size_t cap = room;; cap--) {
		size_t indent = 0;
		for (size_t i = 0; i <= chart.key_count; i++) {
			chart.widths[i] = MIN(chart.widths[i], MAX(cap, LEAST_NAME));
			indent += chart.widths[i] + GAP;
		}
		if (indent <= room / 2 || cap <= LEAST_NAME)
			return indent;
	}
}

/* In exact arithmetic, since a counter's values may differ only past the digits of a double. */
static const char *glyph(const struct line *line, struct number value)
{
	static const char *const blocks[LEVELS] = { "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█" };
	if (value.kind == NUMBER_NULL || value.kind == NUMBER_INFINITE)
		return value.kind == NUMBER_NULL ? " " : number_sign(value) > 0 ? "↑" : "↓";
	if (number_compare(line->floor, line->ceiling) == 0)
		return blocks[number_sign(value) == 0 ? 0 : LEVELS / 2 - 1];
	struct arena *const arena = &chart.scratch;
	const struct number share = number_divide(number_subtract(value, line->floor, arena),
	                                          number_subtract(line->ceiling, line->floor, arena), arena);
	int128 thousandths = 0;
	(void)number_to_fixed(share, 3, &thousandths);
	return blocks[MIN(thousandths * LEVELS / 1000, LEVELS - 1)];
}

static void draw_blocks(const struct line *line, struct buf *out)
{
	const size_t size = chart.axis.cells * sizeof(struct number);
	struct number *const highest = memset(arena_alloc(&chart.scratch, size), 0, size);
	for (size_t row = line->first_row; row < chart.sheet.row_count; row = chart.next_rows[row]) {
		const struct number value = value_at(row, line->column);
		for (size_t cell = chart.axis.marks[row].from; cell < chart.axis.marks[row].to; cell++)
			if (number_compare(value, highest[cell]) > 0)
				highest[cell] = value;
	}
	for (size_t cell = 0; cell < chart.axis.cells; cell++)
		screen_repeat(out, glyph(line, highest[cell]), 1);
	arena_reset(&chart.scratch);
}

static void draw_line(const struct line *line, struct buf *out)
{
	for (size_t i = 0; i <= chart.key_count; i++) {
		screen_add_cell(out, lead_cell(line, i), chart.widths[i], false);
		screen_repeat(out, " ", GAP);
	}
	if (line)
		draw_blocks(line, out);
	else
		screen_repeat(out, " ", chart.axis.cells);
	screen_add_cell(out, line ? line->low : SPAN("low"), GAP + chart.low_width, true);
	screen_add_cell(out, line ? line->high : SPAN("high"), GAP + chart.high_width, true);
	screen_end_line(out);
}

static void draw(struct buf *out)
{
	find_lines();
	chart.widths = NEW(size_t, chart.key_count + 1);
	measure(NULL);
	for (size_t i = 0; i < chart.lines.count; i++)
		measure(&chart.lines.at[i]);
	const size_t columns = screen_columns();
	const size_t room = columns - MIN(GAP + chart.low_width + GAP + chart.high_width, columns);
	const size_t indent = fit_lead(room);

	chart.axis = (struct axis){ .marks = NEW(struct mark, chart.sheet.row_count),
		                    .count = chart.sheet.row_count,
		                    .writer = chart.labels.format ? time_writer_new(chart.labels) : NULL };
	for (size_t row = 0; row < chart.sheet.row_count; row++)
		chart.axis.marks[row] = mark_of(sheet_row(&chart.sheet, row) + chart.key_count);
	axis_fit(&chart.axis, MAX(room, indent + LEAST_CELLS) - indent);

	if (!chart.omit_header)
		draw_line(NULL, out);
	for (size_t i = 0; i < chart.lines.count; i++) {
		if (i > 0 && chart.key_count > 0 && chart.lines.at[i].column != chart.lines.at[i - 1].column)
			screen_end_line(out);
		draw_line(&chart.lines.at[i], out);
	}
	if (!chart.omit_header)
		axis_draw(&chart.axis, indent, MAX(columns, indent + chart.axis.cells), out);
}

static void end(struct output *output)
{
	(void)output;
	struct buf out = { 0 };
	if (chart.sheet.row_count > 0)
		draw(&out);
	else
		note("no rows to draw");
	stdout_write(buf_span(&out));
	stdout_close();
	buf_free(&out);
	time_writer_free(chart.axis.writer);
	free(chart.axis.marks);
	free(chart.next_rows);
	free(chart.lines.at);
	free(chart.widths);
	arena_free(&chart.memory);
	arena_free(&chart.scratch);
	sheet_free(&chart.sheet);
}

struct output *output_chart(bool omit_header, struct time_form input, const struct zone *zone, const char *time_out)
{
	static struct output output = { .begin = begin, .write = take, .end = end };
	chart = (struct chart){ .omit_header = omit_header, .input = input, .labels = { zone, time_out, 0 } };
	return &output;
}
