#include "post/series/history.h"

#include <stdlib.h>

static struct entry entry_ending(const char *end)
{
	uint32_t len;
	memcpy(&len, end - sizeof len, sizeof len);
	return entry_starting(end - len - ENTRY_OVERHEAD);
}

static void drop_chunk(struct chunk *chunk, struct history_pool *pool)
{
	if (!chunk->bytes.ptr)
		spool_drop(pool->spool, chunk->page);
	pool->resident -= chunk->bytes.capacity;
	buf_free(&chunk->bytes);
}

static void load_chunk(struct chunk *chunk, struct history_pool *pool)
{
	if (chunk->bytes.ptr)
		return;
	spool_take(pool->spool, chunk->page, &chunk->bytes);
	pool->resident += chunk->bytes.capacity;
}

static void leave_chunk(struct history *history, struct history_pool *pool, size_t index)
{
	const bool is_in_use = index == history->cursor_chunk || index + 1 == history->chunks.count;
	if (pool->resident <= pool->budget || is_in_use || index < history->first)
		return;
	struct chunk *const chunk = &history->chunks.at[index];
	chunk->page = spool_put(pool->spool, buf_span(&chunk->bytes));
	pool->resident -= chunk->bytes.capacity;
	buf_free(&chunk->bytes);
}

static void close_gap_before_first(struct history *history)
{
	history->chunks.count -= history->first;
	history->cursor_chunk -= history->first;
	memmove(history->chunks.at, history->chunks.at + history->first, history->chunks.count * sizeof(struct chunk));
	history->first = 0;
}

void history_start_chunk(struct history *history, struct history_pool *pool, size_t entry_size)
{
	enum { DOUBLINGS_MOST = 7 };
	if (history->chunks.count > 0 && last_chunk(history)->bytes.len == 0) {
		struct chunk *const empty = last_chunk(history);
		pool->resident -= empty->bytes.capacity;
		buf_reserve(&empty->bytes, entry_size);
		pool->resident += empty->bytes.capacity;
		return;
	}
	if (history->first > history->chunks.count / 2)
		close_gap_before_first(history);
	/* Long histories get long chunks, as far as the two that each has in use take a quarter of the budget. */
	const size_t suitable = (size_t)CHUNK_BYTES_LEAST
	                        << MIN(history->chunks.count - history->first, DOUBLINGS_MOST);
	const size_t affordable = MAX(pool->budget / 8 / pool->history_count, CHUNK_BYTES_LEAST);
	struct chunk chunk = { 0 };
	buf_reserve(&chunk.bytes, MAX(MIN(suitable, affordable), entry_size));
	pool->resident += chunk.bytes.capacity;
	LIST_ADD(history->chunks, chunk);
	if (history->chunks.count > 1)
		leave_chunk(history, pool, history->chunks.count - 2);
}

bool history_last(struct history *history, struct history_pool *pool, struct entry *entry)
{
	if (history->chunks.count == 0)
		return false;
	if (last_chunk(history)->bytes.len == 0) {
		if (history->chunks.count == history->first + 1)
			return false;
		drop_chunk(last_chunk(history), pool);
		history->chunks.count--;
		load_chunk(last_chunk(history), pool);
		if (history->cursor_chunk == history->chunks.count) {
			history->cursor_chunk--;
			history->cursor = last_chunk(history)->bytes.len;
		}
	}
	*entry = entry_ending(span_end(buf_span(&last_chunk(history)->bytes)));
	return true;
}

void history_remove_last(struct history *history, struct entry last)
{
	struct buf *const bytes = &last_chunk(history)->bytes;
	bytes->len -= last.value.len + ENTRY_OVERHEAD;
	if (history->cursor_chunk + 1 == history->chunks.count)
		history->cursor = MIN(history->cursor, bytes->len);
}

void history_enter_next_chunk(struct history *history, struct history_pool *pool, instant forgettable)
{
	const size_t left = history->cursor_chunk++;
	history->cursor = 0;
	while (history->first <= left && history->chunks.at[history->first].newest <= forgettable)
		drop_chunk(&history->chunks.at[history->first++], pool);
	leave_chunk(history, pool, left);
	load_chunk(&history->chunks.at[history->cursor_chunk], pool);
}

bool history_before_cursor(struct history *history, struct history_pool *pool, struct entry *entry)
{
	if (history->cursor == 0) {
		if (history->cursor_chunk == history->first)
			return false;
		struct chunk *const earlier = &history->chunks.at[--history->cursor_chunk];
		leave_chunk(history, pool, history->cursor_chunk + 1);
		load_chunk(earlier, pool);
		history->cursor = earlier->bytes.len;
	}
	*entry = entry_ending(history->chunks.at[history->cursor_chunk].bytes.ptr + history->cursor);
	return true;
}

void history_release(struct history *history, struct history_pool *pool)
{
	for (size_t i = history->first; i < history->chunks.count; i++)
		drop_chunk(&history->chunks.at[i], pool);
	free(history->chunks.at);
}
