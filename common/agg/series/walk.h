/* Private: the series of one partition, as the files of series/ see them. */
#pragma once

#include "agg/series/counter.h"
#include "agg/series/readings.h"
#include "agg/series/series.h"

/* An operand that is read as a counter, or as a value that holds. */
struct measure {
	const struct operand *operand;
	enum takes takes; /* TAKES_STEPS or TAKES_HOLDS */
	size_t slot;      /* the index of one that reads it */
};

struct counter_track {
	struct counter_state state;
	struct number latest, rise; /* the latest reading, which differs from the base after jitter, and its step */
	instant time;
	duration span; /* of that step */
	uint64_t steps, drops;
	bool judged, just_wrapped, has_open_wrap;
	LIST(instant) wrap_windows; /* of a fall to zero that a later reading may show to be a wrap */
};

struct hold_track {
	struct number value; /* or NULL */
	instant from, until; /* the part of its time that no window has yet */
};

/* One measure of one series. */
struct track {
	struct number reading; /* at the series' time. It waits for others of that time */
	struct steps pending;  /* what the readings so far add to `window` */
	struct window window;
	union {
		struct counter_track counter;
		struct hold_track hold;
	};
	struct arena bigs;
};

struct series {
	uint64_t serial; /* from 1; ids change when stale series are dropped */
	instant time, bucket;
	bool has_reading;
	struct track tracks[];
};

/* The first series, in the order of keys, about which something must be said. */
struct finding {
	enum { NOTHING, MANY_DROPS, MOSTLY_DROPS, CONFLICT } kind;
	size_t measure;
	instant time;
	uint64_t steps, drops;
	struct span series;
};

struct tallies {
	uint64_t steps, jitters, lost, negatives;
	int64_t likely_wraps;
};

struct walk {
	const struct series_set *set;
	const struct plan *plan;
	struct keymap series;
	size_t kept_series; /* by the last look for stale ones */
	size_t thread;
	size_t id;          /* of the series at hand */
	struct window pane; /* the last that was asked for */
	size_t groups_added;

	bool is_holding;
	struct arena scratch;
	struct tallies tallies;
	struct finding finding;
	char padding[CACHE_LINE]; /* keeps threads off each other's cache lines */
};

struct series_set {
	const struct plan *plan;
	struct group_tables *tables;
	struct counter_bases *bases;
	LIST(struct measure) measures;
	struct readings_shape shape;
	struct readings *readings, *later; /* the second takes those that a walk leaves */
	struct walk *walks;                /* for each partition */
	uint64_t serials;
	instant bound;
};

struct series *series_named(struct series_set *set, struct span name); /* adds it if need be */
void series_start_new(struct series_set *set, struct walk *walk, size_t first_new);

void walk_partition(struct series_set *set, size_t partition, size_t thread);
void walk_found(struct walk *walk, struct finding finding); /* about the series at hand */

/* Decodes the values of one reading, and adds it to other readings. */
void walk_copy_reading(struct walk *walk, struct span series, instant time, struct decoder *values,
                       struct readings *to);

void walk_add_pending(struct walk *walk, size_t measure, struct track *track);

/* Makes track->window the one that holds this time, or that the series' bucket names. */
void walk_change_window(struct walk *walk, size_t measure, struct track *track, instant time);

static inline void walk_enter_window(struct walk *walk, size_t measure, struct track *track, instant time)
{
	if (UNLIKELY(time >= track->window.end || time < track->window.start))
		walk_change_window(walk, measure, track, time);
}

/* Each kind of track takes its reading, and is told when a walk has reached its bound. */
void counter_track_read(struct walk *walk, size_t measure, struct track *track, instant time);
void counter_track_end(struct walk *walk, size_t measure, struct track *track);
void hold_track_read(struct walk *walk, size_t measure, struct track *track, instant time);
void hold_track_end(struct walk *walk, size_t measure, struct track *track);

void bases_read(struct series_set *set);
void bases_write(const struct series_set *set);
