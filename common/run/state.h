/* A run as the files of run/ see it. */
#pragma once

#include "run/report.h"
#include "run/run.h"

struct run {
	const struct run_settings *settings;
	struct input *input;
	struct table *table;
	enum exit_status status;

	struct time_column time;
	size_t not_time;
	struct typing *time_typing;
	struct buf why_no_time;
	bool looked_for_time, reads_time, keeps_early_rows;
	bool offsets_need_zone; /* windows are being windowed again, and no -z says whose they are */

	LIST(struct step) filters;
	struct step step;
	LIST(size_t) late_columns;

	struct thread_pool thread_pool;
	atomic_size_t next_worker;
	struct stream_clock clock;

	struct turnstile order; /* guards the rest */
	struct output *output;
	struct report report;
	atomic_bool noted_repeated;
	bool noted_future;
};
