/* Each key gathers candidates, which are sorted and cut back whenever they have doubled. The last that stays is
 * then the threshold that a row must pass, which most rows fail at one comparison. */
#include "top_k.h"

#include "expr/keys.h"
#include "run/emit.h"

#include <stdlib.h>

/* What a row is ranked by. All zero is NULL in every type, so it stays so when a late type is settled. */
union rank {
	struct number number;
	duration since_no_time;
	const struct order_key *key;
};

struct candidate {
	union rank rank;
	uint64_t position;
	uint32_t len;
	char row[];
};

struct top_k {
	LIST(struct sort_item) candidates; /* of equals, the first read comes first */
	size_t kept;                       /* by the last cut */
	const struct candidate *threshold; /* NULL until the places are full */
	uint64_t first_position;
};

struct part {
	struct keymap by_key;
	struct arena memory;
	size_t bytes, bytes_cut; /* of the candidates in that memory, and of those among them that were cut */
};

struct top {
	struct stage stage;
	const struct top_spec *spec;
	const struct schema *schema;
	key_list keys;
	struct expr *by;
	struct part *parts;
	size_t threads;
	const struct sort_item *winners; /* while they are passed on */
};

static int compare_ranks(enum type type, const union rank *a, const union rank *b)
{
	if (type == TYPE_NUMBER)
		return number_compare(a->number, b->number);
	if (type == TYPE_TIME)
		return COMPARE(a->since_no_time, b->since_no_time);
	return a->key && b->key ? order_compare(a->key, b->key) : COMPARE(a->key != NULL, b->key != NULL);
}

static uint64_t rank_word(const void *context, const void *candidate, size_t depth)
{
	const enum type *const type = context;
	const union rank *const rank = candidate;
	if (*type == TYPE_NUMBER)
		return number_order_word(rank->number, depth);
	if (*type == TYPE_TIME)
		return rank->since_no_time > 0 ? wide_order_word(NO_TIME + rank->since_no_time, 0, depth) : 0;
	return rank->key ? order_key_word(rank->key, depth) : 0;
}

static size_t candidate_size(size_t row_len)
{
	return offsetof(struct candidate, row) + row_len;
}

/* Sorts the candidates, best first, and keeps those that have a place. */
static void cut(const struct top *top, struct top_k *top_k, enum type type, size_t threads)
{
	const struct top_spec *const spec = top->spec;
	struct sort_item *const items = top_k->candidates.at;
	const size_t count = top_k->candidates.count;
	/* Turned around before and after, so that equals keep their order. */
	if (!spec->reverse)
		reverse_items(items, count);
	sort_items(items, count, rank_word, &type, threads);
	if (!spec->reverse)
		reverse_items(items, count);
	size_t kept = spec->by ? (size_t)MIN(spec->limit, count) : 0;
	uint64_t places = kept;
	for (; kept < count && (spec->ties || !spec->by); kept++) {
		const bool is_tied = kept > 0 && items[kept].word == items[kept - 1].word &&
		                     compare_ranks(type, items[kept].item, items[kept - 1].item) == 0;
		if (!is_tied && places == spec->limit)
			break;
		places += !is_tied;
	}
	top_k->candidates.count = top_k->kept = kept;
	top_k->threshold = places == spec->limit ? items[kept - 1].item : NULL;
}

static struct candidate *new_candidate(struct part *part, struct span row, union rank rank, uint64_t position,
                                       enum type type)
{
	struct candidate *const candidate = arena_alloc(&part->memory, candidate_size(row.len));
	*candidate = (struct candidate){ rank, position, (uint32_t)row.len };
	copy_padded(candidate->row, row);
	if (type == TYPE_NUMBER && rank.number.kind == NUMBER_BIG)
		candidate->rank.number = number_copy(rank.number, &part->memory);
	else if (type != TYPE_NUMBER && type != TYPE_TIME && rank.key)
		candidate->rank.key = order_key_copy(rank.key, &part->memory);
	part->bytes += candidate_size(row.len);
	return candidate;
}

/* Frees the memory of the candidates that were cut, by moving the others. */
static void move_candidates(struct part *part, enum type type)
{
	struct arena old = part->memory;
	part->memory = (struct arena){ 0 };
	part->bytes = part->bytes_cut = 0;
	for (size_t id = 0; id < part->by_key.keys.count; id++) {
		struct top_k *const top_k = keymap_value(&part->by_key, id);
		for (size_t i = 0; i < top_k->candidates.count; i++) {
			const struct candidate *const from = top_k->candidates.at[i].item;
			top_k->candidates.at[i].item = new_candidate(part, (struct span){ from->row, from->len },
			                                             from->rank, from->position, type);
		}
		top_k->threshold = top_k->threshold ? top_k->candidates.at[top_k->kept - 1].item : NULL;
	}
	arena_free(&old);
}

