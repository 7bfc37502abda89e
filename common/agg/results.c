#include "agg/results.h"

#include "agg/render.h"
#include "post/fill.h"

#include <stdlib.h>

struct local {
	struct renderer renderer;
	struct batch *cells; /* of the output table, for --having */
	struct buf lines, sifted;
};

struct results {
	struct plan *plan;
	struct output *output;
	size_t threads;
	struct local *locals;
	bool begun;

	struct table table; /* of the output, with the results that a late type may yet take out */
	size_t lead_count;  /* the columns before the results */
	struct scope scope;
	const struct expr *having;
	LIST(size_t) written; /* the columns that stay */

	LIST(const struct agg_slot *) running;
	struct keymap totals; /* for each key, a sum for each running term */
	struct fill *fill;
	size_t built_weight;

	struct turnstile order;
	size_t slices_before;
	const struct group_list *groups;
	size_t count, slice_size;
};

static struct column *add_column(struct results *results, struct span name, struct typing *typing)
{
	if (table_exact(&results->table, name) != NO_COLUMN)
		fail(EXIT_USAGE, "two outputs have the name %s (NAME=... gives one another)", show(name).text);
	const size_t index = table_add(&results->table, name);
	struct column *const column = &results->table.columns.at[index];
	column->typing = typing ? typing : column->typing;
	return column;
}

static void add_window_columns(struct results *results)
{
	const struct span bucket = results->scope.settings->bucket;
	struct buf end = { 0 };
	buf_add(&end, bucket);
	buf_add(&end, SPAN("_end"));
	typing_declare(add_column(results, bucket, NULL)->typing, TYPE_TIME);
	if (results->plan->spec->snapshot)
		typing_declare(add_column(results, buf_span(&end), NULL)->typing, TYPE_TIME);
	buf_free(&end);
}

static void lay_out_columns(struct results *results)
{
	const struct plan *const plan = results->plan;
	const size_t key_count = plan->keys.count - plan->keeps_resolution;
	for (size_t i = 0; i <= plan->keys.count; i++) {
		if (i == key_count && plan->has_windows)
			add_window_columns(results);
		if (i < plan->keys.count)
			add_column(results, plan->keys.at[i].name, expr_typing(plan->keys.at[i].expr));
	}
	results->lead_count = results->table.columns.count;
	for (size_t i = 0; i < plan->results.count; i++)
		if (plan->results.at[i].shown)
			add_column(results, plan->results.at[i].name, plan->result_table.columns.at[i].typing);
}

struct results *results_new(struct plan *plan, struct output *output)
{
	const struct run_settings *const settings = plan->input.settings;
	struct results *const results = NEW(struct results, 1);
	*results = (struct results){
		.plan = plan, .output = output, .threads = run_threads(plan->input.run), .order = TURNSTILE_INIT
	};
	results->locals = NEW(struct local, results->threads);
	results->table.form = (struct time_form){ settings->time_out ? settings->time_out : settings->input.form.format,
		                                  settings->zone, settings->input.form.now, UNIT_BY_SIZE };
	results->scope = (struct scope){ .table = &results->table, .settings = settings, .limits = LIMITS_OF_SUMS };
	lay_out_columns(results);
	results->table.open_ended = plan->input.table->open_ended;
	if (plan->spec->having) {
		const struct syntax_source source = scope_source(&results->scope, "--having", plan->spec->having);
		results->having = expr_bind(&results->scope, syntax_parse(&source));
	}
	for (const struct result *result = plan->results.at; result < plan->results.at + plan->results.count;
	     result++) {
		bool is_new = result->function && result->function->gap == GAP_RUNNING;
		for (size_t i = 0; is_new && i < results->running.count; i++)
			is_new = results->running.at[i] != result->slot;
		if (is_new)
			LIST_ADD(results->running, result->slot);
	}
	results->totals.value_size = results->running.count * sizeof(struct sum);
	return results;
}

/* Interpolation must see the values before -p has rounded them. */
static bool rounds_last(const struct agg_spec *spec)
{
	return spec->fill == FILL_LINEAR && spec->precision != NO_PRECISION;
}

