/* Each worker gathers candidates, and writes them out whenever they outgrow its share of the memory. */
#include "top_k.h"

#include "expr/keys.h"
#include "run/emit.h"
#include "spilled.h"

#include <stdlib.h>

/* So many best rows of all are a sort, which is no slower in short runs and then needs little memory. */
enum { MANY_PLACES = 1 << 18, SHORT_RUN_BYTES = 24 << 20 };

/* One candidate in so many stands for the others of a run. */
enum { SAMPLE_STRIDE = 256 };

struct local {
	struct candidates samples;
	LIST(struct span) rows; /* that it has claimed for the output */
	struct arena row_bytes;
	char padding[CACHE_LINE]; /* keeps threads off each other's cache lines */
};

struct top {
	struct stage stage;
	const struct top_spec *spec;
	struct top_spec sample_spec;
	const struct schema *schema;
	key_list keys;
	struct expr *by;
	size_t threads, share; /* of the memory, for each table */
	struct candidates *tables;
	struct local *locals;
	struct spilled *spilled;
	const struct sort_item *winners; /* while they are passed on */
};

/* Without keys, the runs that were written still give a threshold: each sample has SAMPLE_STRIDE rows of its own that
 * are as good. It keeps most of a long input off the disk. */
static void write_out_with_threshold(const struct top *top, size_t thread, enum type type)
{
	struct candidates *const table = &top->tables[thread], *const samples = &top->locals[thread].samples;
	spilled_add(top->spilled, thread, table, type);
	const struct top_k *const run = keymap_value_of(&table->by_key, EMPTY_SPAN);
	for (size_t i = SAMPLE_STRIDE - 1; i < run->candidates.count; i += SAMPLE_STRIDE)
		candidates_add_rank(samples, *(const union rank *)run->candidates.at[i].item, type);
	candidates_free(table);
	if (candidates_bytes(samples) > top->share / 2)
		candidates_free(samples);
	const struct top_k *const best = keymap_value_of(&samples->by_key, EMPTY_SPAN);
	((struct top_k *)keymap_value_of(&table->by_key, EMPTY_SPAN))->threshold = best->threshold;
}

static void write_out(const struct top *top, size_t thread, enum type type)
{
	spilled_add(top->spilled, thread, &top->tables[thread], type);
	candidates_free(&top->tables[thread]);
}

static void push(struct stage *stage, struct batch *batch)
{
	const struct top *const top = (struct top *)stage;
	const size_t thread = batch->worker->index;
	enum type type;
	const union rank *const ranks = ranks_read(top->spec, top->by, batch, &type);
	const struct span *const keys = keys_join(&top->keys, (struct evaluation){ .batch = batch });
	candidates_add_batch(&top->tables[thread], batch, keys, ranks, type);
	if (candidates_bytes(&top->tables[thread]) <= top->share)
		return;
	if (!keys && top->spec->by)
		write_out_with_threshold(top, thread, type);
	else
		write_out(top, thread, type);
}

static void make_held_batch(void *context, struct batch *batch, size_t first)
{
	const struct top *const top = context;
	struct span *const rows = emit_start_rows(batch, top->winners + first, top->schema->columns.count);
	for (size_t row = 0; row < batch->count; row++)
		rows[row] = candidate_row(top->winners[first + row].item);
}

static void emit_held(struct top *top, struct emitter *emitter)
{
	size_t count;
	struct sort_item *const winners =
	        candidates_choose(top->tables, top->threads, expr_typing(top->by)->type, &count);
	top->winners = winners;
	emit_rows(emitter, count, false, make_held_batch, top);
	free(winners);
}

static void write_out_rest(void *context, size_t index, size_t thread)
{
	(void)thread;
	const struct top *const top = context;
	write_out(top, index, expr_typing(top->by)->type);
}

