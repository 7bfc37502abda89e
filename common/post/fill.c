#include "post/fill.h"

#include "agg/render.h"
#include "base/small_string.h"
#include "value/arithmetic.h"

#include <stdlib.h>

enum { FILLED_ROWS_MAX = 10000000 };
#define NO_ROW SIZE_MAX

struct row {
	instant window;
	struct span line; /* with its line end */
	size_t key;
	size_t next; /* of the same key */
};

/* What one column of one key has to go on. */
struct known {
	struct small_string text; /* the last that was not NULL */
	instant window;
	size_t ahead; /* for linear: no row before this one has a value still to come */
};

struct track {
	instant last_window; /* that had a row */
	bool started;
	size_t next_row, last_row;
	struct known columns[];
};

struct fill {
	const struct plan *plan;
	const struct grid *grid;
	bool live, remembers;
	void (*write)(void *context, struct span lines);
	void *context;
	LIST(const struct result *) shown;
	struct time_writer *writer;

	struct keymap tracks;
	LIST(struct row) rows;
	struct arena lines, scratch;
	struct window next; /* the first that is not written, in a live run with keys to fill */
	bool finished;
	struct buf out;
};

struct fill *fill_new(const struct plan *plan, struct time_style style, void (*write)(void *context, struct span lines),
                      void *context)
{
	struct fill *const fill = NEW(struct fill, 1);
	*fill = (struct fill){ .plan = plan,
		               .grid = plan->spec->grid,
		               .live = plan->input.settings->live,
		               .remembers = plan->spec->fill >= FILL_PREVIOUS,
		               .write = write,
		               .context = context,
		               .writer = time_writer_new(style) };
	for (const struct result *result = plan->results.at; result < plan->results.at + plan->results.count;
	     result++) {
		if (result->shown)
			LIST_ADD(fill->shown, result);
		fill->remembers |= result->function && result->function->gap == GAP_RUNNING;
	}
	fill->tracks.value_size = sizeof(struct track) + fill->shown.count * sizeof(struct known);
	return fill;
}

static struct track *track_of(struct fill *fill, struct span key, size_t *id)
{
	const size_t known = fill->tracks.keys.count;
	*id = keymap_add(&fill->tracks, key);
	struct track *const track = keymap_value(&fill->tracks, *id);
	if (*id == known)
		*track = (struct track){ .started = !fill->live, .next_row = NO_ROW };
	return track;
}

void fill_take(struct fill *fill, const struct group_list *groups, size_t from, struct span lines)
{
	lines = arena_copy(&fill->lines, lines);
	for (struct span line; lines.len > 0 && span_split(&lines, '\n', &line); from++) {
		const struct group *const group = group_at(groups, from);
		struct row row = { group_window(group), { line.ptr, line.len + 1 }, 0, NO_ROW };
		struct track *const track = track_of(fill, groups->keys.at[group->key], &row.key);
		if (track->next_row == NO_ROW)
			track->next_row = fill->rows.count;
		else
			fill->rows.at[track->last_row].next = fill->rows.count;
		track->last_row = fill->rows.count;
		LIST_ADD(fill->rows, row);
	}
}

/* The cells of a row's results, after those of its keys and its bucket. */
static struct span values_of(const struct fill *fill, const struct row *row)
{
	const struct span line = { row->line.ptr, row->line.len - 1 };
	return span_after(line, span_first_cells(line, fill->plan->keys.count + 1).len + 1);
}

static void write_real(struct fill *fill, struct track *track)
{
	const struct row *const row = &fill->rows.at[track->next_row];
	buf_add_padded(&fill->out, row->line);
	*track = (struct track){ row->window, true, row->next, track->last_row };
	struct span rest = fill->remembers ? values_of(fill, row) : (struct span){ 0 }, cell;
	for (struct known *known = track->columns; span_split(&rest, '\t', &cell); known++) {
		if (cell.len == 0)
			continue;
		small_string_set(&known->text, cell);
		known->window = row->window;
	}
}

