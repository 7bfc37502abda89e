/* Opening and closing a run, and what a tool binds before the rows come. */
#include "base/resources.h"
#include "output/stdout.h"
#include "run/internal.h"
#include "run/state.h"

#include <stdlib.h>

static struct time_column choose_time(const struct run *run, const struct schema *schema, const struct batch *sample,
                                      struct buf *why_not)
{
	const struct run_settings *const settings = run->settings;
	struct span missing;
	return settings->time_names ? time_column_named(schema, settings->time_names, &missing)
	                            : time_column_guess(schema, sample, settings->bucket, run->not_time, why_not);
}

static duration a_second(void *context, struct input *input)
{
	(void)context;
	(void)input;
	return SECOND;
}

/* A live run learns from every row that comes before its first output is due. */
static duration until_first_output(void *context, struct input *input)
{
	const struct run *const run = context;
	const struct run_settings *const settings = run->settings;
	const struct schema *const schema = input_schema(input);
	duration silence;
	struct batch *const sample = input_sample_so_far(input, &silence);
	struct buf why_not = { 0 };
	const struct time_column time = choose_time(run, schema, sample, &why_not);
	const struct span *const cells = time.count > 0 ? time_column_cells(&time, sample) : NULL;
	instant oldest = END_OF_TIME, newest = NO_TIME;
	for (size_t row = 0; cells && row < sample->count; row++) {
		struct timestamp stamp;
		if (timestamp_parse(&schema->form, cells[row], &stamp))
			continue;
		oldest = MIN(oldest, stamp.time - settings->ending);
		newest = MAX(newest, stamp.time);
	}
	batch_free(sample);
	buf_free(&why_not);
	if (newest == NO_TIME)
		return SECOND - silence;
	return settings->first_due(settings->first_due_context, oldest) + settings->delay - newest - silence;
}

static struct batch *await_voting_rows(void *input, size_t column)
{
	return column == NO_COLUMN ? input_await_sample(input, SAMPLE_ROWS) : input_await_column(input, column);
}

struct run *run_open(const struct run_settings *settings)
{
	struct run *const run = NEW(struct run, 1);
	*run = (struct run){ .settings = settings, .not_time = NO_COLUMN, .order = TURNSTILE_INIT };
	run->memory = settings->memory > 0 ? settings->memory : resources_memory_bytes() / 4;
	run->spool = spool_new(run->memory);
	run->clock = clock_start(settings->input.form.now, settings->now_is_given);
	struct input_options input = settings->input;
	input.end_fd = settings->live ? stop_signals_catch() : -1;
	input.flush_timeout = settings->delay;
	input.settings.threads = run_threads(run);
	if (settings->live)
		input.timeout = until_first_output;
	else if (settings->state_path)
		run->state = state_open(settings, &input);
	else if (settings->streams)
		input.timeout = a_second;
	input.context = run;
	run->input = input_open(&input);
	run->schema = input_schema(run->input);
	if (run->state)
		state_restore_time(run->state, run);
	run->scope = (struct scope){ .schema = run->schema,
		                     .projection = input_projection(run->input),
		                     .sampler = { await_voting_rows, run->input },
		                     .literal_form = settings->input.form,
		                     .threads = run_threads(run) };
	run->scope.literal_form.zone = settings->zone;
	for (size_t i = 0; i < settings->types.count; i++) {
		const size_t column = schema_require(run->schema, settings->types.at[i].column);
		typing_declare_by_user(run->schema->columns.at[column].typing, settings->types.at[i].type);
	}
	input_await_decimals(run->input);
	return run;
}

enum exit_status run_close(struct run *run)
{
	const enum exit_status status = run->status;
	spool_free(run->spool);
	scope_free(&run->scope);
	input_close(run->input);
	state_close(run->state);
	buf_free(&run->why_no_time);
	stage_free(run->filters);
	free(run->late_columns.at);
	free(run);
	return status;
}

int run_exit(struct run *run)
{
	/* A job in cron says this once, and has nothing to say of a log that is still empty. */
	if (!run->state || (!run->is_resumed && run->report.good_rows > 0))
		input_note_missing_columns(run->input);
	if (run->state)
		state_commit(run->state);
	if (stop_signal())
		die_of_signal(stop_signal());
	return stdout_status((int)run_close(run));
}

void run_mark_failed(struct run *run)
{
	run->status = EXIT_DATA;
}

const struct run_settings *run_settings(const struct run *run)
{
	return run->settings;
}

struct schema *run_schema(const struct run *run)
{
	return run->schema;
}

struct input *run_input(const struct run *run)
{
	return run->input;
}

