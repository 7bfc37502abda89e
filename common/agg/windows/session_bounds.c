#include "agg/windows/session_bounds.h"

#include "time/calendar.h"

ALWAYS_INLINE void widen(struct session_bounds *bounds, instant first, instant last)
{
	if (bounds->span != 0) {
		first = MIN(first, session_first(bounds));
		last = MAX(last, bounds->last);
	}
	*bounds = (struct session_bounds){ last, last - first + 1 };
}

static void add(const struct agg_input *input)
{
	FOR_INPUT (input)
		widen(ROW_STATE(input), input->row_times[row], input->row_times[row]);
}

static void merge(const struct agg_slot *slot, void *into, const void *from)
{
	(void)slot;
	const struct session_bounds *const other = from;
	if (other->span != 0)
		widen(into, session_first(other), other->last);
}

static void save(const struct agg_slot *slot, const void *state, struct buf *out)
{
	(void)slot;
	const struct session_bounds *const bounds = state;
	encode_int(out, whole_seconds(bounds->last)); /* nanoseconds since 1970 are slow to decode */
	encode_uint(out, nanos_past_second(bounds->last));
	encode_wide(out, bounds->span);
}

static void load(const struct agg_slot *slot, void *state, struct decoder *in)
{
	(void)slot;
	struct session_bounds *const bounds = state;
	bounds->last = decode_int(in) * SECOND;
	bounds->last += decode_uint(in);
	bounds->span = decode_wide(in);
}

const struct agg_ops session_bounds_ops = {
	sizeof(struct session_bounds), TAKES_ROWS, .add = add, .merge = merge, .save = save, .load = load
};
