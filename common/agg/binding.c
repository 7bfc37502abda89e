#include "agg/binding.h"

static void drop_filled_rows(void *count, struct worker *worker, struct batch *batch)
{
	const struct number *const counts = expr_numbers(count, (struct evaluation){ batch, worker->index, NULL });
	for (size_t row = 0; row < batch->count; row++)
		if (counts[row].kind == NUMBER_SMALL && counts[row].digits == 0)
			batch_drop(batch, row);
}

static void bind_merge(struct plan *plan, const struct windowing *windowing)
{
	struct table *const table = plan->input.table;
	const size_t count = table_exact(table, SPAN("count")), resolution = table_exact(table, SPAN("resolution"));
	plan->input.limits = LIMITS_OF_SUMS;
	if (count != NO_COLUMN)
		run_add_filter(plan->input.run, (struct step){ .take = drop_filled_rows,
		                                               .context = expr_of_column(&plan->input, count) });
	if (plan->spec->grid && windowing->resolution_column == NO_COLUMN && !interval_is_set(windowing->resolution) &&
	    !table->open_ended)
		fail(EXIT_USAGE, "--merge with -i must know how wide the bins are (--resolution says, where no "
		                 "resolution column does)");
	plan->keeps_resolution = plan->bucket_column != NO_COLUMN && resolution != NO_COLUMN &&
	                         !keys_have_column(&plan->keys, resolution);
	if (plan->keeps_resolution)
		LIST_ADD(plan->keys,
		         (struct key){ SPAN("resolution"), expr_of_column(&plan->input, resolution), resolution });
}

static void suggest_merge(const struct table *table)
{
	struct buf count = { 0 };
	for (size_t column = 0; column < table->columns.count; column++) {
		const struct span name = table->columns.at[column].name;
		if (!span_starts(name, SPAN("sum_")))
			continue;
		count.len = 0;
		buf_add(&count, SPAN("count"));
		buf_add(&count, span_after(name, strlen("sum")));
		if (table_exact(table, buf_span(&count)) == NO_COLUMN)
			continue;
		note("%s and %s look rolled up, and are taken at face value (-m gives what the raw rows would)",
		     show(buf_span(&count)).text, show(name).text);
		break;
	}
	buf_free(&count);
}

void bind_windows_and_keys(struct plan *plan, struct windowing *windowing)
{
	const struct agg_spec *const spec = plan->spec;
	struct run *const run = plan->input.run;
	struct table *const table = plan->input.table;
	const size_t bucket = table_exact(table, plan->input.settings->bucket);
	plan->bucket_column = spec->grid || spec->snapshot ? NO_COLUMN : bucket;
	plan->has_windows = spec->grid || spec->snapshot || bucket != NO_COLUMN;
	if (spec->snapshot)
		run_rule_out_time(run, table_find(table, span_of(spec->snapshot)));
	plan->time = run_find_time(run, plan->bucket_column != NO_COLUMN || spec->merge ? bucket : NO_COLUMN);
	if (spec->grid) {
		windowing_init(windowing, run, spec->grid);
		windowing_replace_bucket(windowing, run, spec->resolution);
	} else if (spec->snapshot) {
		run_need_time(run);
	}
	where_add(&plan->input, spec->where);
	plan->keys = keys_bind(&plan->input, "--group", spec->keys,
	                       plan->has_windows ? plan->input.settings->bucket : (struct span){ 0 });
	plan->series = keys_bind(&plan->input, "--series", spec->series, (struct span){ 0 });
	if (spec->merge)
		bind_merge(plan, windowing);
	else if (bucket != NO_COLUMN && !spec->quiet)
		suggest_merge(table);
}

/* Readings of several sources, taken as one series, would pass for resets. */
static void require_series(const struct plan *plan)
{
	const struct table *const table = plan->input.table;
	for (size_t column = 0; column < table->columns.count; column++)
		if (!table->columns.at[column].used && column != plan->bucket_column)
			fail(EXIT_USAGE,
			     "counters need --series, since the column \"%s\" may tell sources apart (name such "
			     "columns, or give --series '' if the keys are the source)",
			     show(table->columns.at[column].name).text);
}

void bind_row_times(struct plan *plan)
{
	struct run *const run = plan->input.run;
	if (!plan->needs_row_time)
		return;
	if (plan->bucket_column != NO_COLUMN && time_column_has(plan->time, plan->bucket_column) &&
	    !plan->input.settings->time_names)
		fail(EXIT_USAGE,
		     "first, last and counters need each row's own time, which %s is not (use tsbucket -k and "
		     "-t here, or -i here instead of tsbucket)",
		     show(plan->input.settings->bucket).text);
	run_need_time(run);
	if (!plan->has_counters)
		return;
	run_keep_early_rows(run);
	if (!plan->spec->series)
		require_series(plan);
}