static void write_interpolated(struct fill *fill, struct track *track, size_t column, instant window)
{
	struct known *const known = &track->columns[column];
	struct span cell = EMPTY_SPAN;
	for (known->ahead = MAX(known->ahead, track->next_row); known->ahead != NO_ROW;
	     known->ahead = fill->rows.at[known->ahead].next) {
		struct span rest = values_of(fill, &fill->rows.at[known->ahead]);
		for (size_t i = 0; i <= column; i++)
			span_split(&rest, '\t', &cell);
		if (cell.len > 0)
			break;
	}
	struct arena *const arena = &fill->scratch;
	const struct column *const result =
	        &fill->plan->result_table.columns.at[fill->shown.at[column] - fill->plan->results.at];
	struct number before, after;
	if (result->typing->type != TYPE_NUMBER ||
	    number_parse(small_string_text(&known->text), LIMITS_OF_SUMS, arena, &before) ||
	    number_parse(cell, LIMITS_OF_SUMS, arena, &after))
		return;
	const instant later = fill->rows.at[known->ahead].window;
	const struct number weighted =
	        number_add(number_multiply(before, number_wide(later - window, 9, arena), arena),
	                   number_multiply(after, number_wide(window - known->window, 9, arena), arena), arena);
	render_number(&fill->out, number_divide(weighted, number_wide(later - known->window, 9, arena), arena), true,
	              NO_PRECISION, arena);
	arena_reset(arena);
}

static void write_missing(struct fill *fill, struct track *track, size_t column, instant window)
{
	const enum fill_kind kind = fill->plan->spec->fill;
	const struct result *const result = fill->shown.at[column];
	const struct span previous = small_string_text(&track->columns[column].text);
	if (result->constant.ptr) {
		buf_add(&fill->out, result->constant);
		return;
	}
	switch (result->function ? result->function->gap : GAP_FILLED) {
	case GAP_ZERO:
		buf_add_byte(&fill->out, '0');
		break;
	case GAP_RUNNING:
		buf_add(&fill->out, previous.len > 0 ? previous : SPAN("0"));
		break;
	case GAP_SUM:
		buf_add(&fill->out, kind == FILL_ZERO ? SPAN("0") : EMPTY_SPAN);
		break;
	case GAP_FILLED:
		if (kind == FILL_LINEAR)
			write_interpolated(fill, track, column, window);
		else if (kind != FILL_NULL)
			buf_add(&fill->out, kind == FILL_ZERO ? SPAN("0") : previous);
		break;
	case GAP_NULL:
		break;
	}
}

static void write_gap(struct fill *fill, struct track *track, struct span key, struct span bucket, instant window)
{
	struct buf *const out = &fill->out;
	if (fill->plan->keys.count > 0) {
		buf_add_padded(out, key);
		buf_add_byte(out, '\t');
	}
	buf_add_padded(out, bucket);
	for (size_t column = 0; column < fill->shown.count; column++) {
		buf_add_byte(out, '\t');
		write_missing(fill, track, column, window);
	}
	buf_add_byte(out, '\n');
}

static bool is_filled_at(const struct fill *fill, const struct track *track, instant window)
{
	return track->started && (!fill->live || window - track->last_window < fill->plan->spec->stale_after);
}

static struct window window_starting_at(const struct grid *grid, instant start)
{
	struct window window = grid_first(grid, start);
	while (window.start < start)
		window = grid_next(grid, window);
	return window;
}

/* Returns how many lines it wrote. */
static size_t write_window(struct fill *fill, const struct sort_item *keys, instant window)
{
	enum { BYTES_WORTH_WRITING = 64 << 10 };
	const struct span bucket = time_writer_text(fill->writer, window);
	size_t lines = 0;
	for (size_t i = 0; i < fill->tracks.keys.count; i++) {
		const struct span *const key = keys[i].item;
		struct track *const track = keymap_value(&fill->tracks, (size_t)(key - fill->tracks.keys.at));
		const bool is_real = track->next_row != NO_ROW && fill->rows.at[track->next_row].window == window;
		if (is_real)
			write_real(fill, track);
		else if (is_filled_at(fill, track, window))
			write_gap(fill, track, *key, bucket, window);
		else
			continue;
		lines++;
		if (fill->out.len >= BYTES_WORTH_WRITING) {
			fill->write(fill->context, buf_span(&fill->out));
			fill->out.len = 0;
		}
	}
	return lines;
}

