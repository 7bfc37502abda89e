#include "input/shape.h"

#include "input/formats/log.h"

#include <stdlib.h>

/* NULL for empty text. */
static const char *copy_string(struct arena *arena, struct span text)
{
	return text.len > 0 ? arena_string(arena, text) : NULL;
}

static struct span optional_text(const char *text)
{
	return text ? span_of(text) : EMPTY_SPAN;
}

void input_shape_record(struct input_shape *shape, const struct input_settings *settings, const struct schema *schema,
                        bool is_by_name)
{
	*shape = (struct input_shape){ .format = settings->format->name,
		                       .is_by_name = is_by_name,
		                       .log_style = settings->log_style,
		                       .year_after_time = schema->form.year_after_time,
		                       .short_offsets = schema->form.short_offsets,
		                       .time_format = schema->form.format };
	if (settings->recognised == format_named("syslog"))
		shape->rows_in_doubt = RECORDS_ENOUGH;
	for (size_t column = 0; column < schema->columns.count; column++)
		LIST_ADD(shape->names, arena_copy(&shape->memory, schema->columns.at[column].name));
}

void input_shape_apply(const struct input_shape *shape, struct input_settings *settings, struct schema *schema)
{
	settings->is_in_doubt = !settings->format && shape->rows_in_doubt > 0;
	if (!settings->format)
		settings->format = format_named(shape->format);
	if (settings->format == &log_format && shape->names.count > 0 && span_equal(shape->names.at[0], SPAN("prefix")))
		settings->format = &prefixed_log_format;
	settings->log_style = shape->log_style;
	settings->is_resolved = settings->is_proven = true;
	schema->form.year_after_time = shape->year_after_time;
	schema->form.short_offsets = shape->short_offsets;
	schema->form.format = shape->time_format;
	if (shape->is_by_name && !settings->columns)
		for (size_t i = 0; i < shape->names.count; i++)
			schema_add(schema, shape->names.at[i]);
}

void input_shape_fit_columns(const struct input_shape *shape, struct schema *schema, bool are_numbered,
                             const char *file)
{
	const size_t count = shape->names.count, found = schema->columns.count;
	bool fits = found == 0 || found >= count;
	for (size_t i = 0; fits && i < found; i++) {
		const struct span name = schema->columns.at[i].name;
		/* The first run dropped the empty columns that separators at the end of a line make. */
		fits = i < count ? span_equal(name, shape->names.at[i]) : are_numbered || name.len == 0;
	}
	if (!fits) {
		struct buf names = { 0 };
		schema_list_names(schema, &names);
		fail(EXIT_DATA, "%s: its columns (%s) are not those that --state has kept (a new file starts over)",
		     file, buf_string(&names));
	}
	for (size_t i = found; i < count; i++)
		schema_add(schema, shape->names.at[i]);
	schema->columns.count = count;
	if (found == 0 && count > 0 && shape->names.at[0].len > 1 && shape->names.at[0].ptr[0] == '#')
		schema_add_alias(schema, 0, span_after(schema->columns.at[0].name, 1));
}

void input_shape_encode(const struct input_shape *shape, struct buf *out)
{
	encode_text(out, span_of(shape->format));
	encode_uint(out, shape->is_by_name);
	encode_uint(out, shape->decimal);
	encode_uint(out, shape->log_style.time_shape);
	encode_uint(out, shape->log_style.unix_digits);
	encode_uint(out, shape->log_style.prefix_words);
	encode_uint(out, shape->log_style.has_comments);
	encode_uint(out, shape->year_after_time);
	encode_uint(out, shape->short_offsets);
	encode_text(out, optional_text(shape->time_format));
	encode_uint(out, shape->names.count);
	for (size_t i = 0; i < shape->names.count; i++)
		encode_text(out, shape->names.at[i]);
	if (strcmp(shape->format, "syslog") == 0)
		encode_uint(out, shape->rows_in_doubt);
}

void input_shape_decode(struct input_shape *shape, struct decoder *in)
{
	shape->is_known = true;
	shape->format = copy_string(&shape->memory, decode_text(in));
	shape->is_by_name = decode_uint(in) != 0;
	shape->decimal = (enum decimal_mark)decode_choice(in, DECIMAL_COMMA + 1);
	shape->log_style.time_shape = decode_uint(in);
	shape->log_style.unix_digits = decode_uint(in);
	shape->log_style.prefix_words = decode_uint(in);
	shape->log_style.has_comments = decode_uint(in) != 0;
	shape->year_after_time = decode_uint(in) != 0;
	shape->short_offsets = decode_uint(in) != 0;
	shape->time_format = copy_string(&shape->memory, decode_text(in));
	for (size_t left = decode_count(in); left > 0; left--)
		LIST_ADD(shape->names, decode_text(in));
	if (!shape->format || (!format_named(shape->format) && strcmp(shape->format, "pattern") != 0))
		decoder_fail(in);
	else if (strcmp(shape->format, "syslog") == 0)
		shape->rows_in_doubt = decode_choice(in, RECORDS_ENOUGH + 1);
}

void input_shape_free(struct input_shape *shape)
{
	free(shape->names.at);
	arena_free(&shape->memory);
}