static union rank *read_ranks(const struct top *top, struct evaluation at, enum type *type)
{
	const struct span *const cells = expr_cells(top->by, at);
	struct typing *const typing = expr_typing(top->by);
	*type = typing->type;
	const struct span *const texts =
	        *type == TYPE_NUMBER || *type == TYPE_TIME ? NULL : typing_await_values(typing, cells, at.batch, type);
	const struct number *const numbers = *type == TYPE_NUMBER ? expr_numbers(top->by, at) : NULL;
	const instant *const times = *type == TYPE_TIME ? expr_times(top->by, at) : NULL;
	const struct order_key *const keys =
	        texts && !numbers && !times ? typing_order_keys(typing, texts, typing->collation, at.batch) : NULL;
	union rank *const ranks = BATCH_VECTOR(at.batch, union rank);
	for (size_t row = 0; row < at.batch->count; row++) {
		if (numbers)
			ranks[row].number = numbers[row];
		else if (times)
			ranks[row].since_no_time = times[row] - NO_TIME;
		else if (keys && keys[row].class != ORDER_NULL)
			ranks[row] = (union rank){ .key = &keys[row] };
		else
			ranks[row] = (union rank){ .since_no_time = 0 };
		if (times && times[row] == NO_TIME && !top->spec->by)
			batch_reject(at.batch, row,
			             (struct bad_row){
			                     .column = typing->name, .text = cells[row], .problem = "is no time" });
	}
	return ranks;
}

static void push(struct stage *stage, struct batch *batch)
{
	enum { SLACK_BYTES = 1 << 17, BYTES_WORTH_MOVING = 1 << 18 };
	const struct top *const top = (struct top *)stage;
	const struct evaluation at = { .batch = batch };
	struct part *const part = &top->parts[batch->worker->index];
	enum type type;
	const union rank *const ranks = read_ranks(top, at, &type);
	const struct span *const keys = keys_join(&top->keys, at);
	uint32_t *const ids = memset(BATCH_VECTOR(batch, uint32_t), 0, batch->count * sizeof *ids);
	if (keys)
		keymap_add_all(&part->by_key, keys, batch->count, ids);
	else
		keymap_add(&part->by_key, EMPTY_SPAN);
	const int direction = top->spec->reverse ? -1 : 1;
	const bool takes_equals = top->spec->ties || !top->spec->by;
	const size_t slack = SLACK_BYTES / MAX(part->by_key.keys.count, 1) / candidate_size(batch->rows[0].len);
	for (size_t row = 0; row < batch->count; row++) {
		struct top_k *const top_k = (struct top_k *)(void *)part->by_key.values + ids[row];
		const int order =
		        top_k->threshold
		                ? COMPARE(compare_ranks(type, &ranks[row], &top_k->threshold->rank), 0) * direction
		                : 1;
		if (LIKELY(order < 0) || (order == 0 && !takes_equals) || batch->dropped[row])
			continue;
		if (top_k->candidates.count == 0)
			top_k->first_position = batch->position + row;
		LIST_ADD(top_k->candidates,
		         (struct sort_item){ .item = new_candidate(part, batch->rows[row], ranks[row],
		                                                   batch->position + row, type) });
		if (top_k->candidates.count < 2 * MAX(top_k->kept, top->spec->limit) + slack)
			continue;
		const size_t before = top_k->candidates.count;
		cut(top, top_k, type, 1);
		for (size_t i = top_k->kept; i < before; i++)
			part->bytes_cut +=
			        candidate_size(((const struct candidate *)top_k->candidates.at[i].item)->len);
	}
	if (part->bytes_cut > part->bytes / 2 + BYTES_WORTH_MOVING)
		move_candidates(part, type);
}

static uint64_t position_word(const void *context, const void *candidate, size_t depth)
{
	(void)context;
	(void)depth;
	return ((const struct candidate *)candidate)->position << 1;
}

static uint64_t appearance_word(const void *context, const void *top_k, size_t depth)
{
	(void)context;
	(void)depth;
	return ((const struct top_k *)top_k)->first_position << 1;
}

