#include "pipeline.h"

#include "base/fail.h"
#include "post/select.h"
#include "window_zone.h"

#include <stdlib.h>

/* A column that is named like the windows but holds other things, such as S3 buckets, is just a column. */
static size_t window_column(struct run *run)
{
	const struct schema *const input = run_schema(run);
	const size_t column = schema_exact(input, run_settings(run)->bucket);
	if (column == NO_COLUMN)
		return NO_COLUMN;
	const struct batch *const sample = run_await_sample(run, 1);
	struct timestamp stamp;
	return sample->count > 0 && timestamp_parse(&input->form, sample->cells[column][0], &stamp) ? NO_COLUMN
	                                                                                            : column;
}

static void define_columns(struct calc *calc, const char *text)
{
	const struct syntax_source source = schema_syntax_source(run_schema(calc->run), "COLUMNS", text);
	const syntax_list items = syntax_parse_list(&source);
	for (size_t i = 0; i < items.count; i++)
		calc_define(calc, items.at[i]);
	free(items.at);
}

static column_list chosen_columns(struct calc *calc, const char *text)
{
	struct syntax_source source = schema_syntax_source(&calc->named, "--only", text);
	source.items_may_be_names = true;
	const syntax_list items = syntax_parse_list(&source);
	if (items.count == 0)
		fail(EXIT_USAGE, "--only names no column");
	column_list shown = { 0 };
	for (size_t i = 0; i < items.count; i++) {
		const struct syntax *const syntax = items.at[i].syntax;
		if (items.at[i].name.ptr)
			fail(EXIT_USAGE, "--only takes names alone (%s=... belongs in COLUMNS)",
			     show(items.at[i].name).text);
		const size_t place = calc_require(calc, syntax->kind == SYNTAX_NAME ? syntax->text : syntax->source);
		for (size_t earlier = 0; earlier < i; earlier++)
			if (shown.at[earlier] == calc->meanings.at[place])
				fail(EXIT_USAGE, "--only names \"%s\" twice", show(syntax->source).text);
		LIST_ADD(shown, calc->meanings.at[place]);
	}
	free(items.at);
	return shown;
}

/* The input's columns or what replaced them, and then the new ones. */
static column_list all_columns(const struct calc *calc)
{
	column_list shown = { 0 };
	for (size_t i = 0; i < calc->input_names.count; i++)
		LIST_ADD(shown, calc->meanings.at[calc->input_names.at[i]]);
	for (size_t place = 0, source = 0; place < calc->meanings.count; place++) {
		if (source < calc->input_names.count && calc->input_names.at[source] == place)
			source++;
		else
			LIST_ADD(shown, calc->meanings.at[place]);
	}
	return shown;
}

/* Whether the output starts with all of the input's columns, so that a line need not be split. */
static bool passes_whole_rows(const struct calc *calc, const column_list *shown)
{
	for (size_t source = 0; source < calc->input_names.count; source++)
		if (source == shown->count || calc->sources.at[shown->at[source]] != source)
			return false;
	return true;
}

static void describe_output(struct calc *calc, const column_list *shown, bool needs_types, int32_t precision,
                            struct schema *output)
{
	output->time_style = calc->work.time_style;
	for (size_t i = 0; i < shown->count; i++) {
		const struct column column = calc->work.columns.at[shown->at[i]];
		schema_add_column(output, column);
		if (needs_types || (column.role == COLUMN_VALUE && precision != NO_PRECISION))
			expr_await_vote(expr_of_column(&calc->scope, shown->at[i]));
	}
	schema_freeze(output);
}

static size_t last_pass(const struct calc *calc)
{
	size_t last = 0;
	for (size_t column = 0; column < calc->columns.count; column++)
		last = MAX(last, calc->columns.at[column].first_pass);
	return last;
}

/* `window` is the column of the rows' times if those are windows, and else NO_COLUMN. */
static const struct zone *zone_of_spans(const struct calc *calc, size_t window)
{
	bool follows_calendar = false;
	for (size_t i = 0; i < calc->calls.count; i++)
		follows_calendar |= calc->calls.at[i].span.days != 0 || calc->calls.at[i].span.months != 0;
	const struct run_settings *const settings = run_settings(calc->run);
	if (!follows_calendar || window == NO_COLUMN || settings->zone_is_given)
		return settings->zone;
	return window_zone_bind(calc->run, window);
}