static bool sifts(const struct results *results)
{
	return results->having || results->plan->spec->empty || rounds_last(results->plan->spec);
}

static void round_cells(const struct results *results, struct local *local)
{
	struct batch *const batch = local->cells;
	for (size_t column = results->lead_count; column < batch->column_count; column++) {
		if (results->table.columns.at[column].typing->type != TYPE_NUMBER)
			continue;
		for (struct span *cell = batch->cells[column]; cell < batch->cells[column] + batch->count; cell++) {
			struct number number;
			if (number_parse(*cell, LIMITS_OF_SUMS, &batch->scratch, &number))
				continue;
			local->lines.len = 0;
			render_number(&local->lines, number, false, results->plan->spec->precision, &batch->scratch);
			*cell = arena_copy(&batch->scratch, buf_span(&local->lines));
		}
	}
}

/* Applies --having and --empty to lines as they would be written. */
static struct span sift(const struct results *results, struct local *local, struct span lines)
{
	const char *const empty = results->plan->spec->empty;
	if (!sifts(results))
		return lines;
	struct batch *const batch = local->cells;
	local->sifted.len = 0;
	while (lines.len > 0) {
		batch_clear(batch);
		for (struct span line; lines.len > 0 && batch->count < batch->capacity; batch->count++) {
			span_split(&lines, '\n', &line);
			batch->lines[batch->count] = line;
			for (size_t i = 0; i < results->written.count; i++)
				span_split(&line, '\t', &batch->cells[results->written.at[i]][batch->count]);
		}
		if (rounds_last(results->plan->spec))
			round_cells(results, local);
		if (results->having)
			expr_filter(results->having, batch, local->renderer.thread);
		fail_on_bad_result(batch);
		for (size_t row = 0; row < batch->count; row++) {
			for (size_t i = 0; !batch->dropped[row] && i < results->written.count; i++) {
				const struct span cell = batch->cells[results->written.at[i]][row];
				buf_add(&local->sifted,
				        cell.len == 0 && empty && i >= results->lead_count ? span_of(empty) : cell);
				buf_add_byte(&local->sifted, i + 1 < results->written.count ? '\t' : '\n');
			}
		}
	}
	return buf_span(&local->sifted);
}

static void write_filled(void *context, struct span lines)
{
	struct results *const results = context;
	results->locals->cells->order = NULL;
	results->output->write(results->output, sift(results, results->locals, lines));
}

static struct batch *new_output_batch(const struct results *results)
{
	struct batch *const batch = result_batch_new(&results->table);
	for (size_t column = 0; column < batch->column_count && sifts(results); column++) {
		batch_use_column(batch, column);
		for (size_t row = 0; row < batch->capacity; row++)
			batch->cells[column][row] = EMPTY_SPAN;
	}
	return batch;
}

void results_begin(struct results *results, struct time_style style, const struct bucket_labels *labels)
{
	struct plan *const plan = results->plan;
	if (results->begun)
		return;
	results->begun = true;
	plan_settle(plan);
	for (size_t column = 0; column < results->lead_count; column++)
		LIST_ADD(results->written, column);
	for (size_t i = 0; i < plan->results.count; i++)
		if (plan->results.at[i].shown)
			LIST_ADD(results->written, table_exact(&results->table, plan->results.at[i].name));
	struct span *const names = NEW(struct span, results->written.count);
	for (size_t i = 0; i < results->written.count; i++)
		names[i] = results->table.columns.at[results->written.at[i]].name;
	results->output->begin(results->output,
	                       &(struct heading){ names, results->written.count,
	                                          plan->keys.count - plan->keeps_resolution, plan->has_windows,
	                                          plan->spec->grid, plan->spec->empty });
	free(names);
	for (size_t thread = 0; thread < results->threads; thread++)
		results->locals[thread].renderer =
		        (struct renderer){ .plan = plan,
			                   .style = style,
			                   .labels = labels,
			                   .thread = thread,
			                   .precision =
			                           rounds_last(plan->spec) ? NO_PRECISION : plan->spec->precision };
	results->locals->cells = new_output_batch(results);
	if (plan->spec->fill != FILL_NONE)
		results->fill = fill_new(plan, style, write_filled, results);
}

