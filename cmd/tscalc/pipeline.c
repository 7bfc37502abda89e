#include "pipeline.h"

#include "base/fail.h"
#include "post/select.h"

#include <stdlib.h>

typedef LIST(size_t) column_list;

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

struct stage *calc_stages_bind(struct calc *calc, const struct calc_spec *spec, const struct output_options *writing,
                               struct schema *output)
{
	struct run *const run = calc->run;
	/* The time comes first, since that declares the type of its column, which any expression may ask for. */
	run_find_time(run, window_column(run));
	run_bind_where(run);
	define_columns(calc, spec->columns);
	struct stage *const having = filter_stages_bind(&calc->scope, "--having", &spec->having);
	calc_adopt_input_columns(calc);
	const column_list shown = spec->only ? chosen_columns(calc, spec->only) : all_columns(calc);
	describe_output(calc, &shown, output_needs_types(writing), spec->precision, output);
	run_scope(run)->uses_real_clock |= calc->scope.uses_real_clock;

	struct projection *const projection = run_projection(run);
	projection->takes_any = !spec->only;
	projection->whole_rows = passes_whole_rows(calc, &shown);
	const size_t row_width = projection->whole_rows ? calc->input_names.count : 0;
	for (size_t i = row_width; i < shown.count; i++)
		if (calc->sources.at[shown.at[i]] != NO_COLUMN)
			projection_add(projection, calc->sources.at[shown.at[i]]);

	const size_t threads = run_threads(run);
	struct stage *chain =
	        select_stage_new((struct selection){ calc->sources.at, calc->sources.count, row_width }, threads);
	for (size_t i = 0; i < calc->steps.count; i++)
		stage_append(&chain, compute_stage_new(calc->steps.at[i]));
	stage_append(&chain, round_stage_new(&calc->work, spec->precision));
	stage_append(&chain, having);
	stage_append(&chain, select_stage_new((struct selection){ shown.at, shown.count, row_width }, threads));
	free(shown.at);
	return chain;
}
