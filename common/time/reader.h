/* Reads a column of timestamps through a cache. One reader for each thread and column. */
#pragma once

#include "time/timestamp.h"

struct time_reader;

/* What a call met besides times. The indexes are of the first such cell, or SIZE_MAX. */
struct time_findings {
	size_t unread; /* how many cells gave NO_TIME; timestamp_parse says why */
	size_t repeated_at, off_utc_at, zoneless_at, yearless_at; /* see struct timestamp */
};

#define NO_TIME_FINDINGS ((struct time_findings){ 0, SIZE_MAX, SIZE_MAX, SIZE_MAX, SIZE_MAX })

struct time_reader *time_reader_new(const struct time_form *form); /* copies the form */
void time_reader_free(struct time_reader *reader);                 /* takes NULL too */

/* Gives for each padded cell the time that timestamp_parse would, else NO_TIME. */
struct time_findings time_reader_read(struct time_reader *reader, const struct span *cells, size_t count,
                                      instant *times);

/* Gives the length that timestamp_parse_start would, and its fault or NULL. The text is padded, and may start anywhere
 * in a line. */
const struct time_fault *time_reader_measure(struct time_reader *reader, struct span line, size_t *len);
