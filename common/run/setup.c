/* Opening and closing a run, and what a tool settles before the rows come. */
#include "run/state.h"

#include <stdlib.h>

static struct time_column choose_time(const struct run *run, const struct table *table, const struct batch *sample,
                                      struct buf *why_not)
{
	const struct run_settings *const settings = run->settings;
	struct span missing;
	return settings->time_names ? time_column_named(table, settings->time_names, &missing)
	                            : time_column_guess(table, sample, settings->bucket, run->not_time, why_not);
}

static duration a_second(void *context, const struct input *input)
{
	(void)context;
	(void)input;
	return SECOND;
}

/* A live run learns from every row that comes before its first output is due. */
static duration until_first_output(void *context, const struct input *input)
{
	const struct run *const run = context;
	const struct run_settings *const settings = run->settings;
	const struct table *const table = input_table(input);
	duration silence;
	struct batch *const sample = input_sample_so_far(input, &silence);
	struct buf why_not = { 0 };
	const struct time_column time = choose_time(run, table, sample, &why_not);
	const struct span *const cells = time.count > 0 ? time_column_cells(&time, sample) : NULL;
	instant oldest = END_OF_TIME, newest = NO_TIME;
	for (size_t row = 0; cells && row < sample->count; row++) {
		struct timestamp stamp;
		if (timestamp_parse(&table->form, cells[row], &stamp))
			continue;
		oldest = MIN(oldest, stamp.time - settings->ending);
		newest = MAX(newest, stamp.time);
	}
	batch_free(sample);
	buf_free(&why_not);
	return (newest == NO_TIME ? SECOND : settings->first_due(settings->first_due_context, oldest) - newest) -
	       silence;
}

struct run *run_open(const struct run_settings *settings)
{
	struct run *const run = NEW(struct run, 1);
	*run = (struct run){ .settings = settings, .not_time = NO_COLUMN, .order = TURNSTILE_INIT };
	run->clock = clock_start(settings->input.form.now, settings->now_is_given);
	struct input_options call = settings->input;
	call.end_fd = settings->live ? stop_signals_catch() : -1;
	call.timeout = settings->live ? until_first_output : settings->streams ? a_second : NULL;
	call.context = run;
	run->input = input_open(&call);
	run->table = input_table(run->input);
	for (size_t i = 0; i < settings->types.count; i++) {
		const size_t column = table_require(run->table, settings->types.at[i].column);
		typing_declare(run->table->columns.at[column].typing, settings->types.at[i].type);
	}
	return run;
}

enum exit_status run_close(struct run *run)
{
	const enum exit_status status = run->status;
	input_close(run->input);
	buf_free(&run->why_no_time);
	free(run->filters.at);
	free(run->late_columns.at);
	free(run);
	return status;
}

int run_exit(struct run *run, struct output *output)
{
	input_note_missing_columns(run->input);
	output->end(output);
	if (stop_signal())
		die_of_signal(stop_signal());
	return (int)run_close(run);
}

void run_mark_failed(struct run *run)
{
	run->status = EXIT_DATA;
}

const struct run_settings *run_settings(const struct run *run)
{
	return run->settings;
}

struct table *run_table(const struct run *run)
{
	return run->table;
}

struct batch *run_sample(struct run *run, size_t rows)
{
	return input_sample(run->input, rows);
}

size_t run_threads(const struct run *run)
{
	return run->settings->live ? 1 : run->settings->threads;
}

instant run_clock(const struct run *run)
{
	return run->clock.reading;
}

static struct time_column named_time(struct run *run)
{
	for (;;) {
		struct span missing;
		const struct time_column time = time_column_named(run->table, run->settings->time_names, &missing);
		if (time.count > 0)
			return time;
		table_require(run->table, missing); /* fails, or adds it to an open-ended table */
	}
}

static void type_time_column(struct run *run)
{
	const struct column *const first = &run->table->columns.at[run->time.columns[0]];
	run->time_typing = run->time.count == 1 ? first->typing : table_new_typing(run->table, first->name);
	run->time_typing->format_is_binding = !span_equal(first->name, run->settings->bucket);
	if (!run->time_typing->voted)
		typing_declare(run->time_typing, TYPE_TIME);
}

/* A column that merely has the name of a time keeps its own type until its times are needed. */
static bool starts_with_time(struct run *run)
{
	struct batch *const sample = run_sample(run, 1);
	struct timestamp stamp;
	return sample->count > 0 &&
	       !timestamp_parse(&run->table->form, time_column_cells(&run->time, sample)[0], &stamp);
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
	else if (!run->table->open_ended)
		run->time = choose_time(run, run->table, run_sample(run, 1), &run->why_no_time);
	if (run->time.count > 0 && (run->settings->time_names || preferred != NO_COLUMN || starts_with_time(run)))
		type_time_column(run);
	return &run->time;
}

const struct time_column *run_need_time(struct run *run)
{
	if (run_find_time(run, NO_COLUMN)->count == 0 && run->table->open_ended)
		run->time = (struct time_column){ { table_require(run->table, SPAN("time")) }, 1 };
	if (run->time.count == 0)
		fail(EXIT_USAGE, "%s", buf_string(&run->why_no_time));
	if (!run->time_typing)
		type_time_column(run);
	if (run->settings->ending && !run->reads_time && span_equal(run->time_typing->name, run->settings->bucket))
		note("--ending takes each %s for the end of a period, though tsbucket writes the start",
		     show(run->settings->bucket).text);
	for (size_t i = 0; i < run->time.count; i++)
		run->table->columns.at[run->time.columns[i]].used = true;
	run->reads_time = true;
	return &run->time;
}

void run_keep_early_rows(struct run *run)
{
	run->keeps_early_rows = true;
}

void run_add_filter(struct run *run, struct step filter)
{
	LIST_ADD(run->filters, filter);
}
