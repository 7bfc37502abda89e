#include "post/series/functions.h"

#include "base/small_string.h"

ALWAYS_INLINE struct number number_of(const struct running_call *running, struct span value)
{
	struct decoder in = decoder_of(value);
	return decode_number(&in, running->scratch);
}

/* No value is encoded as no bytes, so those stand for NULL. */
static void add_value_or_null(const struct running_call *running, struct span value, struct buf *out)
{
	if (value.len > 0)
		buf_add_padded(out, value);
	else
		encode_datum(out, datum_null(running->storage), running->storage);
}

static void step_prev(const struct running_call *running, void *state, struct span value, struct buf *out)
{
	add_value_or_null(running, small_string_text(state), out);
	small_string_set(state, value);
}

static void release_prev(const struct running_call *running, void *state)
{
	(void)running;
	small_string_release(state);
}

static void step_sum(const struct running_call *running, void *state, struct span value, struct buf *out)
{
	sum_add(state, number_of(running, value));
	encode_number(out, sum_total(state, running->scratch));
}

static void release_sum(const struct running_call *running, void *state)
{
	(void)running;
	sum_release(state);
}

/* The entries before the cursor are those at or before `start`. */
struct sliding {
	struct history history;
	instant start;
};

/* Moves the cursor over one entry towards the start of the reading's span. Returns 1 if that left the span, -1 if
 * it came back into it, and 0 if the cursor was there already. */
ALWAYS_INLINE int slide(const struct running_call *running, struct sliding *sliding, struct entry *entry)
{
	struct history *const history = &sliding->history;
	const instant start = running->span_start;
	struct entry passed; /* lets the caller's stay in registers */
	if (UNLIKELY(start < sliding->start) && history_before_cursor(history, running->pool, &passed) &&
	    passed.time > start) {
		history_step_back(history, passed);
		*entry = passed;
		return -1;
	}
	sliding->start = start;
	if (!history_at_cursor(history, running->pool, start - running->slack, entry) || entry->time > start)
		return 0;
	history_step_forward(history, *entry);
	return 1;
}

static void release_sliding(const struct running_call *running, void *state)
{
	history_release(&((struct sliding *)state)->history, running->pool);
}

struct lookback {
	struct sliding sliding;
	instant time;              /* of the entry before the cursor */
	struct small_string value; /* likewise; empty if there is none */
};

static void step_lookback(const struct running_call *running, void *state, struct span value, struct buf *out)
{
	struct lookback *const own = state;
	history_add(&own->sliding.history, running->pool, (struct entry){ running->time, value });
	struct entry entry;
	for (int direction; (direction = slide(running, &own->sliding, &entry)) != 0;) {
		if (direction < 0 && !history_before_cursor(&own->sliding.history, running->pool, &entry))
			entry.value = EMPTY_SPAN;
		own->time = entry.time;
		small_string_set(&own->value, entry.value);
	}
	add_value_or_null(running, own->time == running->span_start ? small_string_text(&own->value) : EMPTY_SPAN, out);
}

static void release_lookback(const struct running_call *running, void *state)
{
	release_sliding(running, state);
	small_string_release(&((struct lookback *)state)->value);
}

struct moving_sum {
	struct sliding sliding;
	struct sum sum;
};

/* Undoes sum_add. Adding the opposite does that too, but for the count and for infinities. */
ALWAYS_INLINE void subtract(struct sum *sum, struct number number)
{
	if (LIKELY(number.kind == NUMBER_SMALL)) {
		sum_add(sum, number_small(-number.digits, number.scale));
		sum->count_and_scale -= 2 * (uint64_t)SUM_ONE;
		return;
	}
	struct sum part = { 0 };
	sum_add(&part, number);
	sum_remove(sum, &part);
	sum_release(&part);
}

static void step_moving_sum(const struct running_call *running, void *state, struct span value, struct buf *out)
{
	struct moving_sum *const own = state;
	const struct number number = number_of(running, value);
	if (number.kind != NUMBER_NULL)
		history_add(&own->sliding.history, running->pool, (struct entry){ running->time, value });
	sum_add(&own->sum, number);
	struct entry entry;
	for (int direction; (direction = slide(running, &own->sliding, &entry)) != 0;) {
		if (direction > 0)
			subtract(&own->sum, number_of(running, entry.value));
		else
			sum_add(&own->sum, number_of(running, entry.value));
	}
	encode_number(out, sum_total(&own->sum, running->scratch));
	if (running->call->count != NO_COLUMN)
		encode_number(out, number_small((int64_t)sum_count(&own->sum), 0));
}

static void release_moving_sum(const struct running_call *running, void *state)
{
	release_sliding(running, state);
	sum_release(&((struct moving_sum *)state)->sum);
}

/* The history keeps only the values that no later one matches or beats, so the best in the span is at the cursor. */
static void step_extreme(const struct running_call *running, void *state, struct span value, struct buf *out)
{
	struct sliding *const own = state;
	const int better = running->call->kind == SERIES_MOVING_MAX ? 1 : -1;
	const struct number number = number_of(running, value);
	struct entry entry;
	if (number.kind != NUMBER_NULL) {
		while (history_last(&own->history, running->pool, &entry) &&
		       number_compare(number, number_of(running, entry.value)) * better >= 0)
			history_remove_last(&own->history, entry);
		history_add(&own->history, running->pool, (struct entry){ running->time, value });
	}
	while (slide(running, own, &entry) != 0)
		continue;
	const bool has_any = history_at_cursor(&own->history, running->pool, NO_TIME, &entry);
	add_value_or_null(running, has_any ? entry.value : EMPTY_SPAN, out);
}

const struct series_function series_functions[] = {
	[SERIES_PREV] = { REACH_ROW, false, sizeof(struct small_string), step_prev, release_prev },
	[SERIES_PREV_BY_SPAN] = { REACH_ROW, true, sizeof(struct lookback), step_lookback, release_lookback },
	[SERIES_CUMSUM] = { REACH_ROW, false, sizeof(struct sum), step_sum, release_sum },
	[SERIES_MOVING_SUM] = { REACH_TIME, true, sizeof(struct moving_sum), step_moving_sum, release_moving_sum },
	[SERIES_MOVING_MIN] = { REACH_TIME, true, sizeof(struct sliding), step_extreme, release_sliding },
	[SERIES_MOVING_MAX] = { REACH_TIME, true, sizeof(struct sliding), step_extreme, release_sliding },
	[SERIES_KEY_SUM] = { REACH_KEY, false, sizeof(struct sum), step_sum, release_sum },
};
