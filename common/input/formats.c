#include "input/recognise.h"

#define EACH_FORMAT(X) \
	X(tsv) \
	X(csv) \
	X(words) \
	X(jsonl) \
	X(logfmt) \
	X(access) \
	X(syslog) \
	X(log)

#define DECLARE(name) extern const struct format name##_format;
EACH_FORMAT(DECLARE)

#define ADDRESS(name) &name##_format,
static const struct format *const formats[] = { EACH_FORMAT(ADDRESS) };

_Static_assert(COUNT_OF(formats) <= FORMATS_MAX, "raise FORMATS_MAX");

const struct format *format_at(size_t index)
{
	return index < COUNT_OF(formats) ? formats[index] : NULL;
}

const struct format *format_named(const char *name)
{
	if (strcmp(name, "json") == 0 || strcmp(name, "ndjson") == 0)
		return &jsonl_format;
	for (size_t i = 0; i < COUNT_OF(formats); i++)
		if (strcmp(formats[i]->name, name) == 0)
			return formats[i];
	return NULL;
}

void format_list_names(struct buf *list)
{
	for (size_t i = 0; i < COUNT_OF(formats); i++)
		buf_printf(list, "%s%s", i > 0 ? ", " : "", formats[i]->name);
}
