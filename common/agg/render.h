/* Finishes groups into lines of TSV, with empty cells for NULL. One renderer for each thread. */
#pragma once

#include "agg/results.h"

/* Empty when zeroed but for the members before the blank line. */
struct renderer {
	const struct plan *plan;
	struct time_style style;
	const struct bucket_labels *labels;
	size_t thread;
	int32_t precision;
	struct batch *batch; /* of the result table; owned */

	struct time_writer *writer;
	struct buf written;
};

/* Appends a line for each of the groups [from, to), and releases their states. */
void render_groups(struct renderer *renderer, const struct group_list *groups, size_t from, size_t to, struct buf *out);
void renderer_free(struct renderer *renderer);

/* With 15 digits if it is inexact, and rounded as -p says. */
void render_number(struct buf *out, struct number number, bool inexact, int32_t precision, struct arena *arena);

/* A batch for a table of results, with vectors for the columns in use. */
struct batch *result_batch_new(const struct table *table);
void fail_on_bad_result(const struct batch *batch); /* one that an expression could not read */
