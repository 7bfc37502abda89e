/* Private: the starts, or the ends, of a snapshot's rows as they are read back. They come by time and key. Those that
 * are put off then come again, by key and time. */
#pragma once

#include "run/run.h"
#include "run/spill.h"

/* Zeroed but for `run` and `by_time`, which it does not own. Call event_stream_advance first. */
struct event_stream {
	struct run *run;
	struct spill *by_time, *by_key;
	const struct record *next; /* NULL after the last */
	bool is_by_key;
	struct record unpacked;
	struct buf key, payload;
};

void event_stream_unpack_next(struct event_stream *stream);

static inline void event_stream_advance(struct event_stream *stream)
{
	if (UNLIKELY(stream->is_by_key))
		event_stream_unpack_next(stream);
	else
		stream->next = spill_next(stream->by_time);
}

void event_stream_put_off(struct event_stream *stream);   /* the next event; and advances */
void event_stream_go_by_key(struct event_stream *stream); /* after the last by time */
void event_stream_release(struct event_stream *stream);
