#include "time/reader.h"

#include "base/mask.h"
#include "base/memory.h"
#include "time/cache.h"

#include <stdlib.h>

enum { RECENT_LENGTHS = 6 };

/* The time that was last measured. In a busy log the next one differs in its fraction at most. */
struct last_time {
	uint64_t words[4], masks[4];
	uint64_t fraction; /* a bit for each of its digits */
	size_t len;        /* 0 if there is none */
	uint32_t layout;   /* the serial of that from which the masks were made */
	bool yearless;
};

struct time_reader {
	struct time_form form;
	struct time_cache cells, lines;         /* apart, since not every time may start a line */
	uint8_t recent_lengths[RECENT_LENGTHS]; /* of the times in `lines`, the latest first */
	struct last_time last;
	uint64_t plain_endings[64]; /* a hash table of ending_key, for those that surely are no part of a time */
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
	time_cache_free(&reader->cells);
	time_cache_free(&reader->lines);
	free(reader);
}

struct column_read {
	const struct span *cells;
	instant *times;
	size_t count;
	struct time_findings findings;
	unsigned flags_seen;
};

static NEVER_INLINE void record_flags(struct column_read *column, size_t i, unsigned flags)
{
	flags &= ~column->flags_seen;
	column->flags_seen |= flags;
	if (flags & TIME_OFF_UTC)
		column->findings.off_utc_at = i;
	if (flags & TIME_ZONELESS)
		column->findings.zoneless_at = i;
	if (flags & TIME_YEARLESS)
		column->findings.yearless_at = i;
}

/* Where the seconds are. Each kind, with and without a fraction, gets a loop of its own from the compiler. */
enum seconds_kind { SECONDS_UNIX, SECONDS_IN_ONE_WORD, SECONDS_SCATTERED };

/* Reads cells from `i` on, while they have its length and cached keys, and returns the index of the first other. */
ALWAYS_INLINE size_t read_same_layout(const struct time_cache *cache, struct column_read *column, size_t i,
                                      enum seconds_kind kind, size_t words, bool has_fraction)
{
	const struct span *const cells = column->cells;
	instant *const times = column->times;
	const size_t count = column->count, len = cells[i].len;
	const struct digit_layout layout = cache->by_length[len];
	while (i < count && cells[i].len == len) {
		const struct cache_entry *const entry = time_cache_slot(cache, &layout, cells[i].ptr, words);
		const size_t first = i;
		do {
			const char *const text = cells[i].ptr;
			uint64_t wrong = 0;
			const uint64_t clock = kind == SECONDS_IN_ONE_WORD ? load_word(text + layout.hour_at)
			                                                   : layout_clock(&layout, text);
			const uint64_t seconds = kind == SECONDS_UNIX ? run_value(layout.unix_seconds, text, &wrong)
			                                              : clock_value(clock, layout.clock_mask, &wrong);
			const uint64_t nanos = has_fraction ? layout_nanos(&layout, text, &wrong) : 0;
			if (UNLIKELY(wrong || !entry_allows(entry, seconds)))
				break;
			times[i++] = (instant)(entry->base + (int64_t)seconds) * NANOS_IN_SECOND + nanos;
		} while (i < count && cells[i].len == len && entry_matches(entry, &layout, cells[i].ptr, words));
		if (i == first)
			break;
		if (UNLIKELY(entry->flags & ~column->flags_seen))
			record_flags(column, first, entry->flags);
	}
	return i;
}

ALWAYS_INLINE size_t read_kind(const struct time_cache *cache, struct column_read *column, size_t i,
                               enum seconds_kind kind, size_t words)
{
	if (cache->by_length[column->cells[i].len].fraction.count > 0)
		return read_same_layout(cache, column, i, kind, words, true);
	return read_same_layout(cache, column, i, kind, words, false);
}

