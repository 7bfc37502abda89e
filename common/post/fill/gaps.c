/* The values of a window in which a key has no rows. */
#include "post/fill/internal.h"
#include "value/arithmetic.h"

static union datum interpolated(struct fill *fill, struct track *track, size_t index, struct arena *arena)
{
	const struct filled_column column = fill->columns.at[index];
	struct known *const known = &track->columns[index];
	known->ahead = MAX(known->ahead, track->next_row);
	while (known->ahead != NO_ROW && datum_is_null(held_value(fill, known->ahead, index), column.storage))
		known->ahead = fill->rows.at[known->ahead].next;
	if (!column.is_number || !known->exists || known->ahead == NO_ROW)
		return datum_null(column.storage);
	const struct number before = datum_number(known->value, column.storage, arena);
	const struct number after = datum_number(held_value(fill, known->ahead, index), column.storage, arena);
	const instant earlier = known->window, now = fill->window.start, later = fill->rows.at[known->ahead].window;
	if (fill->options.stale_after > 0 && later - earlier > fill->options.stale_after)
		return datum_null(column.storage);
	const struct number weighted =
	        number_add(number_multiply(before, number_wide(later - now, 9, arena), arena),
	                   number_multiply(after, number_wide(now - earlier, 9, arena), arena), arena);
	const struct number value = number_divide(weighted, number_wide(later - earlier, 9, arena), arena);
	return datum_of_number(number_round(value, SHOWN_DIGITS, INT32_MAX, arena), column.storage, &fill->written,
	                       arena);
}

static union datum zero_for(enum storage storage)
{
	static const char zero[1 + PADDING] = "0";
	if (storage == AS_CELLS)
		return (union datum){ .cell = { zero, 1 } };
	return storage == AS_NUMBERS ? (union datum){ .number = number_small(0, 0) } : datum_null(storage);
}

static union datum missing_value(struct fill *fill, struct track *track, size_t index, struct arena *arena)
{
	const enum fill_kind kind = fill->options.kind;
	const struct filled_column column = fill->columns.at[index];
	const struct known *const known = &track->columns[index];
	switch (column.gap) {
	case GAP_ZERO:
		return zero_for(column.storage);
	case GAP_RUNNING:
		return known->exists ? known->value : zero_for(column.storage);
	case GAP_SUM:
		return kind == FILL_ZERO ? zero_for(column.storage) : datum_null(column.storage);
	case GAP_FILLED:
		if (kind == FILL_LINEAR)
			return interpolated(fill, track, index, arena);
		if (kind == FILL_ZERO)
			return zero_for(column.storage);
		if (kind == FILL_PREVIOUS && known->exists && !is_stale_at(fill, track, fill->window.start))
			return known->value;
		return datum_null(column.storage);
	default:
		return datum_null(column.storage);
	}
}

void fill_put_gap(struct fill *fill, struct track *track, struct batch *batch)
{
	for (size_t i = 0; i < fill->columns.count; i++) {
		const struct filled_column column = fill->columns.at[i];
		datum_put(batch, column.index, batch->count, column.storage,
		          missing_value(fill, track, i, &batch->scratch));
	}
}
