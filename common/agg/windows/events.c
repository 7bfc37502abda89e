#include "agg/windows/events.h"

void event_stream_put_off(struct event_stream *stream)
{
	const struct record *const event = stream->next;
	if (!stream->by_key)
		stream->by_key = spill_new(run_spool(stream->run), 1, run_memory(stream->run) / 8);
	stream->key.len = stream->payload.len = 0;
	buf_add(&stream->key, event->key);
	record_key_add_time(&stream->key, event->time);
	encode_wide(&stream->payload, event->time);
	buf_add(&stream->payload, event->payload);
	/* The tie tells where the event's own key ends. */
	spill_add(stream->by_key, 0,
	          &(struct record){ 0, event->key.len, buf_span(&stream->key), buf_span(&stream->payload) });
	event_stream_advance(stream);
}

void event_stream_unpack_next(struct event_stream *stream)
{
	const struct record *const packed = stream->by_key ? spill_next(stream->by_key) : NULL;
	stream->next = packed ? &stream->unpacked : NULL;
	if (!packed)
		return;
	struct decoder in = decoder_of(packed->payload);
	stream->unpacked.time = decode_wide(&in);
	stream->unpacked.key = (struct span){ packed->key.ptr, (size_t)packed->tie };
	stream->unpacked.payload = span_between(in.at, in.end);
}

void event_stream_go_by_key(struct event_stream *stream)
{
	stream->is_by_key = true;
	event_stream_advance(stream);
}

void event_stream_release(struct event_stream *stream)
{
	spill_free(stream->by_key);
	buf_free(&stream->key);
	buf_free(&stream->payload);
}
