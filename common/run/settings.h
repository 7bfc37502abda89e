/* What the options say about reading rows, whichever tool it is for. */
#pragma once

#include "input/input.h"
#include "run/filter.h"
#include "time/grid.h"

struct declared_type {
	struct span column;
	enum type type;
};

struct run_settings {
	struct input_options input; /* its end_fd and timeouts are the run's to set */
	LIST(struct declared_type) types;
	condition_list where;
	size_t threads;
	size_t memory; /* 0 for a quarter of what the system allows */

	const char *reject_path; /* only with skip_bad */

	const char *time_names; /* the argument of -t, or NULL */
	struct span bucket;     /* the name of that column */
	const struct zone *zone;
	const char *time_out;
	instant since, until;   /* NO_TIME and END_OF_TIME where not given */
	duration sorted_within; /* by which a row may be earlier than one before it, under --sorted */

	const char *state_path; /* or NULL */
	const char *command;    /* with it: all of the command that the results depend on */

	duration delay; /* how far the watermark is behind the stream's clock */
	/* Live: the watermark at which a row of this time makes the first output due. */
	instant (*first_due)(const void *context, instant time);
	const void *first_due_context;

	bool skip_bad;
	bool zone_is_given;
	bool ending;
	bool sorted;
	bool now_is_given;
	bool uses_real_clock; /* row times are compared with now, as by a relative --since; --live implies it */
	bool streams;         /* rows go out as they come in, so a vote waits for a second of silence at most */
	bool live;
};

/* Whether a bad row is reported at once, and the run goes on. Under --state it would otherwise stop every later run. */
static inline bool outlasts_bad_rows(const struct run_settings *settings)
{
	return settings->live || settings->state_path;
}
