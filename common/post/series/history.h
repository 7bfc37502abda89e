/* Private: one key's recent values in the order of time, with a cursor that follows the start of a span.
 *
 * The values are kept in chunks. Past the pool's budget only the last chunk and the cursor's stay in memory, and the
 * others wait in the spool. The cursor can go back, since a day ago by the calendar is not always later than it was
 * a moment before. */
#pragma once

#include "base/memory.h"
#include "base/spool.h"
#include "time/instant.h"

enum { CHUNK_BYTES_LEAST = 256 };

/* An entry is its time, the length of its value, the value, and the length again, for going backwards. */
enum { VALUE_OFFSET = sizeof(instant) + sizeof(uint32_t), ENTRY_OVERHEAD = VALUE_OFFSET + sizeof(uint32_t) };

struct chunk {
	struct buf bytes; /* no pointer while it is in the spool */
	struct page page;
	instant newest; /* no entry is later */
};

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

ALWAYS_INLINE struct entry entry_starting(const char *start)
{
	struct entry entry = { .value.ptr = start + VALUE_OFFSET };
	uint32_t len;
	memcpy(&entry.time, start, sizeof entry.time);
	memcpy(&len, start + sizeof entry.time, sizeof len);
	entry.value.len = len;
	return entry;
}

static inline struct chunk *last_chunk(const struct history *history)
{
	return &history->chunks.at[history->chunks.count - 1];
}

/* The rare parts of the functions below. */
void history_start_chunk(struct history *history, struct history_pool *pool, size_t entry_size);
void history_enter_next_chunk(struct history *history, struct history_pool *pool, instant forgettable);

/* The entry is no earlier than the last. */
ALWAYS_INLINE void history_add(struct history *history, struct history_pool *pool, struct entry entry)
{
	const size_t size = entry.value.len + ENTRY_OVERHEAD;
	if (history->chunks.count == 0 || last_chunk(history)->bytes.len + size >= last_chunk(history)->bytes.capacity)
		history_start_chunk(history, pool, size);
	struct chunk *const chunk = last_chunk(history);
	char *const start = chunk->bytes.ptr + chunk->bytes.len;
	const uint32_t len = (uint32_t)entry.value.len;
	memcpy(start, &entry.time, sizeof entry.time);
	memcpy(start + sizeof entry.time, &len, sizeof len);
	memcpy(copy_padded(start + VALUE_OFFSET, entry.value), &len, sizeof len);
	chunk->bytes.len += size;
	chunk->newest = entry.time;
}

/* False if there is none. Entries before the cursor whose time is `forgettable` or earlier may be dropped. */
ALWAYS_INLINE bool history_at_cursor(struct history *history, struct history_pool *pool, instant forgettable,
                                     struct entry *entry)
{
	if (history->chunks.count == 0)
		return false;
	while (UNLIKELY(history->cursor == history->chunks.at[history->cursor_chunk].bytes.len)) {
		if (history->cursor_chunk + 1 == history->chunks.count)
			return false;
		history_enter_next_chunk(history, pool, forgettable);
	}
	*entry = entry_starting(history->chunks.at[history->cursor_chunk].bytes.ptr + history->cursor);
	return true;
}

/* Each is false if there is no such entry. */
bool history_before_cursor(struct history *history, struct history_pool *pool, struct entry *entry);
bool history_last(struct history *history, struct history_pool *pool, struct entry *entry);

/* These three take the entry that the matching function above just gave. */
void history_remove_last(struct history *history, struct entry last);

static inline void history_step_back(struct history *history, struct entry before_cursor)
{
	history->cursor -= before_cursor.value.len + ENTRY_OVERHEAD;
}

static inline void history_step_forward(struct history *history, struct entry at_cursor)
{
	history->cursor += at_cursor.value.len + ENTRY_OVERHEAD;
	prefetch(span_end(at_cursor.value) + PADDING);
}

void history_release(struct history *history, struct history_pool *pool);