/* One stray time must not fill a disk. */
static void refuse_endless(const struct fill *fill, struct window window, instant until)
{
	const size_t keys = MAX(fill->tracks.keys.count, 1), most_windows = (FILLED_ROWS_MAX + fill->rows.count) / keys;
	for (size_t windows = 0; window.start < until; window = grid_next(fill->grid, window))
		if (++windows > most_windows)
			fail(EXIT_USAGE, "--fill would write over 10 million rows (if that is meant, give both --since "
			                 "and --until)");
}

/* A running total outlives its key's staleness in the results, so nothing is lost with the track. */
static bool keep_track(void *context, void *value)
{
	const struct fill *const fill = context;
	struct track *const track = value;
	const bool keep = !fill->finished && is_filled_at(fill, track, fill->next.start);
	for (size_t column = 0; !keep && column < fill->shown.count; column++)
		small_string_release(&track->columns[column].text);
	return keep;
}

bool fill_write_through(struct fill *fill, instant watermark)
{
	const struct run_settings *const settings = fill->plan->input.settings;
	const struct row *const rows = fill->rows.at;
	const size_t row_count = fill->rows.count;
	const bool has_since = settings->since != NO_TIME && !fill->live;
	const bool has_until = settings->until != END_OF_TIME && !fill->live;
	size_t id;
	if (fill->plan->keys.count == 0 && has_since && has_until && settings->since < settings->until)
		track_of(fill, EMPTY_SPAN, &id);
	if (fill->tracks.keys.count == 0)
		return false;
	struct window window = fill->next;
	if (has_since || window.start == window.end)
		window = has_since ? grid_first(fill->grid, settings->since)
		                   : window_starting_at(fill->grid, rows[0].window);
	instant until = settings->until;
	if (watermark == END_OF_TIME && !has_until)
		until = row_count > 0 ? rows[row_count - 1].window + 1 : NO_TIME;
	if (!fill->live && !(has_since && has_until))
		refuse_endless(fill, window, until);

	struct sort_item *const keys = NEW(struct sort_item, fill->tracks.keys.count);
	for (size_t i = 0; i < fill->tracks.keys.count; i++)
		keys[i].item = &fill->tracks.keys.at[i];
	sort_items(keys, fill->tracks.keys.count, span_order_word, NULL, 1);
	for (size_t next_row = 0; window.start < until && window.end <= watermark;) {
		const size_t lines = write_window(fill, keys, window.start);
		while (next_row < row_count && rows[next_row].window <= window.start)
			next_row++;
		if (lines == 0 && next_row == row_count)
			break;
		/* While every key is stale there is nothing to write. */
		window = lines > 0 ? grid_next(fill->grid, window)
		                   : window_starting_at(fill->grid, rows[next_row].window);
	}
	free(keys);
	fill->write(fill->context, buf_span(&fill->out));
	fill->out.len = fill->rows.count = 0;
	arena_reset(&fill->lines);
	fill->next = window;
	fill->finished = watermark == END_OF_TIME || window.start >= until;
	keymap_retain(&fill->tracks, keep_track, fill);
	if (fill->tracks.keys.count == 0)
		fill->next = (struct window){ 0 };
	return fill->tracks.keys.count > 0;
}

void fill_free(struct fill *fill)
{
	keymap_free(&fill->tracks);
	time_writer_free(fill->writer);
	arena_free(&fill->lines);
	arena_free(&fill->scratch);
	buf_free(&fill->out);
	free(fill->rows.at);
	free(fill->shown.at);
	free(fill);
}
