/* An input that is offered to put. The ledger reads it before the run does, so a stream is first copied to a file. */
#pragma once

#include "run/run.h"
#include "store.h"

#include <sys/types.h>

/* Zeroed but for its path at first. */
struct input_file {
	const char *path;
	const struct run_settings *given; /* by the options */ /* "-" is standard input */
	struct shown name;
	int fd;
	off_t size; /* of the part that counts */
	bool is_copied;
	char line_end; /* LF, unless it seems to have none */

	struct buf window;
	off_t window_start;

	struct run_settings settings; /* of its latest run */
	struct source source;
};

bool input_file_is_standard_input(const struct input_file *input_file);

/* Copies all but a regular file. Call it before the store is locked, since a stream takes as long as it likes. */
void input_file_copy_stream(struct input_file *input_file, const struct store *store);

/* Leaves out an unfinished last line, with a note, if the file has changed within the delay. */
void input_file_open(struct input_file *input_file, duration delay);
void input_file_close(struct input_file *input_file);
_Noreturn void input_file_fail_truncated(const struct input_file *input_file);

/* A trial only looks at rows, so it writes no --reject file. A lenient one goes past bad rows whatever the call. */
enum purpose { TO_STORE, TO_TRY, TO_TRY_LENIENTLY };

/* A run on the rows between two offsets, with the call's options. Close it before the next is opened. */
struct run *input_file_rows(struct input_file *input_file, const struct store *store, off_t from, off_t to,
                            enum purpose purpose);

/* Bytes from the offset on: `least` or more, unless it ends sooner. Valid until the next call. */
struct span input_file_bytes(struct input_file *input_file, off_t offset, size_t least);

/* The offset just past the next line end, or more than its size if there is none. */
off_t input_file_next_line(struct input_file *input_file, off_t offset);

off_t input_file_line_start(struct input_file *input_file,
                            off_t offset); /* just past the last line end before it, or 0 */

/* The start of the row that has text on both sides of an offset within the input, else the offset. */
off_t input_file_row_start(struct input_file *input_file, off_t offset);

struct span line_head(struct span text); /* the start of its first line, which is what the ledger knows it by */

/* The head of the line at *offset, which is moved past any a BOM or NULs. */
struct span input_file_line_head(struct input_file *input_file, off_t *offset);
