#include "table/schema.h"

#include "table/saved_types.h"

#include "base/fail.h"

#include <assert.h>
#include <stdlib.h>

/* Up to this many columns, looking at each is as fast as an index. */
enum { FEW_COLUMNS = 64 };

#define SEVERAL_COLUMNS (NO_COLUMN - 1)

struct typing *schema_new_typing(struct schema *schema, struct span name)
{
	struct typing *const typing = arena_alloc(&schema->memory, sizeof *typing);
	*typing = (struct typing){ .name = name, .nulls = &schema->nulls, .form = schema->form };
	if (schema->saved_types)
		saved_types_adopt(schema->saved_types, typing);
	return typing;
}

void schema_add_alias(struct schema *schema, size_t column, struct span name)
{
	schema->first_named.value_size = sizeof(size_t);
	size_t *const first_plus_one = keymap_value_of(&schema->first_named, name);
	if (*first_plus_one == 0)
		*first_plus_one = column + 1;
}

static struct buf in_lower_case(struct span name)
{
	struct buf lower = { 0 };
	for (size_t i = 0; i < name.len; i++)
		buf_add_byte(&lower, lower_case(name.ptr[i]));
	return lower;
}

static void index_name(struct schema *schema, size_t column)
{
	struct buf lower = in_lower_case(schema->columns.at[column].name);
	schema->by_lower_case.value_size = sizeof(size_t);
	const size_t known = schema->by_lower_case.keys.count,
	             id = keymap_add(&schema->by_lower_case, buf_span(&lower));
	*(size_t *)keymap_value(&schema->by_lower_case, id) = id == known ? column : SEVERAL_COLUMNS;
	buf_free(&lower);
}

/* The only column that can have this name in any letter case, or NO_COLUMN, or SEVERAL_COLUMNS. */
static size_t candidate_for(const struct schema *schema, struct span name)
{
	if (schema->columns.count <= FEW_COLUMNS)
		return SEVERAL_COLUMNS;
	struct buf lower = in_lower_case(name);
	const size_t id = keymap_find(&schema->by_lower_case, buf_span(&lower));
	buf_free(&lower);
	return id == NO_KEY ? NO_COLUMN : *(const size_t *)keymap_value(&schema->by_lower_case, id);
}

void schema_rename(struct schema *schema, size_t column, struct span name)
{
	schema->columns.at[column].name = arena_copy(&schema->memory, name);
	if (schema->columns.count > FEW_COLUMNS)
		index_name(schema, column);
}

size_t schema_add_column(struct schema *schema, struct column column)
{
	assert(!schema->is_frozen);
	column.name = arena_copy(&schema->memory, column.name);
	if (!column.typing) {
		column.typing = schema_new_typing(schema, column.name);
		column.typing->collation.decimal = schema->decimal;
	}
	LIST_ADD(schema->columns, column);
	for (size_t i = 0; schema->columns.count == FEW_COLUMNS + 1 && i < FEW_COLUMNS; i++)
		index_name(schema, i);
	if (schema->columns.count > FEW_COLUMNS)
		index_name(schema, schema->columns.count - 1);
	if (column.role != COLUMN_HIDDEN)
		schema_add_alias(schema, schema->columns.count - 1, column.name);
	return schema->columns.count - 1;
}

size_t schema_add(struct schema *schema, struct span name)
{
	return schema_add_column(schema, (struct column){ .name = name });
}

void schema_freeze(struct schema *schema)
{
	schema->is_frozen = true;
}

void schema_free(struct schema *schema)
{
	free(schema->columns.at);
	keymap_free(&schema->first_named);
	keymap_free(&schema->by_lower_case);
	arena_free(&schema->memory);
}

size_t schema_exact(const struct schema *schema, struct span name)
{
	char short_name[128 + PADDING] = "";
	char *const padded = name.len + PADDING <= sizeof short_name ? short_name : allocate(name.len + PADDING, 1);
	const size_t id =
	        keymap_find(&schema->first_named, (struct span){ memcpy(padded, name.ptr, name.len), name.len });
	if (padded != short_name)
		free(padded);
	const size_t column = id == NO_KEY ? NO_COLUMN : *(const size_t *)keymap_value(&schema->first_named, id) - 1;
	return column < schema->columns.count ? column : NO_COLUMN;
}

