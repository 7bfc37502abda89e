#include "expr/keys.h"

#include "base/fail.h"

#include <stdlib.h>

static struct key bind_key(struct scope *scope, struct syntax_item item)
{
	if (item.name.ptr)
		return (struct key){ item.name, expr_bind(scope, item.syntax), NO_COLUMN };
	const struct syntax *const syntax = item.syntax;
	const bool is_computed = syntax->kind == SYNTAX_CALL || memchr(syntax->source.ptr, '(', syntax->source.len);
	if (is_computed && syntax->kind != SYNTAX_NAME)
		fail(EXIT_USAGE, "the key \"%s\" needs a name, as in NAME=%s", show(syntax->source).text,
		     show(syntax->source).text);
	const size_t column =
	        schema_require(scope->schema, syntax->kind == SYNTAX_NAME ? syntax->text : syntax->source);
	return (struct key){ scope->schema->columns.at[column].name, expr_of_column(scope, column), column };
}

syntax_list keys_parse(struct schema *schema, const char *option, const char *text)
{
	struct syntax_source source = schema_syntax_source(schema, option, text ? text : "");
	source.items_may_be_names = true;
	return syntax_parse_list(&source);
}

key_list keys_bind(struct scope *scope, const char *option, const syntax_list *items, struct span implied)
{
	key_list keys = { 0 };
	for (size_t i = 0; i < items->count; i++) {
		if (implied.ptr && !items->at[i].name.ptr && span_equal_folded(items->at[i].syntax->source, implied))
			continue;
		const struct key key = bind_key(scope, items->at[i]);
		for (size_t earlier = 0; earlier < keys.count; earlier++)
			if (span_equal(keys.at[earlier].name, key.name))
				fail(EXIT_USAGE, "%s names \"%s\" twice", option, show(key.name).text);
		LIST_ADD(keys, key);
	}
	return keys;
}

key_list keys_bind_group(struct scope *scope, const char *text)
{
	const syntax_list items = keys_parse(scope->schema, "--group", text);
	const key_list keys = keys_bind(scope, "--group", &items, (struct span){ 0 });
	free(items.at);
	return keys;
}

bool keys_have_column(const key_list *keys, size_t column)
{
	for (size_t i = 0; i < keys->count; i++)
		if (keys->at[i].column == column)
			return true;
	return false;
}

const struct span *keys_join(const key_list *keys, struct evaluation at)
{
	if (keys->count == 0)
		return NULL;
	const struct span **const parts = arena_alloc(&at.batch->scratch, keys->count * sizeof *parts);
	for (size_t i = 0; i < keys->count; i++)
		parts[i] = expr_cells(keys->at[i].expr, at);
	return batch_join(at.batch, parts, keys->count, '\t');
}
