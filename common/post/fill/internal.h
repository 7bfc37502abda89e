/* Private: what the fill stage holds. stage.c walks the windows, gaps.c makes the values that they lack, and saved.c
 * carries the keys from one run to the next. */
#pragma once

#include "post/fill.h"
#include "run/emit.h"
#include "table/datum.h"

#define NO_ROW SIZE_MAX

/* A result that is held. Its values are in fill->values. */
struct row {
	instant window;
	size_t next; /* of the same key */
};

/* What one column of one key has to go on. */
struct known {
	union datum value; /* the last that was not NULL */
	instant window;
	bool exists;
	size_t ahead; /* for linear: no row before this one has a value still to come */
};

/* One key. */
struct track {
	instant last_window; /* that had a row */
	bool started;
	size_t next_row, last_row;
	struct known columns[];
};

struct filled_column {
	size_t index; /* in the schema */
	enum storage storage;
	enum gap gap;
	bool is_number;
};

/* What an earlier run knew of a key. It waits for the stage to open, which settles the columns. */
struct restored_track {
	struct span key;
	instant last_window;
	union datum *values; /* for each column of the schema */
};

struct fill {
	struct stage stage;
	const struct schema *schema;
	struct fill_options options;
	LIST(enum gap) gaps;
	LIST(struct filled_column) columns; /* the values that are shown */
	size_t window_column, resolution_column;
	struct emitter *emitter;

	LIST(struct restored_track) restored;
	struct keymap tracks;
	LIST(struct row) rows;
	LIST(union datum) values;
	struct arena memory, next_memory; /* of the values; what is known moves from one to the other */
	struct buf written;

	/* Where the output has got to. */
	struct window window;
	struct sort_item *keys;
	size_t next_key, next_row;
	bool window_has_rows, is_done;
	instant until, watermark;
};

static inline union datum held_value(const struct fill *fill, size_t row, size_t column)
{
	return fill->values.at[row * fill->columns.count + column];
}

static inline bool is_stale_at(const struct fill *fill, const struct track *track, instant window)
{
	return fill->options.stale_after > 0 && window - track->last_window >= fill->options.stale_after;
}

struct track *fill_track_of(struct fill *fill, struct span key); /* made on first use; it moves when another is */
void fill_pass_on_final(struct fill *fill, instant watermark);

/* Sets the values of the row after the batch's last, for a key that has no result in the window at hand. */
void fill_put_gap(struct fill *fill, struct track *track, struct batch *batch);

void fill_save(struct stage *stage, instant watermark, struct buf *out);
void fill_restore(struct stage *stage, struct decoder *in);
void fill_resume_tracks(struct fill *fill); /* those that were restored, once the columns are known */
