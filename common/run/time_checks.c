/* What a run finds out about its times before it reads the rows. */
#include "run/internal.h"
#include "time/ambiguous_numbers.h"

#include <stdlib.h>

/* From 2030 on, about one Unix time in a hundred also spells YYYYMMDDHH, which must not stop a job on a few fresh
 * rows. A lone value counts only if it spells a year from 1970 on. */
static bool is_likely_unix_time(const struct time_form *form, struct span first, size_t count)
{
	struct timestamp stamp;
	if (timestamp_parse(form, first, &stamp) || stamp.time < 1000000000 * SECOND)
		return false;
	const bool is_fresh = stamp.time > form->now - 366 * DAY && stamp.time < form->now + 2 * DAY;
	return is_fresh || (count == 1 && stamp.time < 1970000000 * SECOND);
}

void run_refuse_ambiguous_numbers(struct run *run)
{
	const size_t column = run->time.columns[0];
	if (run->time.count != 1 || run->schema->form.format)
		return;
	/* Most columns are cleared by their first row, so a stream need not wait for more. */
	const struct batch *sample = run_await_sample(run, 1);
	const struct nulls *const nulls = &run->schema->nulls;
	if (sample->count == 0 || !sample->cells[column])
		return;
	const struct span first = sample->cells[column][0];
	if (!is_null(nulls, first, TYPE_TIME) && !time_numbers_ambiguity(&first, 1).problem)
		return;
	sample = input_await_column(run->input, column);
	LIST(struct span) values = { 0 };
	for (size_t row = 0; row < sample->count; row++)
		if (!is_null(nulls, sample->cells[column][row], TYPE_TIME))
			LIST_ADD(values, sample->cells[column][row]);
	const struct ambiguity ambiguity = time_numbers_ambiguity(values.at, values.count);
	if (values.count > 0 && ambiguity.problem &&
	    !is_likely_unix_time(&run->schema->form, values.at[0], values.count))
		fail(EXIT_USAGE, "column %s: \"%s\" %s (%s)", show(run->time_typing->name).text,
		     show(values.at[0]).text, ambiguity.problem, ambiguity.hint);
	free(values.at);
}

void run_guard_real_clock(struct run *run)
{
	const struct run_settings *const settings = run->settings;
	const bool row_time_meets_clock = settings->uses_real_clock || settings->live || settings->state_path;
	if (!row_time_meets_clock && !run->scope.uses_real_clock)
		return;
	if (run->schema->form.zone_is_known || settings->now_is_given || machine_is_on_utc(settings->input.form.now))
		return;
	if (run->time_typing)
		run->time_typing->refuses_zoneless = true;
	if (run->scope.uses_real_clock)
		for (size_t i = 0; i < run->scope.exprs.count; i++)
			expr_typing(run->scope.exprs.at[i])->refuses_zoneless = true;
}

bool run_times_depend_on_order(struct run *run)
{
	if (!run->time_typing)
		return false;
	for (size_t i = 0; i < run->time.count; i++)
		if (!projection_has(run_projection(run), run->time.columns[i]))
			return false;
	struct batch *const sample = run_await_sample(run, 1);
	struct timestamp stamp;
	if (sample->count == 0 || timestamp_parse(&run->schema->form, time_column_cells(&run->time, sample)[0], &stamp))
		return true;
	const bool is_local = stamp.zoneless || stamp.zone != run->schema->form.zone;
	return (is_local && zone_has_rules(stamp.zone)) || (stamp.yearless && !run->settings->now_is_given);
}
