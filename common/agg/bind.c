/* Fits a query to the columns of its input. */
#include "agg/binder.h"
#include "agg/filled_rows.h"
#include "agg/windows/session_bounds.h"

static void bind_merge(struct binder *binder)
{
	struct plan *const plan = binder->plan;
	struct scope *const scope = run_scope(binder->run);
	const size_t count = schema_exact(binder->input, SPAN("count"));
	const size_t resolution = schema_exact(binder->input, SPAN("resolution"));
	scope->limits = LIMITS_OF_SUMS;
	if (count != NO_COLUMN)
		run_add_filter(binder->run, filled_rows_stage_new(plan, expr_of_column(scope, count)));
	const bool knows_width =
	        plan->windowing.resolution_column != NO_COLUMN || interval_is_set(plan->windowing.resolution);
	if (plan->spec->grid && !knows_width && !binder->input->open_ended)
		fail(EXIT_USAGE, "--merge with -i must know how wide the bins are (--resolution says, where no "
		                 "resolution column does)");
	plan->keeps_resolution = plan->bucket_column != NO_COLUMN && resolution != NO_COLUMN &&
	                         !keys_have_column(&plan->keys, resolution);
	if (plan->keeps_resolution)
		LIST_ADD(plan->keys, (struct key){ SPAN("resolution"), expr_of_column(scope, resolution), resolution });
}

static void suggest_merge(const struct schema *schema)
{
	struct buf count = { 0 };
	for (size_t column = 0; column < schema->columns.count; column++) {
		const struct span name = schema->columns.at[column].name;
		if (!span_starts(name, SPAN("sum_")))
			continue;
		count.len = 0;
		buf_add(&count, SPAN("count"));
		buf_add(&count, span_after(name, strlen("sum")));
		if (schema_exact(schema, buf_span(&count)) == NO_COLUMN)
			continue;
		note("%s and %s look rolled up, and are taken at face value (-m gives what the raw rows would)",
		     show(buf_span(&count)).text, show(name).text);
		break;
	}
	buf_free(&count);
}

static void bind_windows(struct binder *binder, size_t bucket)
{
	struct plan *const plan = binder->plan;
	const struct agg_spec *const spec = plan->spec;
	struct run *const run = binder->run;
	plan->has_window_ends = spec->snapshot || spec->session_gap > 0;
	plan->panes = spec->grid;
	const bool makes_windows = spec->grid || plan->has_window_ends;
	plan->bucket_column = makes_windows || spec->ignores_bucket ? NO_COLUMN : bucket;
	plan->has_windows = makes_windows || plan->bucket_column != NO_COLUMN;
	if (plan->bucket_column != NO_COLUMN) {
		projection_add(run_projection(run), bucket);
		plan->keeps_labels = !run_settings(run)->zone_is_given && !run_settings(run)->time_out;
	}
	if (spec->snapshot)
		run_rule_out_time(run, schema_find(binder->input, span_of(spec->snapshot)));
	plan->time = *run_find_time(run, !makes_windows || spec->merge ? bucket : NO_COLUMN);
	if (makes_windows)
		plan->time = *run_need_time(run);
	if (spec->grid) {
		windowing_init(&plan->windowing, run, spec->grid);
		windowing_replace_bucket(&plan->windowing, run, spec->resolution);
	}
}

/* The argument of --snapshot is a column, or else an interval. */
static void bind_snapshot_end(struct binder *binder)
{
	struct plan *const plan = binder->plan;
	const struct span argument = span_of(plan->spec->snapshot);
	plan->state_size = sizeof(instant);
	if (schema_find(binder->input, argument) == NO_COLUMN && !interval_parse(argument, false, &plan->row_length))
		return;
	plan->end_column = schema_require(binder->input, argument);
	plan->row_end = expr_of_column(run_scope(binder->run), plan->end_column);
}

static void bind_sessions(struct plan *plan)
{
	static struct agg_slot bounds = { .ops = &session_bounds_ops };
	(void)grid_init(&plan->session_panes, (struct interval){ .length = plan->spec->session_gap },
	                (struct interval){ 0 }, NULL, zone_utc(), plan->now);
	plan->panes = &plan->session_panes;
	plan->windowing = (struct windowing){ plan->panes, plan->time, .resolution_column = NO_COLUMN };
	LIST_ADD(plan->slots, &bounds);
	plan->state_size = session_bounds_ops.size;
}

static void add_window_column(struct binder *binder, struct span name, enum column_role role)
{
	const size_t column = bind_output_column(binder, (struct column){ name, .role = role, .storage = AS_TIMES });
	typing_declare(binder->plan->output->columns.at[column].typing, TYPE_TIME);
}

static void add_key_column(struct binder *binder, size_t key, enum column_role role)
{
	const struct key *const added = &binder->plan->keys.at[key];
	bind_output_column(binder, (struct column){ added->name, expr_typing(added->expr), .role = role });
}