/* The stage that ends a pass. The spec has what all passes share. */
static struct stage *series_stage(const struct calc *calc, size_t pass, struct series_spec spec)
{
	for (size_t i = 0; i < calc->calls.count; i++) {
		const struct series_call call = calc->calls.at[i];
		const size_t own_pass = calc->columns.at[call.argument].first_pass;
		if (own_pass == pass)
			LIST_ADD(spec.calls, call);
		spec.keeps_times |= own_pass > pass && call.kind != SERIES_KEY_SUM;
	}
	for (size_t column = 0; column < calc->columns.count; column++)
		if (calc->columns.at[column].first_pass <= pass && calc->columns.at[column].last_pass > pass)
			LIST_ADD(spec.kept, column);
	return series_stage_new(spec, calc->run);
}

static struct stage *pass_stages(const struct calc *calc, size_t row_width, size_t window)
{
	const struct series_spec shared = { .schema = &calc->work,
		                            .keys = calc->keys.at,
		                            .key_count = calc->keys.count,
		                            .zone = zone_of_spans(calc, window),
		                            .refuses_equal_times = window != NO_COLUMN,
		                            .row_width = row_width };
	const struct selection from_input = { calc->sources.at, calc->sources.count, row_width };
	struct stage *chain = select_stage_new(from_input, run_threads(calc->run));
	for (size_t pass = 0, last = last_pass(calc); pass <= last; pass++) {
		for (size_t i = 0; i < calc->steps.count; i++)
			if (calc->columns.at[calc->steps.at[i].column].first_pass == pass)
				stage_append(&chain, compute_stage_new(calc->steps.at[i]));
		if (pass < last)
			stage_append(&chain, series_stage(calc, pass, shared));
	}
	return chain;
}

/* Keeps what --having reads and what is written apart from the whole rows, and hides the rest from rounding. */
static void keep_to_the_end(struct calc *calc, const column_list *shown, size_t row_width)
{
	const size_t last = last_pass(calc);
	for (size_t i = 0; i < calc->reads.count; i++)
		calc_keep(calc, calc->reads.at[i], last);
	for (size_t i = row_width; i < shown->count; i++)
		calc_keep(calc, shown->at[i], last);
	for (size_t column = 0; column < calc->columns.count; column++)
		if (calc->columns.at[column].last_pass < last)
			calc->work.columns.at[column].role = COLUMN_HIDDEN;
}

struct stage *calc_stages_bind(struct calc *calc, const struct calc_spec *spec, const struct output_options *writing,
                               struct schema *output)
{
	struct run *const run = calc->run;
	/* The time comes first, since that declares the type of its column, which any expression may ask for. */
	const size_t window = window_column(run);
	const bool times_are_windows = time_column_has(run_find_time(run, window), window);
	run_bind_where(run);
	calc_bind_keys(calc, spec->keys);
	define_columns(calc, spec->columns);
	struct stage *const having = filter_stages_bind(&calc->scope, "--having", &spec->having);
	if (calc->calls.count > 0 && run_settings(run)->state_path)
		fail(EXIT_USAGE, "series functions such as prev need all rows at once, and do not go with --state");
	calc_adopt_input_columns(calc);
	const column_list shown = spec->only ? chosen_columns(calc, spec->only) : all_columns(calc);
	describe_output(calc, &shown, output_needs_types(writing), spec->precision, output);

	struct projection *const projection = run_projection(run);
	projection->takes_any = !spec->only;
	projection->whole_rows = output_takes_whole_rows(writing) && passes_whole_rows(calc, &shown);
	const size_t row_width = projection->whole_rows ? calc->input_names.count : 0;
	keep_to_the_end(calc, &shown, row_width);

	struct stage *chain = pass_stages(calc, row_width, times_are_windows ? window : NO_COLUMN);
	stage_append(&chain, round_stage_new(&calc->work, spec->precision));
	stage_append(&chain, having);
	stage_append(&chain,
	             select_stage_new((struct selection){ shown.at, shown.count, row_width }, run_threads(run)));
	free(shown.at);
	return chain;
}
