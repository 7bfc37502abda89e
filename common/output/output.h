/* Where a tool's table goes: a header once, then lines of TSV, then the end. One thread calls it at a time. */
#pragma once

#include "base/span.h"
#include "time/grid.h"

struct heading {
	const struct span *names;
	size_t count;
	/* Of tsagg's output, for a chart: the first key_count columns are keys, and the next is the bucket. */
	size_t key_count;
	bool has_bucket;
	const struct grid *grid; /* or NULL if it is not known */
	const char *empty;       /* what stands for NULL, or NULL */
};

struct output {
	void (*begin)(struct output *output, const struct heading *heading); /* the heading is only borrowed */
	void (*write)(struct output *output, struct span lines);             /* whole lines, padded */
	void (*end)(struct output *output);
	void (*waited)(struct output *output, duration time); /* optional: a stream's input kept the tool waiting */
};

/* Standard output as TSV. From its first byte on, a failure, TERM, INT or HUP ends it with a #ts-error line. */
struct output *output_tsv(bool omit_header);

/* For outputs that write something else. Failing to write ends the program; a closed pipe does so silently. */
void stdout_write(struct span bytes);
void stdout_close(void);

_Noreturn void die_of_signal(int number);