/* The output up to its first result. */
static void start_output(struct binder *binder)
{
	struct plan *const plan = binder->plan;
	const struct run_settings *const settings = run_settings(binder->run);
	struct scope *const input_scope = run_scope(binder->run);
	plan->output = NEW(struct schema, 1);
	*plan->output = (struct schema){ .form = binder->input->form,
		                         .time_style = { .zone = settings->zone, .format = settings->time_out },
		                         .grid = plan->spec->grid,
		                         .open_ended = binder->input->open_ended };
	plan->output_scope = NEW(struct scope, 1);
	*plan->output_scope = (struct scope){ .schema = plan->output,
		                              .literal_form = input_scope->literal_form,
		                              .rows = input_scope,
		                              .threads = input_scope->threads,
		                              .limits = LIMITS_OF_SUMS };

	const size_t key_count = plan->keys.count - plan->keeps_resolution;
	for (size_t key = 0; key < key_count; key++)
		add_key_column(binder, key, COLUMN_KEY);
	if (plan->has_windows)
		add_window_column(binder, settings->bucket, COLUMN_WINDOW);
	if (plan->has_window_ends) {
		struct buf name = { 0 };
		buf_add(&name, settings->bucket);
		buf_add(&name, SPAN("_end"));
		add_window_column(binder, buf_span(&name), COLUMN_WINDOW_END);
		buf_free(&name);
	}
	if (plan->keeps_resolution)
		add_key_column(binder, key_count, COLUMN_RESOLUTION);
}

/* Readings of several sources, taken as one series, would pass for resets. */
static void require_series(const struct binder *binder)
{
	for (size_t column = 0; column < binder->input->columns.count; column++)
		if (!projection_has(run_projection(binder->run), column))
			fail(EXIT_USAGE,
			     "time weights and counters need --series, since the column \"%s\" may tell sources apart "
			     "(name such columns, or give --series '' if the keys are the source)",
			     show(binder->input->columns.at[column].name).text);
}

static void bind_row_times(struct binder *binder)
{
	struct plan *const plan = binder->plan;
	const struct run_settings *const settings = run_settings(binder->run);
	if (plan->bucket_column != NO_COLUMN && time_column_has(&plan->time, plan->bucket_column) &&
	    !settings->time_names)
		fail(EXIT_USAGE,
		     "first, last, argmin, argmax and counters need each row's own time, which %s is not "
		     "(use tsbucket -k and -t here, or -i here instead of tsbucket)",
		     show(settings->bucket).text);
	plan->time = *run_need_time(binder->run);
	if (!plan->has_series)
		return;
	run_keep_early_rows(binder->run);
	if (!plan->spec->has_series)
		require_series(binder);
}

/* Each thread may be working on one group, beside its table. */
static void share_out_memory(struct plan *plan, const struct run *run)
{
	enum { LEAST_BYTES = 4096 };
	size_t shedding = 0;
	for (size_t i = 0; i < plan->slots.count; i++)
		shedding += plan->slots.at[i]->ops->shed != NULL;
	plan->states_shed = shedding > 0;
	for (size_t i = 0; shedding > 0 && i < plan->slots.count; i++) {
		plan->slots.at[i]->spool = run_spool(run);
		plan->slots.at[i]->memory = MAX(run_memory(run) / run_threads(run) / 4 / shedding, LEAST_BYTES);
	}
}

const struct plan *plan_bind(const struct agg_spec *spec, struct run *run)
{
	const struct run_settings *const settings = run_settings(run);
	struct plan *const plan = NEW(struct plan, 1);
	*plan = (struct plan){ .spec = spec,
		               .input = run_schema(run),
		               .range = { settings->since, settings->until },
		               .now = settings->input.form.now,
		               .zone = settings->zone,
		               .ending = settings->ending,
		               .end_column = NO_COLUMN };
	struct binder binder = { .plan = plan, .run = run, .input = run_schema(run) };

	/* The time comes first, since that declares the type of its column, which any expression may ask for. */
	const size_t bucket = schema_exact(plan->input, settings->bucket);
	bind_windows(&binder, bucket);
	run_bind_where(run);
	const struct span implied_key = plan->has_windows ? settings->bucket : (struct span){ 0 };
	plan->keys = keys_bind(run_scope(run), "--group", &spec->keys, implied_key);
	plan->series = keys_bind(run_scope(run), "--series", &spec->series, (struct span){ 0 });
	if (spec->merge)
		bind_merge(&binder);
	else if (bucket != NO_COLUMN && !spec->quiet)
		suggest_merge(plan->input);
	if (spec->snapshot)
		bind_snapshot_end(&binder);
	if (spec->session_gap > 0)
		bind_sessions(plan);

	/* A bare function takes the columns that the steps above have left. */
	start_output(&binder);
	bind_aggregates(&binder);
	if (plan->needs_row_time)
		bind_row_times(&binder);
	share_out_memory(plan, run);
	return plan;
}
