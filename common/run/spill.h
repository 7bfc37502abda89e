/* Sorts any number of records in bounded memory, by way of a spool.
 *
 * Records that come in order, or nearly, go almost straight to the spool, and take about a megabyte for each thread
 * however many there are. Others take up to the memory that is given. */
#pragma once

#include "base/memory.h"
#include "base/sort.h"
#include "base/spool.h"
#include "time/instant.h"

/* Records order by time, then by key as text_order_word has it, then by tie. Equal ones come in any order. */
struct record {
	instant time;             /* within 2^80 either way; not NO_TIME or END_OF_TIME */
	uint64_t tie;             /* below 2^63 */
	struct span key, payload; /* padded */
};

static inline int record_compare(const struct record *a, const struct record *b)
{
	if (a->time != b->time)
		return a->time < b->time ? -1 : 1;
	const int order = text_compare(a->key, b->key);
	return order != 0 ? order : COMPARE(a->tie, b->tie);
}

/* Appends bytes that order as the word does, and that hold no tab. */
static inline void record_key_add_word(struct buf *key, uint64_t word)
{
	enum { BYTES = 10 };
	char *const to = buf_reserve(key, BYTES);
	for (size_t i = BYTES; i-- > 0; word >>= 7)
		to[i] = (char)(word | 0x80);
	key->len += BYTES;
}

/* Appends one more cell, which orders the records of a key by this time. */
static inline void record_key_add_time(struct buf *key, instant time)
{
	buf_add_byte(key, '\t');
	for (size_t depth = 0; depth < 2; depth++)
		record_key_add_word(key, wide_order_word(time, 0, depth));
}

struct spill *spill_new(struct spool *spool, size_t threads, size_t memory);
void spill_free(struct spill *spill); /* takes NULL too */

/* Copies the record. Threads may call these at once, each with its own index. */
void spill_add(struct spill *spill, size_t thread, const struct record *record);

/* The same for records that come in long stretches of order, which need no sorting. */
void spill_add_sorted(struct spill *spill, size_t thread, const struct record *record);

/* The same, for a record that is known not to be before the thread's last. */
void spill_add_next(struct spill *spill, size_t thread, const struct record *record);

bool spill_is_empty(const struct spill *spill); /* nothing was ever added. Not while threads add */

/* The records in order, each valid until the next call; NULL after the last. The first call ends the adding. */
const struct record *spill_next(struct spill *spill);
