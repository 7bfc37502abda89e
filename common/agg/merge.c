/* --merge: finds the stored columns from which a function gives what the raw rows would. */
#include "agg/binder.h"

/* The column prefix_subject, or just prefix if the subject has no pointer. */
static size_t stored_column(struct schema *schema, const char *prefix, struct span subject)
{
	struct buf name = { 0 };
	buf_printf(&name, "%s%s", prefix, subject.ptr ? "_" : "");
	buf_add(&name, subject.ptr ? subject : EMPTY_SPAN);
	size_t column = schema_exact(schema, buf_span(&name));
	if (column == NO_COLUMN)
		column = schema_find(schema, buf_span(&name));
	if (column == NO_COLUMN && schema->open_ended)
		column = schema_add(schema, buf_span(&name));
	buf_free(&name);
	return column;
}

bool merge_finds_subject(const struct binder *binder, const struct agg_function *function, size_t column,
                         struct span *subject)
{
	struct schema *const schema = binder->input;
	const struct span name = schema->columns.at[column].name;
	const char *const prefix = function ? function->stored : "sum";
	if (!prefix || !span_starts(name, span_of(prefix)) || !span_starts(span_after(name, strlen(prefix)), SPAN("_")))
		return false;
	*subject = span_after(name, strlen(prefix) + 1);
	if (!function && (stored_column(schema, "min", *subject) == NO_COLUMN ||
	                  stored_column(schema, "max", *subject) == NO_COLUMN))
		return false;
	return (function && !function->merge_needs_counts) || stored_column(schema, "count", *subject) != NO_COLUMN;
}

void merge_refuse(const struct request *request, struct span subject)
{
	const struct agg_function *const function = request->function;
	const struct shown name = show(request->typed), x = show(subject.ptr ? subject : SPAN("*"));
	if (!function->stored)
		fail(EXIT_USAGE,
		     "%s(%s) cannot be merged: only the raw rows give it (count, sum, avg, min, max, increase, total, "
		     "integral, hist, rollup, and percentiles from hist can be)",
		     name.text, x.text);
	if (function->merge_needs_counts)
		fail(EXIT_USAGE,
		     "%s(%s) cannot be merged without sum_%s and count_%s, since an average of averages is wrong "
		     "(store rollup, or sum and count(%s))",
		     name.text, x.text, x.text, x.text, x.text);
	fail(EXIT_USAGE,
	     "%s(%s) cannot be merged without a stored %s(%s) (store that, under the same NAME= if it has one)",
	     name.text, x.text, function->stored, x.text);
}

/* Whether the function writes just what it would read again, as sum does and avg does not. */
static bool stores_itself(const struct request *request)
{
	return span_equal(request->typed, span_of(request->function->stored));
}

/* A histogram that was stored under a name of its own can be told by its cells. */
static size_t named_histogram(const struct binder *binder, struct span name)
{
	const size_t column = schema_find(binder->input, name);
	if (column == NO_COLUMN)
		return NO_COLUMN;
	const enum type type = run_await_vote(binder->run, column);
	return type == TYPE_NESTED || type == TYPE_UNKNOWN ? column : NO_COLUMN;
}

void merge_add(struct binder *binder, const struct request *request, struct span subject)
{
	const struct agg_function *const function = request->function;
	struct schema *const schema = binder->input;
	if (!function->stored)
		merge_refuse(request, subject);
	size_t column = request->name.ptr && stores_itself(request) ? schema_exact(schema, request->name) : NO_COLUMN;
	size_t counts = NO_COLUMN;
	if (column == NO_COLUMN) {
		column = stored_column(schema, function->stored, subject);
		if (subject.ptr && function->merge_heeds_counts)
			counts = stored_column(schema, "count", subject);
		if (column != NO_COLUMN && subject.ptr)
			subject = span_after(schema->columns.at[column].name, strlen(function->stored) + 1);
	}
	if (column == NO_COLUMN && subject.ptr && strcmp(function->stored, "hist") == 0)
		column = named_histogram(binder, subject);
	if (column == NO_COLUMN || (function->merge_needs_counts && counts == NO_COLUMN))
		merge_refuse(request, subject);
	bind_function(binder, request, function->merged, bind_column_operand(binder, column),
	              counts != NO_COLUMN ? bind_column_operand(binder, counts) : NULL, subject, false);
}
