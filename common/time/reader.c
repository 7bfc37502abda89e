#include "time/reader.h"

#include "base/memory.h"
#include "time/shape.h"

#include <stdlib.h>

struct time_reader {
	struct time_form form;
	struct shapes cells, lines; /* apart, since not every time may start a line */
	size_t start_len;           /* of the last time that did */
};

struct time_reader *time_reader_new(const struct time_form *form)
{
	struct time_reader *const reader = NEW(struct time_reader, 1);
	reader->form = *form;
	return reader;
}

void time_reader_free(struct time_reader *reader)
{
	if (!reader)
		return;
	shapes_free(&reader->cells);
	shapes_free(&reader->lines);
	free(reader);
}

struct column_reading {
	const struct span *cells;
	instant *times;
	size_t count;
	struct time_findings findings;
};

/* Where the seconds are. Each kind, with and without a fraction, gets a loop of its own from the compiler. */
enum seconds_kind { SECONDS_COUNTED, SECONDS_IN_ONE_WORD, SECONDS_SCATTERED };

/* Reads cells from `i` on, while they have its length and known stems, and returns the index of the first other. */
ALWAYS_INLINE size_t read_alike(const struct shapes *shapes, struct column_reading *column, size_t i,
                                enum seconds_kind kind, size_t words, bool has_fraction)
{
	const struct span *const cells = column->cells;
	instant *const times = column->times;
	const size_t count = column->count, len = cells[i].len;
	const struct shape shape = shapes->by_length[len];
	while (i < count && cells[i].len == len) {
		const struct stem *const stem = shapes_slot(shapes, &shape, cells[i].ptr, words);
		const size_t first = i;
		do {
			const char *const text = cells[i].ptr;
			uint64_t wrong = 0;
			const uint64_t clock = kind == SECONDS_IN_ONE_WORD ? load_word(text + shape.hour_at)
			                                                   : shape_clock(&shape, text);
			const uint64_t seconds = kind == SECONDS_COUNTED ? run_value(shape.count, text, &wrong)
			                                                 : clock_value(clock, shape.clock_mask, &wrong);
			const uint64_t nanos = has_fraction ? shape_nanos(&shape, text, &wrong) : 0;
			if (UNLIKELY(wrong || !stem_allows(stem, seconds)))
				break;
			times[i++] = (instant)(stem->base + (int64_t)seconds) * NANOS_IN_SECOND + nanos;
		} while (i < count && cells[i].len == len && stem_matches(stem, &shape, cells[i].ptr, words));
		if (i == first)
			break;
		if (first < column->findings.off_utc_at && stem->off_utc)
			column->findings.off_utc_at = first;
	}
	return i;
}

ALWAYS_INLINE size_t read_kind(const struct shapes *shapes, struct column_reading *column, size_t i,
                               enum seconds_kind kind, size_t words)
{
	if (shapes->by_length[column->cells[i].len].fraction.count > 0)
		return read_alike(shapes, column, i, kind, words, true);
	return read_alike(shapes, column, i, kind, words, false);
}

static size_t read_known(const struct shapes *shapes, struct column_reading *column, size_t i)
{
	const size_t len = column->cells[i].len;
	if (len > LONGEST_SHAPE || shapes->by_length[len].serial == 0)
		return i;
	const struct shape *const shape = &shapes->by_length[len];
	const bool short_stem = (shape->stem_mask[3] | shape->stem_mask[4]) == 0;
	if (shape->count.count > 0)
		return short_stem && (shape->stem_mask[1] | shape->stem_mask[2]) == 0
		               ? read_kind(shapes, column, i, SECONDS_COUNTED, 1)
		               : read_kind(shapes, column, i, SECONDS_COUNTED, STEM_WORDS);
	if (shape->minute_at != shape->hour_at + 3 ||
	    (shape->second_at != shape->hour_at + 6 && shape->clock_mask >> 48))
		return read_kind(shapes, column, i, SECONDS_SCATTERED, STEM_WORDS);
	return short_stem ? read_kind(shapes, column, i, SECONDS_IN_ONE_WORD, 3)
	                  : read_kind(shapes, column, i, SECONDS_IN_ONE_WORD, STEM_WORDS);
}

