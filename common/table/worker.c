#include "table/worker.h"

#include <stdlib.h>

void worker_await_turn(const struct worker *worker)
{
	if (worker->order)
		turnstile_enter(worker->order, worker->ticket);
}

void worker_reject(struct worker *worker, struct bad_row bad)
{
	enum { MORE_THAN_IS_SHOWN = 80 };
	if (!bad.text.ptr)
		bad.text = bad.line;
	bad.text.len = MIN(bad.text.len, MORE_THAN_IS_SHOWN);
	bad.text = arena_copy(&worker->bad_texts, bad.text);
	LIST_ADD(worker->bad, bad);
	worker->stopped |= worker->stops_at_bad || bad.severity != BAD_ROW;
}

void worker_forget_bad(struct worker *worker)
{
	worker->bad.count = 0;
	worker->stopped = false;
	arena_reset(&worker->bad_texts);
}

void worker_release(struct worker *worker)
{
	free(worker->bad.at);
	arena_free(&worker->bad_texts);
}
