/* Private: the engine's state. grouping.c fills its groups, closing.c passes them on, and saved.c carries them from
 * one run to the next. */
#pragma once

#include "agg/engine.h"
#include "agg/series/series.h"
#include "agg/windows/hop.h"
#include "agg/windows/open_sessions.h"

/* What one worker keeps beside its table of groups. */
struct engine_local {
	struct window_cursor cursor;
	struct time_cursor buckets;
	struct bucket_labels labels;
};

struct engine {
	struct stage stage;
	const struct plan *plan;
	struct run *run;
	size_t threads;
	struct group_tables *tables;
	struct groups *parts; /* of those */
	struct spill *labels; /* of the windows of groups that are written out, if they keep theirs */
	struct engine_local *locals;
	struct series_set *series;
	struct open_sessions *open_sessions;
	struct hop *hop;
	struct results *results;
	instant due; /* the watermark that closes the next window */
	bool is_saved;
};

/* No row before this time can come any more. On a grid it is the end of the last window that ends by the watermark. */
instant engine_final_before(const struct engine *engine, instant watermark);

void engine_walk_series(struct engine *engine, instant bound); /* adds what the readings before it give */
void engine_open_results(struct engine *engine);               /* may be repeated */
void engine_write_out_labels(struct engine *engine, size_t thread);

/* For its stage_ops. */
instant engine_advance(struct stage *stage, instant watermark);
void engine_finish(struct stage *stage);
void engine_save(struct stage *stage, instant watermark, struct buf *out);
void engine_restore(struct stage *stage, struct decoder *in);
