/* The options that say what cells mean. */
#include "cli/cli.h"

static const char *option_null(void *target, const char *argument)
{
	struct options *const options = target;
	LIST_ADD(options->nulls, arena_copy(&options->copies, span_trim(span_of(argument))));
	options->settings.input.nulls = nulls_of(options->nulls.at, options->nulls.count, &options->copies);
	return NULL;
}

static const char *option_decimal(void *target, const char *argument)
{
	static const char *const names[] = { [DECIMAL_POINT] = ".", [DECIMAL_COMMA] = "," };
	const size_t mark = parse_choice(span_of(argument), names, COUNT_OF(names));
	*(enum decimal_mark *)target = (enum decimal_mark)mark;
	return mark < COUNT_OF(names) ? NULL : "is neither a point nor a comma";
}

static const char *option_type(void *target, const char *argument)
{
	static const char *const names[] = { [TYPE_NUMBER] = "number", [TYPE_TIME] = "time", [TYPE_TEXT] = "text" };
	struct run_settings *const settings = target;
	for (struct span rest = span_of(argument); rest.len > 0;) {
		const char *const equals = memchr(rest.ptr, '=', rest.len);
		struct declared_type declared = { span_between(rest.ptr, equals ? equals : rest.ptr), TYPE_UNKNOWN };
		struct span name;
		rest = span_after(rest, declared.column.len + (equals != NULL));
		span_split(&rest, ',', &name);
		declared.type = (enum type)parse_choice(span_trim(name), names, COUNT_OF(names));
		if (!equals || declared.type == COUNT_OF(names))
			return "is not COL=number, COL=time or COL=text";
		LIST_ADD(settings->types, declared);
	}
	return NULL;
}

const struct option_spec type_options[] = {
	{ 0, "decimal", "MARK", option_decimal, SHARED(settings.input.decimal),
	  ", or . for decimals; the other groups thousands" },
	{ 0, "null", "TEXT", option_null, ALL_OPTIONS, "another spelling of NULL" },
	{ 0, "type", "COL=TYPE", option_type, SHARED_LIST(settings), "make a column a number, time or text" },
	{ 0 },
};