/* Moves every thread's candidates into the first part. */
static void gather(const struct top *top)
{
	for (struct part *part = top->parts + 1; part < top->parts + top->threads; part++) {
		for (size_t id = 0; id < part->by_key.keys.count; id++) {
			struct top_k *const from = keymap_value(&part->by_key, id);
			struct top_k *const into = keymap_value_of(&top->parts->by_key, part->by_key.keys.at[id]);
			if (from->candidates.count == 0)
				continue;
			if (into->candidates.count == 0 || from->first_position < into->first_position)
				into->first_position = from->first_position;
			LIST_RESERVE(into->candidates, from->candidates.count);
			memcpy(into->candidates.at + into->candidates.count, from->candidates.at,
			       from->candidates.count * sizeof(struct sort_item));
			into->candidates.count += from->candidates.count;
			free(from->candidates.at);
		}
	}
}

static void rank_key(void *context, size_t id, size_t thread)
{
	(void)thread;
	const struct top *const top = context;
	struct top_k *const top_k = keymap_value(&top->parts->by_key, id);
	const size_t threads = top->parts->by_key.keys.count == 1 ? top->threads : 1;
	sort_items(top_k->candidates.at, top_k->candidates.count, position_word, NULL, threads);
	if (top_k->candidates.count > 0)
		cut(top, top_k, expr_typing(top->by)->type, threads);
}

static void make_batch(void *context, struct batch *batch, size_t first)
{
	const struct top *const top = context;
	struct span *const rows = emit_start_rows(batch, top->winners + first, top->schema->columns.count);
	for (size_t row = 0; row < batch->count; row++) {
		const struct candidate *const candidate = top->winners[first + row].item;
		rows[row] = (struct span){ candidate->row, candidate->len };
	}
}

static void emit_top_rows(struct top *top)
{
	enum { BYTES_WORTH_THREADS = 1 << 20 };
	gather(top);
	const struct keymap *const by_key = &top->parts->by_key;
	const size_t count = by_key->keys.count;
	parallel_for(top->parts->bytes > BYTES_WORTH_THREADS ? top->threads : 1, count, rank_key, top);
	struct sort_item *const order = NEW(struct sort_item, count);
	for (size_t id = 0; id < count; id++)
		order[id].item = keymap_value(by_key, id);
	sort_items(order, count, appearance_word, NULL, top->threads);
	struct top_k all = { 0 };
	for (size_t i = 0; i < count; i++) {
		const struct top_k *const top_k = order[i].item;
		for (size_t place = 0; all.candidates.at && place < top_k->candidates.count; place++)
			LIST_ADD(all.candidates, top_k->candidates.at[place]);
		if (all.candidates.at)
			free(top_k->candidates.at);
		else
			all = *top_k;
	}
	struct emitter *const emitter = emitter_new(&top->stage, top->schema, top->threads);
	top->winners = all.candidates.at;
	emit_rows(emitter, all.candidates.count, false, make_batch, top);
	emitter_free(emitter);
	free(all.candidates.at);
	free(order);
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

static void finish(struct stage *stage)
{
	stage_open(stage->next);
	emit_top_rows((struct top *)stage);
	stage_finish(stage->next);
}

static void release(struct stage *stage)
{
	struct top *const top = (struct top *)stage;
	for (size_t thread = 0; thread < top->threads; thread++) {
		keymap_free(&top->parts[thread].by_key);
		arena_free(&top->parts[thread].memory);
	}
	free(top->parts);
	free(top->keys.at);
}

struct stage *top_stage_bind(struct run *run, const struct top_spec *spec)
{
	static const struct stage_ops ops = { .holds_rows = true, .push = push, .finish = finish, .release = release };
	struct top *const top = STAGE_NEW(struct top, &ops);
	top->spec = spec;
	top->schema = run_schema(run);
	top->threads = run_threads(run);
	top->parts = NEW(struct part, top->threads);
	for (size_t thread = 0; thread < top->threads; thread++)
		top->parts[thread].by_key = (struct keymap){ .value_size = sizeof(struct top_k), .trims = true };
	run_projection(run)->whole_rows = true;
	top->by = expr_of_column(run_scope(run), ranked_column(run, spec));
	expr_await_vote(top->by);
	run_find_time(run, schema_exact(top->schema, run_settings(run)->bucket));
	run_bind_where(run);
	top->keys = keys_bind_group(run_scope(run), spec->keys);
	return &top->stage;
}