/* Makes the state of each total the sum of its key's windows so far. */
static void run_totals(struct results *results, const struct group_list *groups, size_t count)
{
	for (size_t i = 0; results->running.count > 0 && i < count; i++) {
		struct group *const group = group_at(groups, i);
		struct span key = groups->keys.at[group->key];
		if (results->plan->keeps_resolution)
			span_cut_last(&key, '\t');
		struct sum *const totals = keymap_value_of(&results->totals, key);
		for (size_t slot = 0; slot < results->running.count; slot++) {
			struct sum *const own =
			        (struct sum *)(void *)(group->state + results->running.at[slot]->offset);
			sum_merge(&totals[slot], own);
			sum_release(own);
			sum_merge(own, &totals[slot]);
		}
	}
}

static void write_slice(void *context, size_t index, size_t thread)
{
	struct results *const results = context;
	struct local *const local = &results->locals[thread];
	if (!local->renderer.batch)
		local->renderer.batch = result_batch_new(&results->plan->result_table);
	if (!local->cells)
		local->cells = new_output_batch(results);
	local->renderer.batch->order = local->cells->order = &results->order;
	local->renderer.batch->block = local->cells->block = results->slices_before + index;
	const size_t from = index * results->slice_size, to = MIN(from + results->slice_size, results->count);
	local->lines.len = 0;
	render_groups(&local->renderer, results->groups, from, to, &local->lines);
	const struct span lines =
	        results->fill ? buf_span(&local->lines) : sift(results, local, buf_span(&local->lines));
	turnstile_enter(&results->order, results->slices_before + index);
	if (results->fill)
		fill_take(results->fill, results->groups, from, lines);
	else
		results->output->write(results->output, lines);
	turnstile_leave(&results->order);
}

void results_take(struct results *results, const struct group_list *groups, size_t count)
{
	enum { SLICE_MAX = 2048, VALUES_WORTH_THREADS = 1 << 16 };
	run_totals(results, groups, count);
	size_t weight = 0;
	for (size_t i = 0; count <= SLICE_MAX && i < count; i++)
		weight += plan_weight(results->plan, group_at(groups, i)->state);
	const size_t threads = count > SLICE_MAX || weight > VALUES_WORTH_THREADS ? results->threads : 1;
	results->groups = groups;
	results->count = count;
	results->slice_size = threads > 1 ? MIN(count / threads / 8 + 1, SLICE_MAX) : SLICE_MAX;
	const size_t slices = (count + results->slice_size - 1) / results->slice_size;
	parallel_for(threads, slices, write_slice, results);
	results->slices_before += slices;
}

void results_take_built(struct results *results, struct group_list *built, bool at_end)
{
	enum { GROUPS_MAX = 1 << 15, VALUES_MAX = 1 << 20 };
	const size_t count = built->items.count;
	if (!at_end && results->plan->states_grow)
		results->built_weight += plan_weight(results->plan, group_at(built, count - 1)->state);
	if (!at_end && count < GROUPS_MAX && (results->built_weight < VALUES_MAX || count < results->threads))
		return;
	results_take(results, built, count);
	group_list_clear(built);
	results->built_weight = 0;
}

bool results_close_through(struct results *results, instant watermark)
{
	return results->fill && fill_write_through(results->fill, watermark);
}

void results_free(struct results *results)
{
	for (struct local *local = results->locals; local < results->locals + results->threads; local++) {
		renderer_free(&local->renderer);
		batch_free(local->cells);
		buf_free(&local->lines);
		buf_free(&local->sifted);
	}
	for (size_t i = 0; i < results->totals.keys.count * results->running.count; i++)
		sum_release((struct sum *)(void *)results->totals.values + i);
	keymap_free(&results->totals);
	if (results->fill)
		fill_free(results->fill);
	scope_free(&results->scope);
	table_free(&results->table);
	free(results->written.at);
	free(results->running.at);
	free(results->locals);
	free(results);
}
