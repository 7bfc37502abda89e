/* min, max, first and last: each keeps one cell, chosen by its value or by its row's time. */
#include "agg/aggregate.h"
#include "base/small_string.h"

struct choice {
	union {
		struct number number; /* a big one has no digits here: they are read from the text again */
		instant time;
	};
	uint64_t position_plus_one; /* 0 while there is none */
	struct kept text;           /* empty for a small number that was computed */
};

enum direction { LOWEST = -1, HIGHEST = 1 };

static struct number number_of(const struct choice *choice, struct arena *arena)
{
	struct number number = choice->number;
	if (number.kind == NUMBER_BIG)
		(void)number_parse(kept_text(&choice->text), LIMITS_OF_SUMS, arena, &number);
	return number;
}

static NEVER_INLINE void keep_written(struct choice *choice, struct number number)
{
	struct buf written = { 0 };
	number_write(&written, number);
	kept_set(&choice->text, buf_span(&written));
	buf_free(&written);
}

/* Rows come in input order, so an equal one never replaces the one before. */
ALWAYS_INLINE void add_numbers(const struct feed *feed, enum direction direction)
{
	FOR_FEED (feed) {
		struct choice *const choice = ROW_STATE(feed);
		const struct number number = feed->numbers[row];
		if (number.kind == NUMBER_NULL)
			continue;
		const struct number best =
		        UNLIKELY(choice->number.kind == NUMBER_BIG) ? number_of(choice, feed->scratch) : choice->number;
		if (LIKELY(number_compare(number, best) * direction <= 0 && best.kind != NUMBER_NULL))
			continue;
		choice->number = number;
		choice->position_plus_one = feed->position + row + 1;
		if (feed->texts || number.kind != NUMBER_BIG)
			kept_set(&choice->text, feed->texts ? span_trim(feed->texts[row]) : EMPTY_SPAN);
		else
			keep_written(choice, number);
	}
}

ALWAYS_INLINE void add_by_time(const struct feed *feed, const instant *times, enum direction direction,
                               bool last_of_equals)
{
	FOR_FEED (feed) {
		struct choice *const choice = ROW_STATE(feed);
		const int order = COMPARE(times[row], choice->time) * direction;
		const bool wins = choice->position_plus_one == 0 || order > 0 || (order == 0 && last_of_equals);
		if (!wins || feed->texts[row].len == 0)
			continue;
		choice->time = times[row];
		choice->position_plus_one = feed->position + row + 1;
		kept_set(&choice->text, feed->texts[row]);
	}
}

ALWAYS_INLINE void add_extreme(const struct feed *feed, enum direction direction)
{
	if (feed->numbers) {
		add_numbers(feed, direction);
		return;
	}
	if (feed->times) {
		add_by_time(feed, feed->times, direction, false);
		return;
	}
	FOR_FEED (feed) {
		struct choice *const choice = ROW_STATE(feed);
		const struct span text = feed->texts[row];
		if (text.len == 0 || (choice->position_plus_one != 0 &&
		                      COMPARE(span_compare(text, kept_text(&choice->text)), 0) != direction))
			continue;
		choice->position_plus_one = feed->position + row + 1;
		kept_set(&choice->text, text);
	}
}

static void add_min(const struct feed *feed)
{
	add_extreme(feed, LOWEST);
}

static void add_max(const struct feed *feed)
{
	add_extreme(feed, HIGHEST);
}

static void add_first(const struct feed *feed)
{
	add_by_time(feed, feed->row_times, LOWEST, false);
}

static void add_last(const struct feed *feed)
{
	add_by_time(feed, feed->row_times, HIGHEST, true);
}

static int compare_choices(const struct term *term, const struct choice *a, const struct choice *b)
{
	const enum type type = term->family->needs_row_time ? TYPE_TIME : term_type(term);
	if (type == TYPE_TIME)
		return COMPARE(a->time, b->time);
	if (type != TYPE_NUMBER)
		return COMPARE(span_compare(kept_text(&a->text), kept_text(&b->text)), 0);
	if (a->number.kind != NUMBER_BIG && b->number.kind != NUMBER_BIG)
		return number_compare(a->number, b->number);
	struct arena arena = { 0 };
	const int order = number_compare(number_of(a, &arena), number_of(b, &arena));
	arena_free(&arena);
	return order;
}

static bool beats(const struct term *term, const void *first, const void *second)
{
	const struct choice *const a = first, *const b = second;
	if (a->position_plus_one == 0 || b->position_plus_one == 0)
		return a->position_plus_one != 0;
	const int order = compare_choices(term, a, b) * (term->family->takes_lowest ? LOWEST : HIGHEST);
	const bool last_of_equals = term->family->needs_row_time && !term->family->takes_lowest;
	return order != 0 ? order > 0 : (a->position_plus_one > b->position_plus_one) == last_of_equals;
}

static void merge(const struct term *term, void *into, const void *from)
{
	if (!beats(term, from, into))
		return;
	struct choice *const choice = into;
	struct kept text = choice->text;
	*choice = *(const struct choice *)from;
	kept_set(&text, kept_text(&choice->text));
	choice->text = text;
}

static void release(void *state)
{
	kept_release(&((struct choice *)state)->text);
}

static struct value finish(void *state, const struct finishing *finishing)
{
	(void)finishing;
	const struct choice *const choice = state;
	return choice->text.len > 0 ? (struct value){ .text = kept_text(&choice->text) }
	                            : (struct value){ .number = choice->number };
}

#define CHOICE .size = sizeof(struct choice), .merge = merge, .release = release
static const struct family lowest = { CHOICE, .takes = TAKES_ORDERED, .add = add_min, .takes_lowest = true,
	                              .beats = beats };
static const struct family highest = { CHOICE, .takes = TAKES_ORDERED, .add = add_max, .beats = beats };
static const struct family earliest = { CHOICE, .takes = TAKES_VALUES, .add = add_first, .takes_lowest = true,
	                                .needs_row_time = true };
static const struct family latest = { CHOICE, .takes = TAKES_VALUES, .add = add_last, .needs_row_time = true };

const struct function min_function = { "min",
	                               &lowest,
	                               finish,
	                               SUITS_ORDERED,
	                               GIVES_CELL,
	                               .stored = "min",
	                               .merged = &min_function,
	                               .merge_heeds_counts = true };
const struct function max_function = { "max",
	                               &highest,
	                               finish,
	                               SUITS_ORDERED,
	                               GIVES_CELL,
	                               .stored = "max",
	                               .merged = &max_function,
	                               .merge_heeds_counts = true };
const struct function first_function = { "first", &earliest, finish, SUITS_ANY, .gives = GIVES_CELL };
const struct function last_function = { "last", &latest, finish, SUITS_ANY, .gives = GIVES_CELL };
