#include "output/kept_rows.h"

#include "base/memory.h"
#include "base/threads.h"

#include <stdlib.h>

enum { ITEMS_IN_SLICE = 4096, ITEMS_AT_ONCE = 64 };

struct writing {
	struct output *output;
	const struct sort_item *items;
	size_t count;
	line_maker *make;
	const void *context;
	struct buf *bufs;
	struct turnstile order;
};

static void write_slice(void *context, size_t index, size_t thread)
{
	struct writing *const writing = context;
	struct buf out = writing->bufs[thread];
	out.len = 0;
	const size_t end = MIN((index + 1) * ITEMS_IN_SLICE, writing->count);
	for (size_t from = index * ITEMS_IN_SLICE; from < end; from += ITEMS_AT_ONCE) {
		const size_t count = MIN(end - from, ITEMS_AT_ONCE);
		for (size_t i = from; i < from + count; i++) {
			prefetch(writing->items[i].item);
			prefetch((const char *)writing->items[i].item + 64);
		}
		writing->make(writing->context, writing->items + from, count, &out);
	}
	writing->bufs[thread] = out;
	turnstile_enter(&writing->order, index);
	writing->output->write(writing->output, buf_span(&out));
	turnstile_leave(&writing->order);
}

void write_lines(struct output *output, const struct sort_item *items, size_t count, line_maker *make,
                 const void *context, size_t threads)
{
	struct writing writing = { output, items, count, make, context, NEW(struct buf, threads), TURNSTILE_INIT };
	parallel_for(threads, (count + ITEMS_IN_SLICE - 1) / ITEMS_IN_SLICE, write_slice, &writing);
	for (size_t thread = 0; thread < threads; thread++)
		buf_free(&writing.bufs[thread]);
	free(writing.bufs);
}