static size_t claim_spilled(void *context, size_t thread)
{
	enum { BYTES_WORTH_A_TURN = 256 << 10 };
	const struct top *const top = context;
	struct local *const local = &top->locals[thread];
	local->rows.count = 0;
	arena_reset(&local->row_bytes);
	struct span row;
	for (size_t bytes = 0; bytes < BYTES_WORTH_A_TURN; bytes += sizeof row + row.len) {
		if (!spilled_next(top->spilled, &row))
			break;
		LIST_ADD(local->rows, arena_copy_padded(&local->row_bytes, row));
	}
	return local->rows.count;
}

static void make_spilled_batch(void *context, struct batch *batch, size_t first)
{
	const struct top *const top = context;
	batch->row_width = top->schema->columns.count;
	batch->rows = top->locals[batch->worker->index].rows.at + first;
}

static void finish(struct stage *stage)
{
	struct top *const top = (struct top *)stage;
	stage_open(stage->next);
	struct emitter *const emitter = emitter_new(stage, top->schema, top->threads);
	if (spilled_is_empty(top->spilled)) {
		emit_held(top, emitter);
	} else {
		parallel_for(top->threads, top->threads, write_out_rest, top);
		emit_claimed(emitter, claim_spilled, make_spilled_batch, top);
	}
	emitter_free(emitter);
	stage_finish(stage->next);
}

static void release(struct stage *stage)
{
	struct top *const top = (struct top *)stage;
	for (size_t thread = 0; thread < top->threads; thread++) {
		candidates_free(&top->tables[thread]);
		candidates_free(&top->locals[thread].samples);
		free(top->locals[thread].rows.at);
		arena_free(&top->locals[thread].row_bytes);
	}
	spilled_free(top->spilled);
	free(top->tables);
	free(top->locals);
	free(top->keys.at);
}

static size_t ranked_column(struct run *run, const struct top_spec *spec)
{
	struct schema *const schema = run_schema(run);
	const struct span bucket = run_settings(run)->bucket;
	if (spec->by)
		return schema_require(schema, span_of(spec->by));
	if (schema_exact(schema, bucket) == NO_COLUMN && !schema->open_ended) {
		struct buf names = { 0 };
		schema_list_names(schema, &names);
		fail(EXIT_USAGE, "no column %s among %s (tsbucket adds it, or -b ranks rows by another)",
		     show(bucket).text, buf_string(&names));
	}
	const size_t column = schema_require(schema, bucket);
	if (!schema->columns.at[column].typing->voted)
		typing_declare(schema->columns.at[column].typing, TYPE_TIME);
	return column;
}

static void make_tables(struct top *top, const struct run *run)
{
	const struct top_spec *const spec = top->spec;
	top->threads = run_threads(run);
	/* The other half is for growing a table's lists, and for moving its candidates. */
	top->share = run_memory(run) / top->threads / 2;
	if (top->keys.count == 0 && spec->by && spec->limit >= MANY_PLACES)
		top->share = MIN(top->share, SHORT_RUN_BYTES);
	top->sample_spec = (struct top_spec){ .by = spec->by,
		                              .limit = (spec->limit + SAMPLE_STRIDE - 1) / SAMPLE_STRIDE,
		                              .reverse = spec->reverse };
	top->tables = NEW(struct candidates, top->threads);
	top->locals = NEW(struct local, top->threads);
	for (size_t thread = 0; thread < top->threads; thread++) {
		top->tables[thread] = candidates_empty(spec);
		top->locals[thread].samples = candidates_empty(&top->sample_spec);
	}
	top->spilled = spilled_new(spec, top->keys.count > 0, run);
}

struct stage *top_stage_bind(struct run *run, const struct top_spec *spec)
{
	static const struct stage_ops ops = { .holds_rows = true, .push = push, .finish = finish, .release = release };
	struct top *const top = STAGE_NEW(struct top, &ops);
	top->spec = spec;
	top->schema = run_schema(run);
	run_projection(run)->whole_rows = true;
	top->by = expr_of_column(run_scope(run), ranked_column(run, spec));
	expr_await_vote(top->by);
	run_find_time(run, schema_exact(top->schema, run_settings(run)->bucket));
	run_bind_where(run);
	top->keys = keys_bind_group(run_scope(run), spec->keys);
	make_tables(top, run);
	return &top->stage;
}