/* A text with a tail is looked up by itself. */
static size_t read_long(const struct time_cache *cache, struct column_read *column, size_t i)
{
	const struct cache_entry *const entry = time_cache_find(cache, column->cells[i], &column->times[i]);
	if (!entry)
		return i;
	record_flags(column, i, entry->flags);
	return i + 1;
}

/* Reads cached cells from `i` on, and returns the index of the first that it did not read. */
static size_t read_cached(const struct time_cache *cache, struct column_read *column, size_t i)
{
	const size_t len = column->cells[i].len;
	if (UNLIKELY(len > KEY_BYTES))
		return read_long(cache, column, i);
	const struct digit_layout *const layout = &cache->by_length[len];
	if (layout->serial == 0)
		return i;
	const bool short_key = (layout->key_mask[3] | layout->key_mask[4]) == 0;
	if (layout->unix_seconds.count > 0)
		return short_key && (layout->key_mask[1] | layout->key_mask[2]) == 0
		               ? read_kind(cache, column, i, SECONDS_UNIX, 1)
		               : read_kind(cache, column, i, SECONDS_UNIX, KEY_WORDS);
	if (layout->minute_at != layout->hour_at + 3 ||
	    (layout->second_at != layout->hour_at + 6 && layout->clock_mask >> 48))
		return read_kind(cache, column, i, SECONDS_SCATTERED, KEY_WORDS);
	return short_key ? read_kind(cache, column, i, SECONDS_IN_ONE_WORD, 3)
	                 : read_kind(cache, column, i, SECONDS_IN_ONE_WORD, KEY_WORDS);
}

