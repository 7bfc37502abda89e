/* Private: one key's recent values in the order of time, with a cursor that follows the start of a span.
 *
 * The values are kept in chunks. Past the pool's budget only the last chunk and the cursor's stay in memory, and the
 * others wait in the spool. The cursor can go back, since a day ago by the calendar is not always later than it was
 * a moment before. */
#pragma once

#include "base/memory.h"
#include "run/spool.h"
#include "time/instant.h"

enum { CHUNK_BYTES_LEAST = 256 };

/* What histories share. */
struct history_pool {
	struct spool *spool;
	size_t budget, resident; /* bytes of chunks in memory */
	size_t history_count;    /* which the owner keeps up */
};

/* Empty when zeroed. */
struct history {
	LIST(struct chunk) chunks; /* from `first` on; none is empty but for the last */
	size_t first;
	size_t cursor_chunk, cursor; /* the latter is an offset in the former */
};

/* Valid until the history is next used. The value is padded. */
struct entry {
	instant time;
	struct span value;
};

void history_add(struct history *history, struct history_pool *pool, struct entry entry); /* no earlier than the last */
void history_release(struct history *history, struct history_pool *pool);

/* Each of these is false if there is no such entry. */
bool history_last(struct history *history, struct history_pool *pool, struct entry *entry);
bool history_before_cursor(struct history *history, struct history_pool *pool, struct entry *entry);

/* Entries before the cursor whose time is `forgettable` or earlier may be dropped. */
bool history_at_cursor(struct history *history, struct history_pool *pool, instant forgettable, struct entry *entry);

/* Each takes the entry that the matching function above just gave. */
void history_remove_last(struct history *history, struct entry last);
void history_step_back(struct history *history, struct entry before_cursor);
void history_step_forward(struct history *history, struct entry at_cursor);
