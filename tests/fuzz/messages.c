/* Input: a name, a space, and a log message. What field and template give must not depend on what lies after it. */
#include "expr/field.h"
#include "expr/template/template.h"
#include "tool.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct span message = { (const char *)data, size }, name;
	if (!span_split(&message, ' ', &name) || !message.ptr)
		return 0;
	struct arena arena = { 0 };
	struct span templates[2], values[2];
	for (size_t i = 0; i < 2; i++) {
		char *const copy = padded_copy(message), *const to = padded_copy(message);
		if (i > 0)
			memcpy(copy + message.len, message.ptr, MIN(message.len, PADDING));
		const struct span text = { copy, message.len };
		templates[i] = arena_copy(&arena, span_between(to, template_write(to, text)));
		values[i] = arena_copy(&arena, field_find(text, arena_copy(&arena, name), &arena));
		free(copy);
		free(to);
	}
	CHECK(templates[0].len <= message.len && span_equal(templates[0], templates[1]));
	CHECK(values[0].len <= message.len && span_equal(values[0], values[1]));
	arena_free(&arena);
	return 0;
}
