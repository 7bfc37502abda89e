#include "agg/render.h"

#include "value/arithmetic.h"

enum { GROUPS_IN_BATCH = 128 };

struct batch *result_batch_new(const struct table *table)
{
	struct batch *const batch = batch_new(table->columns.count, GROUPS_IN_BATCH);
	for (size_t column = 0; column < table->columns.count; column++)
		if (table->columns.at[column].used)
			batch_use_column(batch, column);
	batch->stop_at_bad = true;
	return batch;
}

void fail_on_bad_result(const struct batch *batch)
{
	if (batch->bad.count == 0)
		return;
	const struct bad_row *const bad = &batch->bad.at[batch->bad.count - 1];
	fail(EXIT_DATA, "in the results, %s: \"%s\" %s", show(bad->column).text, show(bad->text).text, bad->problem);
}

void render_number(struct buf *out, struct number number, bool inexact, int32_t precision, struct arena *arena)
{
	if (inexact || precision != NO_PRECISION)
		number = number_round(number, inexact ? SHOWN_DIGITS : INT32_MAX, precision, arena);
	number_write(out, number);
}

static void evaluate(const struct renderer *renderer, const struct expr *expr, struct value *values)
{
	const struct evaluation at = { renderer->batch, renderer->thread, NULL };
	const struct number *const numbers = expr_computes_number(expr) ? expr_numbers(expr, at) : NULL;
	const struct span *const texts = numbers ? NULL : expr_texts(expr, at);
	fail_on_bad_result(at.batch);
	for (size_t row = 0; row < at.batch->count; row++)
		values[row] = numbers ? (struct value){ .number = numbers[row] } : (struct value){ .text = texts[row] };
}

/* The values of one result for the groups in the batch, and its cells if a later result reads them. */
static struct value *finish_result(struct renderer *renderer, size_t index, const struct sort_item *groups)
{
	const struct result *const result = &renderer->plan->results.at[index];
	struct batch *const batch = renderer->batch;
	struct value *const values = BATCH_VECTOR(batch, struct value);
	const struct finish_context context = { result->slot, result->fraction, &batch->scratch };
	if (result->expr)
		evaluate(renderer, result->expr, values);
	for (size_t row = 0; !result->expr && row < batch->count; row++)
		values[row] = result->function ? result->function->finish(((struct group *)groups[row].item)->state +
		                                                                  result->slot->offset,
		                                                          &context)
		                               : (struct value){ .text = result->constant };
	for (size_t row = 0; batch->cells[index] && row < batch->count; row++) {
		renderer->written.len = 0;
		number_write(&renderer->written, values[row].number);
		batch->cells[index][row] = values[row].text.ptr
		                                   ? values[row].text
		                                   : arena_copy(&batch->scratch, buf_span(&renderer->written));
	}
	return values;
}

static void write_value(const struct renderer *renderer, const struct column *column, struct value value,
                        struct buf *out)
{
	const int32_t precision = renderer->precision;
	struct arena *const scratch = &renderer->batch->scratch;
	const bool may_round = (precision != NO_PRECISION || column->inexact) && column->typing->type == TYPE_NUMBER;
	if (!value.text.ptr || (may_round && !number_parse(value.text, LIMITS_OF_SUMS, scratch, &value.number)))
		render_number(out, value.number, column->inexact, precision, scratch);
	else
		buf_add_padded(out, value.text);
}

static void write_cell(struct buf *out, struct span cell)
{
	char *const end = copy_padded(buf_reserve(out, cell.len + 1), cell);
	*end = '\t';
	buf_commit(out, end + 1);
}

/* The keys, the window and the resolution, each followed by a tab. *bucket is the text of the row before. */
static void write_lead(struct renderer *renderer, struct span key, struct group *group, bool same_window,
                       struct span *bucket, struct buf *out)
{
	const struct plan *const plan = renderer->plan;
	const struct span resolution = plan->keeps_resolution ? span_cut_last(&key, '\t') : EMPTY_SPAN;
	if (plan->keys.count > plan->keeps_resolution)
		write_cell(out, key);
	if (plan->has_windows && (!same_window || plan->spec->snapshot))
		*bucket = renderer->labels ? bucket_labels_text(renderer->labels, group_window(group))
		                           : time_writer_text(renderer->writer, group_window(group));
	if (plan->has_windows)
		write_cell(out, *bucket);
	if (plan->spec->snapshot)
		write_cell(out, time_writer_text(renderer->writer, *window_end_in(group->state)));
	if (plan->keeps_resolution)
		write_cell(out, resolution);
}

static void render_batch(struct renderer *renderer, const struct group_list *groups, size_t from, struct buf *out)
{
	const struct plan *const plan = renderer->plan;
	struct batch *const batch = renderer->batch;
	for (size_t row = 0; row < batch->count; row++)
		prefetch_group(group_at(groups, from + row), plan->state_size);
	const struct value **const values = arena_alloc(&batch->scratch, plan->results.count * sizeof *values);
	for (size_t i = 0; i < plan->results.count; i++)
		values[i] = finish_result(renderer, i, groups->items.at + from);
	for (size_t row = 0; row < batch->count; row++)
		prefetch(groups->keys.at[group_at(groups, from + row)->key].ptr);
	struct span bucket = EMPTY_SPAN;
	for (size_t row = 0; row < batch->count; row++) {
		struct group *const group = group_at(groups, from + row);
		const size_t start = out->len;
		write_lead(renderer, groups->keys.at[group->key], group,
		           row > 0 && group_window(group_at(groups, from + row - 1)) == group_window(group), &bucket,
		           out);
		for (size_t i = 0; i < plan->results.count; i++) {
			if (!plan->results.at[i].shown)
				continue;
			write_value(renderer, &plan->result_table.columns.at[i], values[i][row], out);
			buf_add_byte(out, '\t');
		}
		if (out->len > start)
			out->ptr[out->len - 1] = '\n';
		plan_release(plan, group->state);
	}
}

void render_groups(struct renderer *renderer, const struct group_list *groups, size_t from, size_t to, struct buf *out)
{
	if (!renderer->writer)
		renderer->writer = time_writer_new(renderer->style);
	for (; from < to; from += renderer->batch->count) {
		batch_clear(renderer->batch);
		renderer->batch->count = MIN(to - from, renderer->batch->capacity);
		render_batch(renderer, groups, from, out);
	}
}

void renderer_free(struct renderer *renderer)
{
	batch_free(renderer->batch);
	time_writer_free(renderer->writer);
	buf_free(&renderer->written);
}
