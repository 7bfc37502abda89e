/* Functions that know how log messages are written. */
#include "expr/field.h"
#include "expr/functions.h"
#include "expr/template/template.h"

static const struct span *field(const struct expr *call, struct evaluation at)
{
	const struct span *const texts = expr_texts(call->arguments[0], at);
	const struct span *const names = expr_texts(call->arguments[1], at);
	struct span *const values = BATCH_VECTOR(at.batch, struct span);
	FOR_ROWS (at)
		values[row] = is_active(at, row) ? field_find(texts[row], names[row], &at.batch->scratch) : EMPTY_SPAN;
	return values;
}

static const struct span *template(const struct expr *call, struct evaluation at)
{
	const struct span *const texts = expr_texts(call->arguments[0], at);
	struct span *const templates = BATCH_VECTOR(at.batch, struct span);
	FOR_ROWS (at) {
		const struct span text = is_active(at, row) ? texts[row] : EMPTY_SPAN;
		char *const to = arena_alloc(&at.batch->scratch, text.len);
		templates[row] = span_between(to, template_write(to, text));
	}
	return templates;
}

const struct scalar_function log_functions[] = {
	{ "field", 2, 2, { .texts = field }, NULL },
	{ "template", 1, 1, { .texts = template }, NULL },
	{ 0 },
};
