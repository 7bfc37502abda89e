#include "input/bisect.h"

#include "input/input_file.h"
#include "input/layout.h"

enum { PROBE_BYTES = 8 << 10, PROBE_BYTES_MAX = 8 << 20 };

struct bisection {
	const struct time_search *search;
	struct framer *framer;
	struct input_file file;
	instant modified;
	off_t first;                 /* the bytes before it have been read */
	struct byte_range quoteless; /* has no quote that could open or close a cell */
	bool saw_disorder;
};

/* The rows from the first record after some offset on. */
struct landing {
	off_t start; /* of that record; -1 if none with a time was found */
	struct time_probe times;
};

/* Takes what precedes the first record off whole lines. */
static struct span from_first_record(struct framer *framer, struct span lines)
{
	bool (*const starts_record)(struct framer *, struct span) = framer->settings->format->starts_record;
	struct span rest = lines, line;
	while (starts_record && next_line(&rest, &line) && !starts_record(framer, line))
		lines = rest;
	return lines;
}

static struct landing land_after(struct bisection *bisection, off_t offset)
{
	const struct time_search *const search = bisection->search;
	const off_t available = bisection->file.size - offset;
	for (off_t wanted = PROBE_BYTES; wanted <= PROBE_BYTES_MAX; wanted *= 4) {
		const struct span bytes = input_file_read(&bisection->file, offset, (size_t)MIN(wanted, available));
		/* A lone CR may be text. */
		const char *const line_end = memchr(bytes.ptr, '\n', bytes.len);
		struct span lines = line_end ? span_between(line_end + 1, span_end(bytes)) : EMPTY_SPAN;
		lines.len = through_last_line_end(lines);
		lines = from_first_record(bisection->framer, lines);
		const struct time_probe times =
		        search->probe(search->context, lines, bisection->framer->layout, bisection->modified);
		bisection->saw_disorder |= times.is_out_of_order;
		if (times.latest != NO_TIME)
			return (struct landing){ offset + (lines.ptr - bytes.ptr), times };
		if (wanted >= available)
			break;
	}
	return (struct landing){ .start = -1 };
}

/* The offset after the first run of an odd number of quotes from `offset` on, or -1 if there is none before `limit`.
 * Within a quoted cell, only such a run can close it. */
static off_t after_odd_quotes(struct input_file *file, off_t offset, off_t limit)
{
	while (offset < limit) {
		const struct span bytes = input_file_from(file, offset, 1);
		const char *const quote = memchr(bytes.ptr, '"', bytes.len);
		offset += quote ? quote - bytes.ptr : (off_t)bytes.len;
		const off_t run_start = offset;
		while (quote && offset < file->size && input_file_from(file, offset, 1).ptr[0] == '"')
			offset++;
		if ((offset - run_start) % 2 == 1)
			return offset;
	}
	return -1;
}

/* The lines of a quoted CSV cell may look just like rows. A line is surely outside one if no such cell could end
 * properly after it: the next lone quote is followed by text, or none comes within the limit for a row. */
static bool is_outside_quotes(struct bisection *bisection, off_t line_start)
{
	const struct layout *const layout = bisection->framer->layout;
	if (!layout || !layout->dialect.quoted)
		return true;
	struct input_file *const file = &bisection->file;
	struct byte_range *const quoteless = &bisection->quoteless;
	const off_t limit = MIN(line_start + LINE_BYTES_MAX, file->size);
	const bool is_in_known_part = line_start >= quoteless->start && line_start < quoteless->end;
	const off_t after = after_odd_quotes(file, is_in_known_part ? quoteless->end : line_start, limit);
	if (after < 0) {
		*quoteless = (struct byte_range){ line_start, input_file_line_start(file, limit) };
		return true;
	}
	if (after == file->size)
		return false;
	const char next = input_file_from(file, after, 1).ptr[0];
	return next != layout->dialect.separator && next != ' ' && next != '\t' && !is_line_end(next);
}

static bool is_before_range(const struct time_search *search, struct landing landing)
{
	return landing.start >= 0 && landing.times.latest + search->tolerance < search->since;
}

static bool is_after_range(const struct time_search *search, struct landing landing)
{
	return landing.start >= 0 && landing.times.earliest - search->tolerance > search->until;
}

static void check_order(struct bisection *bisection, struct landing first, struct landing second)
{
	if (first.start >= 0 && second.start > first.start)
		bisection->saw_disorder |= second.times.latest + bisection->search->tolerance < first.times.earliest;
}

/* Narrows the bytes down to where the rows stop being before the range, or start being after it. */
static struct byte_range narrow(struct bisection *bisection, struct byte_range bytes, bool seeks_end)
{
	const struct time_search *const search = bisection->search;
	struct landing low = land_after(bisection, bytes.start);
	struct landing high = land_after(bisection, MAX(bytes.start, bytes.end - PROBE_BYTES));
	check_order(bisection, low, high);
	while (bytes.end - bytes.start > PROBE_BYTES && !bisection->saw_disorder) {
		const off_t middle = bytes.start + (bytes.end - bytes.start) / 2;
		const struct landing landing = land_after(bisection, middle);
		check_order(bisection, low, landing);
		check_order(bisection, landing, high);
		if (seeks_end ? is_after_range(search, landing) : !is_before_range(search, landing)) {
			bytes.end = middle;
			high = landing;
		} else {
			bytes.start = middle;
			low = landing;
		}
	}
	return bytes;
}

/* Steps away from the range, ever faster, to a line that surely starts a record outside it. -1 if there is none. */
static off_t find_sure_record(struct bisection *bisection, off_t offset, bool seeks_end)
{
	off_t step = 97;
	while (offset > bisection->first && offset < bisection->file.size && !bisection->saw_disorder) {
		const struct landing landing = land_after(bisection, offset);
		const bool is_outside_range = seeks_end ? is_after_range(bisection->search, landing)
		                                        : is_before_range(bisection->search, landing);
		if (is_outside_range && is_outside_quotes(bisection, landing.start))
			return landing.start;
		offset += seeks_end ? step : -step;
		step += step / 4;
	}
	return -1;
}

struct byte_range bisect_file(const struct time_search *search, const struct source_file *file, struct framer *framer)
{
	const struct byte_range all = { file->next_offset, file->size };
	struct bisection bisection = {
		.search = search,
		.framer = framer,
		.file = { .name = show_name(framer->file), .fd = file->fd, .size = file->size },
		.modified = file->modified,
		.first = all.start,
	};
	struct byte_range found = all;
	if (search->since != NO_TIME)
		found.start = MAX(all.start, find_sure_record(&bisection, narrow(&bisection, all, false).start, false));
	if (search->until != END_OF_TIME) {
		const off_t end = find_sure_record(&bisection, narrow(&bisection, found, true).end, true);
		found.end = end > found.start ? end : all.end;
	}
	buf_free(&bisection.file.window);
	return bisection.saw_disorder ? all : found;
}