static void read_new(struct time_reader *reader, struct column_reading *column, size_t i)
{
	struct time_findings *const findings = &column->findings;
	struct timestamp stamp;
	struct fields fields;
	if (timestamp_explain(&reader->form, column->cells[i], &stamp, &fields)) {
		column->times[i] = NO_TIME;
		findings->unread++;
		return;
	}
	column->times[i] = stamp.time;
	if (stamp.repeated)
		findings->repeated_at = MIN(findings->repeated_at, i);
	if (stamp.off_utc)
		findings->off_utc_at = MIN(findings->off_utc_at, i);
	shapes_learn(&reader->cells, column->cells[i], &fields.places, &stamp);
}

/* Gives the time of the cell before `i` to the cells from `i` on that are the same. Returns the first other. */
static NEVER_INLINE size_t read_repeats(const struct span *cells, instant *times, size_t i, size_t count)
{
	const struct span model = cells[i - 1];
	const instant time = times[i - 1];
	if (model.len < 8 || model.len > 32 || time == NO_TIME)
		return i;
	const size_t last = model.len - 8, second = MIN(8, last), third = MIN(16, last);
	const uint64_t a = load_word(model.ptr), b = load_word(model.ptr + second), c = load_word(model.ptr + third),
	               d = load_word(model.ptr + last);
	for (; i < count && cells[i].len == model.len; times[i++] = time) {
		const char *const text = cells[i].ptr;
		if (load_word(text + last) != d || load_word(text + third) != c || load_word(text + second) != b ||
		    load_word(text) != a)
			break;
	}
	return i;
}

/* Buckets, and the times of many sources, come in runs. Looking for those pays only where they are long. */
static bool comes_in_runs(const struct span *cells, size_t count)
{
	enum { RUN = 4 };
	const size_t middle = count / 2;
	return count > 2 * RUN && (span_equal(cells[0], cells[RUN]) || span_equal(cells[middle], cells[middle + RUN]));
}

struct time_findings time_reader_read(struct time_reader *reader, const struct span *cells, size_t count,
                                      instant *times)
{
	struct column_reading column = { cells, times, count, { 0, SIZE_MAX, SIZE_MAX } };
	const bool in_runs = comes_in_runs(cells, count);
	for (size_t i = 0; i < count; i = in_runs ? read_repeats(cells, times, i, count) : i) {
		column.count = in_runs ? i + 1 : count;
		const size_t next = read_known(&reader->cells, &column, i);
		if (next == i)
			read_new(reader, &column, i++);
		else
			i = next;
	}
	return column.findings;
}

static bool starts_as_before(const struct time_reader *reader, struct span line)
{
	const size_t len = reader->start_len;
	if (len > MIN(line.len, LONGEST_SHAPE) || reader->lines.by_length[len].serial == 0)
		return false;
	const struct shape *const shape = &reader->lines.by_length[len];
	uint64_t wrong = 0;
	const uint64_t seconds = shape_seconds(shape, line.ptr, &wrong);
	if (shape->fraction.count > 0)
		shape_nanos(shape, line.ptr, &wrong);
	return !wrong && stem_allows(shapes_slot(&reader->lines, shape, line.ptr, STEM_WORDS), seconds) &&
	       time_surely_ends_before(span_after(line, len));
}

const struct time_fault *time_reader_measure(struct time_reader *reader, struct span line, size_t *len)
{
	if (starts_as_before(reader, line)) {
		*len = reader->start_len;
		return NULL;
	}
	struct timestamp stamp;
	struct fields fields;
	const struct time_fault *const fault = timestamp_explain_start(&reader->form, line, &stamp, len, &fields);
	if (!fault && *len > 0 && time_surely_ends_before(span_after(line, *len))) {
		shapes_learn(&reader->lines, (struct span){ line.ptr, *len }, &fields.places, &stamp);
		reader->start_len = *len;
	}
	return fault;
}
