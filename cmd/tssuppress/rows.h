/* tssuppress's rows: what it reads of the input's, and how it passes survivors on. */
#pragma once

#include "expr/keys.h"
#include "run/emit.h"
#include "run/windowing.h"
#include "survivors.h"

struct suppress_spec {
	struct suppress_rule rule;
	const char *keys, *id; /* NULL where not given */
};

/* A query bound to its input. */
struct suppress_plan {
	struct suppress_rule rule;
	struct windowing windowing; /* if the rule has a grid */
	key_list keys;
	LIST(size_t) moved; /* the columns that the keys take the place of, from left to right */
	size_t id_column;   /* or NO_COLUMN */
	struct schema output;
};

void suppress_plan_bind(struct suppress_plan *plan, const struct suppress_spec *spec, struct run *run);
void suppress_plan_release(struct suppress_plan *plan);

/* What one batch has. */
struct suppress_rows {
	const struct suppress_plan *plan;
	struct batch *batch;
	const struct span **key_cells;
	const struct span *keys; /* joined; NULL if there are none */
};

struct suppress_rows suppress_rows_read(const struct suppress_plan *plan, struct batch *batch);
struct candidate suppress_candidate(const struct suppress_rows *rows, size_t row);             /* without its row */
struct span suppress_row_text(const struct suppress_rows *rows, size_t row, struct buf *room); /* the keys first */

/* Survivors on their way to the next stage. Empty when zeroed. */
struct outbox {
	LIST(struct outgoing) rows;
	struct arena texts;
	size_t bytes;
};

struct outgoing {
	struct span row;
	uint64_t count;
};

void outbox_add(void *outbox, const struct candidate *survivor);
void outbox_fill(const struct outbox *outbox, const struct suppress_plan *plan, struct batch *batch, size_t first);
void outbox_clear(struct outbox *outbox);
void outbox_release(struct outbox *outbox);

/* The stage for a run with a watermark, and the one that holds every survivor until the input ends. */
struct stage *live_stage_new(const struct suppress_plan *plan, struct run *run);
struct stage *sorting_stage_new(const struct suppress_plan *plan, struct run *run);
