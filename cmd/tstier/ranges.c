#include "ranges.h"

#include "time/writer.h"

/* The index of the first range that ends after `time`. */
static size_t first_ending_after(const range_set *set, instant time)
{
	size_t low = 0, high = set->count;
	while (low < high) {
		const size_t middle = low + (high - low) / 2;
		if (set->at[middle].end > time)
			high = middle;
		else
			low = middle + 1;
	}
	return low;
}

/* Puts the parts that are not empty in the place of the ranges from `first` up to `end`. */
static void replace(range_set *set, size_t first, size_t end, struct window before, struct window after)
{
	const size_t added = (size_t)!window_is_empty(before) + !window_is_empty(after);
	LIST_RESERVE(*set, 2);
	memmove(set->at + first + added, set->at + end, (set->count - end) * sizeof *set->at);
	set->count = set->count + added - (end - first);
	if (!window_is_empty(before))
		set->at[first++] = before;
	if (!window_is_empty(after))
		set->at[first] = after;
}

void ranges_add(range_set *set, struct window range)
{
	const size_t first = first_ending_after(set, range.start - 1);
	size_t end = first;
	for (; end < set->count && set->at[end].start <= range.end; end++)
		range = window_hull(range, set->at[end]);
	if (end == first + 1)
		set->at[first] = range;
	else
		replace(set, first, end, range, (struct window){ 0 });
}

void ranges_remove(range_set *set, struct window range)
{
	const size_t first = first_ending_after(set, range.start);
	size_t end = first;
	while (end < set->count && set->at[end].start < range.end)
		end++;
	if (end > first)
		replace(set, first, end, (struct window){ set->at[first].start, range.start },
		        (struct window){ range.end, set->at[end - 1].end });
}

void ranges_subtract(range_set *set, const range_set *other)
{
	for (size_t i = 0; i < other->count; i++)
		ranges_remove(set, other->at[i]);
}

struct window ranges_first_in(const range_set *set, struct window range)
{
	const size_t first = first_ending_after(set, range.start);
	return first < set->count ? window_overlap(set->at[first], range) : (struct window){ 0 };
}

bool ranges_overlap(const range_set *set, struct window range)
{
	return !window_is_empty(ranges_first_in(set, range));
}

struct window window_around(instant time, duration step)
{
	const duration past = time % step;
	const instant start = time - past - (past < 0 ? step : 0);
	return (struct window){ start, start + step };
}

struct window window_widened(struct window range, duration step)
{
	return window_hull(window_around(range.start, step), window_around(range.end - 1, step));
}

struct time_text time_text(instant time)
{
	static struct time_writer *writer;
	if (!writer)
		writer = time_writer_new((struct time_style){ .zone = zone_utc() });
	const struct span written = time_writer_text(writer, time);
	struct time_text kept = { "" };
	memcpy(kept.text, written.ptr, MIN(written.len, sizeof kept.text - 1));
	return kept;
}

void buf_add_range(struct buf *line, struct window range)
{
	if (window_is_empty(range))
		buf_add(line, SPAN("\t\t"));
	else
		buf_printf(line, "\t%s\t%s", time_text(range.start).text, time_text(range.end).text);
}