struct projection *run_projection(const struct run *run)
{
	return run->scope.projection;
}

struct scope *run_scope(struct run *run)
{
	return &run->scope;
}

struct batch *run_await_sample(struct run *run, size_t rows)
{
	return input_await_sample(run->input, rows);
}

size_t run_memory(const struct run *run)
{
	return run->memory;
}

struct spool *run_spool(const struct run *run)
{
	return run->spool;
}

size_t run_threads(const struct run *run)
{
	return run->settings->live ? 1 : run->settings->threads;
}

enum type run_await_vote(struct run *run, size_t column)
{
	struct typing *const typing = run->schema->columns.at[column].typing;
	if (typing->voted)
		return typing->type;
	const struct batch *const sample = input_await_column(run->input, column);
	return typing_vote(typing, sample->cells[column], sample->count);
}

void run_await_all_votes(struct run *run)
{
	if (run_has_range(run))
		run_need_time(run);
	struct projection *const projection = run_projection(run);
	for (size_t column = 0; projection->whole_rows && column < run->schema->columns.count; column++)
		if (run_await_vote(run, column) == TYPE_UNKNOWN)
			projection_add(projection, column);
	scope_await_votes(&run->scope);
}

static struct time_column named_time(struct run *run)
{
	for (;;) {
		struct span missing;
		const struct time_column time = time_column_named(run->schema, run->settings->time_names, &missing);
		if (time.count > 0)
			return time;
		schema_require(run->schema, missing); /* fails, or adds it to an open-ended table */
	}
}

static void type_time_column(struct run *run)
{
	const struct column *const first = &run->schema->columns.at[run->time.columns[0]];
	run->time_typing = run->time.count == 1 ? first->typing : schema_new_typing(run->schema, first->name);
	run->time_typing->format_is_binding = !span_equal(first->name, run->settings->bucket);
	if (!run->time_typing->voted)
		typing_declare(run->time_typing, TYPE_TIME);
}

/* A column that is only named like a time, or starts like 2011-12, keeps its type until its times are needed. */
static bool starts_with_time(struct run *run)
{
	struct batch *const sample = run_await_sample(run, 1);
	struct timestamp stamp;
	return sample->count > 0 &&
	       !timestamp_parse(&run->schema->form, time_column_cells(&run->time, sample)[0], &stamp) &&
	       !stamp.month_only;
}

static void guess_time(struct run *run)
{
	if (run->is_resumed || run->schema->open_ended) {
		run->time = run->guessed_time;
		return;
	}
	run->time = run->guessed_time = choose_time(run, run->schema, run_await_sample(run, 1), &run->why_no_time);
	run->time_was_typed = run->time.count > 0 && starts_with_time(run);
}

void run_rule_out_time(struct run *run, size_t column)
{
	run->not_time = column;
}

const struct time_column *run_find_time(struct run *run, size_t preferred)
{
	if (run->looked_for_time)
		return &run->time;
	run->looked_for_time = true;
	if (run->settings->time_names)
		run->time = named_time(run);
	else if (preferred != NO_COLUMN)
		run->time = (struct time_column){ { preferred }, 1 };
	else
		guess_time(run);
	if (run->time.count > 0 && (run->settings->time_names || preferred != NO_COLUMN || run->time_was_typed))
		type_time_column(run);
	return &run->time;
}

const struct time_column *run_need_time(struct run *run)
{
	if (run_find_time(run, NO_COLUMN)->count == 0 && run->schema->open_ended)
		run->time = (struct time_column){ { schema_require(run->schema, SPAN("time")) }, 1 };
	if (run->time.count == 0)
		fail(EXIT_USAGE, "%s", buf_string(&run->why_no_time));
	if (!run->time_typing)
		type_time_column(run);
	if (!run->reads_time)
		run_refuse_ambiguous_numbers(run);
	if (run->settings->ending && !run->reads_time && span_equal(run->time_typing->name, run->settings->bucket))
		note("--ending takes each %s for the end of a period, though tsbucket writes the start",
		     show(run->settings->bucket).text);
	for (size_t i = 0; i < run->time.count; i++)
		projection_add(run_projection(run), run->time.columns[i]);
	run->reads_time = true;
	return &run->time;
}

void run_keep_early_rows(struct run *run)
{
	run->keeps_early_rows = true;
}

void run_add_filter(struct run *run, struct stage *filter)
{
	stage_append(&run->filters, filter);
}

void run_bind_where(struct run *run)
{
	run_add_filter(run, filter_stages_bind(&run->scope, "--where", &run->settings->where));
}
