#include "output/axis.h"

#include "output/screen.h"

enum { LABEL_GAP = 3 };

/* With no grid to ask, the shortest step between starts is the width. Months and local days vary, so a window
 * reaches to the next start unless a whole one is missing. */
static void guess_ends(struct axis *axis)
{
	duration step = END_OF_TIME;
	for (size_t i = 1; i < axis->count; i++) {
		const duration between = axis->marks[i].window.start - axis->marks[i - 1].window.start;
		step = between > 0 ? MIN(step, between) : step;
	}
	step = step == END_OF_TIME ? SECOND : step;
	instant next = END_OF_TIME;
	for (size_t i = axis->count; i-- > 0;) {
		struct window *const window = &axis->marks[i].window;
		if (i + 1 < axis->count && axis->marks[i + 1].window.start > window->start)
			next = axis->marks[i + 1].window.start;
		if (window->end == NO_TIME)
			window->end = next - window->start < step + step / 2 ? next : window->start + step;
	}
}

static struct span label(const struct axis *axis, size_t mark)
{
	return axis->marks[mark].text;
}

/* Few windows of one width get the same whole number of cells each, and no more than their labels call for. */
static size_t choose_cells(const struct axis *axis, duration span, size_t room)
{
	enum { WIDE_ENOUGH = 4 };
	duration shortest = END_OF_TIME, longest = 0, sum = 0;
	for (size_t i = 0; i < axis->count; i++) {
		const duration length = axis->marks[i].window.end - axis->marks[i].window.start;
		shortest = MIN(shortest, length);
		longest = MAX(longest, length);
		sum += length;
	}
	const duration mean = MAX(sum / MAX(axis->count, 1), 1), places = MAX((span + mean / 2) / mean, 1);
	if (longest > shortest + shortest / 2 || places > room)
		return room;
	const size_t windows = (size_t)places, label_width = screen_width(label(axis, 0));
	const size_t wanted = windows == 1 ? label_width : 2 * label_width + LABEL_GAP;
	return windows * MIN(room / windows, MAX((wanted + windows - 1) / windows, WIDE_ENOUGH));
}

void axis_fit(struct axis *axis, size_t room)
{
	guess_ends(axis);
	const instant first = axis->marks->window.start;
	duration span = 1;
	for (size_t i = 0; i < axis->count; i++)
		span = MAX(span, axis->marks[i].window.end - first);
	axis->cells = choose_cells(axis, span, room);
	for (struct mark *mark = axis->marks; mark < axis->marks + axis->count; mark++) {
		const duration from = (mark->window.start - first) * axis->cells;
		const duration to = (mark->window.end - first) * axis->cells;
		mark->from = (size_t)((from + span / 2) / span);
		mark->to = (size_t)((to + span / 2) / span);
		if (mark->from == mark->to) {
			mark->from = MIN((size_t)((from + to) / 2 / span), axis->cells - 1);
			mark->to = mark->from + 1;
		}
	}
}

/* Goes on to column `start` of the line that has reached *at, or of a new line if that has passed it. */
static void add_label(struct buf *line, size_t *at, size_t start, struct span text, size_t columns)
{
	if (*at > 0 && start <= *at) {
		screen_end_line(line);
		*at = 0;
	}
	screen_repeat(line, " ", start - *at);
	*at = start + screen_add(line, text, columns - MIN(start, columns));
}

/* A label starts under its tick, but for the last, which ends under the ruler's end. Where those two would meet,
 * they move apart into the margins. */
void axis_draw(const struct axis *axis, size_t indent, size_t columns, struct buf *out)
{
	const size_t last = axis->count - 1, end = indent + axis->cells;
	const bool has_last = axis->marks[last].window.start > axis->marks->window.start;
	const size_t first_width = screen_width(label(axis, 0));
	const size_t last_width = has_last ? screen_width(label(axis, last)) : 0;
	const size_t both = first_width + (has_last ? LABEL_GAP + last_width : 0);
	const size_t first_start = MIN(indent, columns - MIN(both, columns));
	const size_t last_end = MIN(MAX(end, first_start + both), columns);
	const size_t last_start = last_end - MIN(last_width, last_end);

	struct buf labels = { 0 };
	size_t at = 0, drawn = 1;
	screen_repeat(out, " ", indent);
	screen_repeat(out, "└", 1);
	add_label(&labels, &at, first_start, label(axis, 0), columns);
	for (size_t i = 1; i < last; i++) {
		const size_t cell = axis->marks[i].from;
		if (indent + cell < at + LABEL_GAP || cell + 1 >= axis->cells ||
		    indent + cell + screen_width(label(axis, i)) + LABEL_GAP > last_start)
			continue;
		screen_repeat(out, "─", cell - drawn);
		screen_repeat(out, "┬", 1);
		drawn = cell + 1;
		add_label(&labels, &at, indent + cell, label(axis, i), columns);
	}
	if (drawn < axis->cells) {
		screen_repeat(out, "─", axis->cells - drawn - 1);
		screen_repeat(out, "┘", 1);
	}
	screen_end_line(out);
	if (has_last)
		add_label(&labels, &at, last_start, label(axis, last), columns);
	buf_add(out, buf_span(&labels));
	screen_end_line(out);
	buf_free(&labels);
}