static void parse_and_cache(struct time_reader *reader, struct column_read *column, size_t i)
{
	struct time_findings *const findings = &column->findings;
	struct timestamp stamp;
	struct time_fields fields;
	if (timestamp_parse_fields(&reader->form, column->cells[i], &stamp, &fields)) {
		column->times[i] = NO_TIME;
		findings->unread++;
		return;
	}
	column->times[i] = stamp.time;
	if (stamp.repeated)
		findings->repeated_at = MIN(findings->repeated_at, i);
	record_flags(column, i, timestamp_flags(&stamp));
	time_cache_add(&reader->cells, column->cells[i], &fields.digits, &stamp);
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
	while (i < count && cells[i].len == model.len) {
		const char *const text = cells[i].ptr;
		if (load_word(text + last) != d || load_word(text + third) != c || load_word(text + second) != b ||
		    load_word(text) != a)
			break;
		times[i++] = time;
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
	struct column_read column = { cells, times, count, NO_TIME_FINDINGS, 0 };
	const bool in_runs = comes_in_runs(cells, count);
	size_t i = 0;
	while (i < count) {
		column.count = in_runs ? i + 1 : count;
		const size_t next = read_cached(&reader->cells, &column, i);
		if (next == i)
			parse_and_cache(reader, &column, i++);
		else
			i = next;
		if (in_runs)
			i = read_repeats(cells, times, i, count);
	}
	return column.findings;
}

/* All that decides whether a time ends before padded text like " INFO x" or "] x", or 0 for other text. */
ALWAYS_INLINE uint64_t ending_key(const char *after)
{
	if (*after == ']')
		return ']';
	const uint64_t letters = mask16_between(after + 1, 'A', 'Z') | mask16_between(after + 1, 'a', 'z');
	const size_t len = first_bit(~letters) + 2;
	if (*after != ' ' || (len == 2 && after[1] != '['))
		return 0;
	/* No abbreviation of a zone is that long. */
	if (len > 8)
		return len < 16 && after[len - 1] != '/' ? ' ' : 0;
	return load_first(after, len) ^ is_digit(after[len]);
}

ALWAYS_INLINE bool ends_before(struct time_reader *reader, struct span rest, bool yearless)
{
	const uint64_t key = rest.len > 16 ? ending_key(rest.ptr) : 0;
	uint64_t *const known = &reader->plain_endings[key * 0x9e3779b97f4a7c15 >> 58];
	if (LIKELY(key != 0 && *known == key))
		return true;
	if (!time_surely_ends_before(rest, reader->form.zone, yearless))
		return false;
	if (key != 0)
		*known = key;
	return true;
}

static void remember_last(struct time_reader *reader, struct span time, bool yearless)
{
	struct last_time *const last = &reader->last;
	if (time.len > sizeof last->words)
		return;
	if (time.len != last->len || last->layout != reader->lines.by_length[time.len].serial) {
		const struct digit_run fraction = reader->lines.by_length[time.len].fraction;
		char mask[sizeof last->masks] = "";
		memset(mask, 0xff, time.len);
		memset(mask + fraction.at, 0, fraction.count);
		memcpy(last->masks, mask, sizeof mask);
		last->fraction = ((UINT64_C(1) << fraction.count) - 1) << fraction.at;
		last->len = time.len;
		last->layout = reader->lines.by_length[time.len].serial;
	}
	memcpy(last->words, time.ptr, sizeof last->words);
	last->yearless = yearless;
}

ALWAYS_INLINE bool starts_with_last_time(const struct last_time *last, struct span line)
{
	uint64_t words[COUNT_OF(last->words)], differences = 0;
	memcpy(words, line.ptr, sizeof words);
	for (size_t i = 0; i < COUNT_OF(words); i++)
		differences |= (words[i] ^ last->words[i]) & last->masks[i];
	const uint64_t digits = mask16_between(line.ptr, '0', '9') | mask16_between(line.ptr + 16, '0', '9') << 16;
	return (differences | (last->fraction & ~digits)) == 0 && last->len > 0 && last->len <= line.len;
}

ALWAYS_INLINE bool starts_with_cached_time(struct time_reader *reader, struct span line, size_t len)
{
	if (len > line.len)
		return false;
	instant ignored;
	const struct span time = { line.ptr, len };
	const struct cache_entry *const entry = time_cache_find(&reader->lines, time, &ignored);
	if (!entry || !ends_before(reader, span_after(line, len), entry->flags & TIME_YEARLESS))
		return false;
	remember_last(reader, time, entry->flags & TIME_YEARLESS);
	return true;
}

static void move_to_front(uint8_t *lengths, size_t len)
{
	const uint8_t *const found = memchr(lengths, (int)len, RECENT_LENGTHS);
	memmove(lengths + 1, lengths, found ? (size_t)(found - lengths) : RECENT_LENGTHS - 1);
	lengths[0] = (uint8_t)len;
}

/* Unpadded fields and trimmed fractions give the times of one log several lengths. */
static NEVER_INLINE const struct time_fault *measure_other(struct time_reader *reader, struct span line, size_t *len)
{
	for (size_t i = 0; i < RECENT_LENGTHS && reader->recent_lengths[i] > 0; i++) {
		*len = reader->recent_lengths[i];
		if (starts_with_cached_time(reader, line, *len)) {
			if (i > 0)
				move_to_front(reader->recent_lengths, *len);
			return NULL;
		}
	}
	struct timestamp stamp;
	struct time_fields fields;
	const struct time_fault *const fault = timestamp_parse_start_fields(&reader->form, line, &stamp, len, &fields);
	if (fault || *len == 0 || *len > LONGEST_CACHED)
		return fault;
	if (time_surely_ends_before(span_after(line, *len), reader->form.zone, stamp.yearless)) {
		time_cache_add(&reader->lines, (struct span){ line.ptr, *len }, &fields.digits, &stamp);
		move_to_front(reader->recent_lengths, *len);
	}
	return NULL;
}

const struct time_fault *time_reader_measure(struct time_reader *reader, struct span line, size_t *len)
{
	const struct last_time *const last = &reader->last;
	*len = last->len;
	if (LIKELY(starts_with_last_time(last, line) &&
	           ends_before(reader, span_after(line, last->len), last->yearless)))
		return NULL;
	return measure_other(reader, line, len);
}
