#include "table/table.h"

#include "base/fail.h"

#include <stdlib.h>

struct typing *table_new_typing(struct table *table, struct span name)
{
	struct typing *const typing = arena_alloc(&table->memory, sizeof *typing);
	*typing = (struct typing){ .name = name,
		                   .nulls = &table->nulls,
		                   .sample = table->sample,
		                   .source = table->source,
		                   .column = table->columns.count,
		                   .form = table->form };
	return typing;
}

void table_add_name(struct table *table, size_t column, struct span name)
{
	table->first_named.value_size = sizeof(size_t);
	size_t *const first_plus_one = keymap_value_of(&table->first_named, name);
	if (*first_plus_one == 0)
		*first_plus_one = column + 1;
}

size_t table_add(struct table *table, struct span name)
{
	name = arena_copy(&table->memory, name);
	const struct column added = { .name = name, .typing = table_new_typing(table, name) };
	LIST_ADD(table->columns, added);
	table_add_name(table, table->columns.count - 1, name);
	return table->columns.count - 1;
}

void table_free(struct table *table)
{
	free(table->columns.at);
	keymap_free(&table->first_named);
	arena_free(&table->memory);
}

size_t table_exact(const struct table *table, struct span name)
{
	char short_name[128 + PADDING] = "";
	char *const padded = name.len + PADDING <= sizeof short_name ? short_name : allocate(name.len + PADDING, 1);
	const size_t id =
	        keymap_find(&table->first_named, (struct span){ memcpy(padded, name.ptr, name.len), name.len });
	if (padded != short_name)
		free(padded);
	const size_t column = id == NO_KEY ? NO_COLUMN : *(const size_t *)keymap_value(&table->first_named, id) - 1;
	return column < table->columns.count ? column : NO_COLUMN;
}

static size_t sole_match(const struct table *table, struct span name, bool (*matches)(struct span, struct span))
{
	size_t found = NO_COLUMN;
	for (size_t column = 0; column < table->columns.count; column++) {
		if (!matches(table->columns.at[column].name, name))
			continue;
		if (found != NO_COLUMN)
			fail(EXIT_USAGE, "the name \"%s\" fits columns %zu and %zu (give its position instead)",
			     show(name).text, found + 1, column + 1);
		found = column;
	}
	return found;
}

static size_t by_position(const struct table *table, struct span name)
{
	size_t position = 0;
	for (size_t i = 0; i < name.len; i++) {
		if (!is_digit(name.ptr[i]) || position > table->columns.count)
			return NO_COLUMN;
		position = position * 10 + (size_t)(name.ptr[i] - '0');
	}
	return position >= 1 && position <= table->columns.count ? position - 1 : NO_COLUMN;
}

size_t table_find(const struct table *table, struct span name)
{
	name = span_trim(name);
	if (name.len == 0)
		return NO_COLUMN;
	size_t column = sole_match(table, name, span_equal);
	if (column == NO_COLUMN)
		column = sole_match(table, name, span_equal_folded);
	return column != NO_COLUMN ? column : by_position(table, name);
}

size_t table_require(struct table *table, struct span name)
{
	const size_t column = table_find(table, name);
	if (column != NO_COLUMN)
		return column;
	if (table->open_ended)
		return table_add(table, span_trim(name));
	struct buf names = { 0 };
	table_list_names(table, &names);
	fail(EXIT_USAGE, "no column \"%s\" (the columns are %s%s)", show(name).text, buf_string(&names),
	     table->is_by_name ? "; -c can name one that the first 1,000 lines lack" : "");
}

void table_list_names(const struct table *table, struct buf *list)
{
	enum { LONGEST_LIST = 2000 };
	size_t column = 0;
	for (; column < table->columns.count && list->len < LONGEST_LIST; column++)
		buf_printf(list, "%s%s", column > 0 ? ", " : "", show(table->columns.at[column].name).text);
	if (column < table->columns.count)
		buf_printf(list, " and %zu more", table->columns.count - column);
}
