#include "base/fail.h"
#include "output/format.h"

#define EACH_FORMAT(X) \
	X(tsv) \
	X(csv) \
	X(jsonl) \
	X(table) \
	X(chart) \
	X(prom)

#define DECLARE(name) extern const struct output_format name##_output;
EACH_FORMAT(DECLARE) /* NOLINT(readability-redundant-declaration): the writer knows tsv too */

#define ADDRESS(name) &name##_output,
static const struct output_format *const formats[] = { EACH_FORMAT(ADDRESS) };

const struct output_format *output_format_named(struct span name)
{
	for (size_t i = 0; i < COUNT_OF(formats); i++)
		if (span_equal_folded(name, span_of(formats[i]->name)))
			return formats[i];
	return NULL;
}

void output_format_list_names(struct buf *list)
{
	for (size_t i = 0; i + 1 < COUNT_OF(formats); i++)
		buf_printf(list, "%s%s", i > 0 ? ", " : "", formats[i]->name);
	buf_printf(list, " and %s", formats[COUNT_OF(formats) - 1]->name);
}

void output_check(const struct output_options *options, bool writes_results)
{
	const struct output_format *const format = options->format;
	if (format && ((format->is_for_results && !writes_results) || (format->needs_all_rows && options->is_partial)))
		fail(EXIT_USAGE, "-o %s is for tsagg%s", format->name,
		     format->needs_all_rows ? " without --live or --state" : "");
}

bool output_takes_whole_rows(const struct output_options *options)
{
	return !options->format || options->format == &tsv_output;
}

bool output_needs_types(const struct output_options *options)
{
	return options->format && options->format->needs_types;
}
