#include "agg/spec.h"

#include "base/fail.h"
#include "expr/keys.h"

#include <stdlib.h>

/* Under --merge, "cpu" is a name if there is a column such as sum_cpu. */
static bool is_stored_subject(const void *context, struct span text)
{
	const struct schema *const schema = context;
	for (size_t column = 0; column < schema->columns.count; column++) {
		const struct span name = schema->columns.at[column].name;
		const char *const underscore = memchr(name.ptr, '_', name.len);
		if (underscore && span_equal_folded(span_between(underscore + 1, span_end(name)), text))
			return true;
	}
	return false;
}

void agg_spec_parse(struct agg_spec *spec, struct agg_text text, struct schema *schema)
{
	spec->keys = keys_parse(schema, "--group", text.keys);
	spec->series = keys_parse(schema, "--series", text.series);
	spec->has_series = text.series != NULL;
	struct syntax_source source = schema_syntax_source(schema, "AGGREGATES", text.aggregates);
	if (spec->merge)
		source.is_name = is_stored_subject;
	spec->aggregates = syntax_parse_list(&source);
	if (spec->aggregates.count == 0)
		fail(EXIT_USAGE, "AGGREGATES is empty (try count or avg)");
}

void agg_spec_release(struct agg_spec *spec)
{
	free(spec->aggregates.at);
	free(spec->keys.at);
	free(spec->series.at);
}
