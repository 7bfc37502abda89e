/* What a run says about its blocks, in input order. It alone decides whether a bad row stops the run. */
#pragma once

#include "run/settings.h"

/* Start it with report_open. */
struct report {
	const struct run_settings *settings;
	size_t lines_before; /* in this file, above the block's text, but for the uncounted ones */
	struct uncounted_lines uncounted;
	uint64_t good_rows, bad_rows;
	bool has_earlier_rows; /* that an earlier run read */
	struct buf first_bad, rejected;
	int reject_fd;
	struct keymap late_names;

	bool shows_progress;
	uint64_t total_bytes, bytes_read;
	duration next_progress;
};

void report_open(struct report *report, const struct run_settings *settings, uint64_t total_bytes);

/* The three steps for a block, in its turn: before its output, after it, and last. */
void report_start_block(struct report *report, const struct block *block);
void report_bad_rows(struct report *report, const struct block *block, struct worker *worker);
void report_end_block(struct report *report, const struct block *block, size_t lines, uint64_t good_rows);

/* Puts the text of a warning about a cell in the buf. Call it in the block's turn. */
void report_describe(struct report *report, const struct block *block, const struct bad_row *about, struct buf *text);

/* Prints a warning about a cell, whatever the options. */
void report_note(struct report *report, const struct block *block, const struct bad_row *about);
void report_late_names(struct report *report, const struct block *block, const struct keymap *names);

/* After the last block. Fails if every row was bad, and otherwise returns the exit status. */
enum exit_status report_close(struct report *report);
