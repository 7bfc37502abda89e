/* An input whose text can be read at any offset, and more than once. A plain file is read where it lies, up to the size
 * that it had when it was opened. A pipe or a compressed file is copied to a temporary file. A failure ends the run. */
#pragma once

#include "base/buf.h"
#include "base/escape.h"
#include "input/source.h"

struct input_file {
	const char *path; /* "-" is standard input */
	struct shown name;
	const char *temp_folder;
	int fd;
	off_t size;
	uint64_t inode;   /* 0 for a pipe */
	instant modified; /* NO_TIME for a pipe */
	bool is_copy;     /* `fd` is the temporary file */

	bool is_rewritten_in_place; /* for the caller to set: its inode and its two ends do not vouch for the rest */

	struct buf window; /* the bytes that were read last */
	off_t window_start;
};

bool input_is_stream(const char *path); /* so that opening it may block for any time */

/* Reads a stream to its end, and nothing of a regular file. The strings must outlast it. */
void input_file_open(struct input_file *file, const char *path, const char *temp_folder);
void input_file_close(struct input_file *file);

/* If the file is compressed, its text takes its place. Returns whether that was so. */
bool input_file_decompress(struct input_file *file);

/* For a run on the text before `end`. The file must stay open meanwhile. */
struct source input_file_source(const struct input_file *file, off_t end);

/* Each gives padded bytes that last until the next call. `read` reads just these bytes, always from the file. `from`
 * reads ahead, and gives at least `least`, unless the text ends sooner. */
struct span input_file_read(struct input_file *file, off_t offset, size_t len);
struct span input_file_from(struct input_file *file, off_t offset, size_t least);

off_t input_file_line_start(struct input_file *file, off_t offset); /* just past the last line end before it, or 0 */
off_t input_file_next_line(struct input_file *file, off_t offset);  /* just past the next line end, or the size */
uint64_t input_file_count_lines(struct input_file *file, off_t start,
                                off_t end); /* their ends; CRLF counts at its CR */

_Noreturn void input_file_fail_truncated(const struct input_file *file);