size_t schema_with_role(const struct schema *schema, enum column_role role)
{
	for (size_t column = 0; column < schema->columns.count; column++)
		if (schema->columns.at[column].role == role)
			return column;
	return NO_COLUMN;
}

static bool is_hidden(const struct schema *schema, size_t column)
{
	return schema->columns.at[column].role == COLUMN_HIDDEN;
}

static size_t sole_match(const struct schema *schema, struct span name, bool (*matches)(struct span, struct span))
{
	const size_t candidate = candidate_for(schema, name);
	if (candidate == NO_COLUMN)
		return NO_COLUMN;
	const size_t first = candidate == SEVERAL_COLUMNS ? 0 : candidate;
	const size_t end = MIN(candidate + 1, schema->columns.count);
	size_t found = NO_COLUMN;
	for (size_t column = first; column < end; column++) {
		if (is_hidden(schema, column) || !matches(schema->columns.at[column].name, name))
			continue;
		if (found != NO_COLUMN)
			fail(EXIT_USAGE, "the name \"%s\" fits columns %zu and %zu (give its position instead)",
			     show(name).text, found + 1, column + 1);
		found = column;
	}
	return found;
}

static size_t by_position(const struct schema *schema, struct span name)
{
	size_t position = 0;
	for (size_t i = 0; i < name.len; i++) {
		if (!is_digit(name.ptr[i]) || position > schema->columns.count)
			return NO_COLUMN;
		position = position * 10 + (size_t)(name.ptr[i] - '0');
	}
	for (size_t column = 0; position > 0 && column < schema->columns.count; column++) {
		position -= !is_hidden(schema, column);
		if (position == 0)
			return column;
	}
	return NO_COLUMN;
}

size_t schema_find(const struct schema *schema, struct span name)
{
	name = span_trim(name);
	if (name.len == 0)
		return NO_COLUMN;
	size_t column = sole_match(schema, name, span_equal);
	if (column == NO_COLUMN)
		column = sole_match(schema, name, span_equal_folded);
	if (column == NO_COLUMN)
		column = schema_exact(schema, name); /* an alias */
	return column != NO_COLUMN ? column : by_position(schema, name);
}

size_t schema_require(struct schema *schema, struct span name)
{
	const size_t column = schema_find(schema, name);
	if (column != NO_COLUMN)
		return column;
	if (schema->open_ended)
		return schema_add(schema, span_trim(name));
	if (schema->takes_new_names && span_trim(name).len > 0)
		return schema_add_column(schema, (struct column){ .name = span_trim(name), .is_awaited = true });
	struct buf names = { 0 };
	schema_list_names(schema, &names);
	fail(EXIT_USAGE, "no column \"%s\" (the columns are %s%s)", show(name).text, buf_string(&names),
	     schema->hint_for_missing ? schema->hint_for_missing : "");
}

const struct span *schema_join_keys(const struct schema *schema, struct batch *batch)
{
	size_t count = 0;
	while (count < schema->columns.count && schema->columns.at[count].role == COLUMN_KEY)
		count++;
	return batch_join(batch, (const struct span *const *)batch->cells, count, '\t');
}

void schema_list_names(const struct schema *schema, struct buf *list)
{
	enum { LONGEST_LIST = 2000 };
	const size_t start = list->len;
	size_t column = 0;
	for (; column < schema->columns.count && list->len < LONGEST_LIST; column++)
		if (!is_hidden(schema, column) && !schema->columns.at[column].is_awaited)
			buf_printf(list, "%s%s", list->len > start ? ", " : "",
			           show(schema->columns.at[column].name).text);
	if (column < schema->columns.count)
		buf_printf(list, " and %zu more", schema->columns.count - column);
}
