/* Turns the template of --pattern into fields and the text between them. */
#include "base/cursor.h"
#include "input/formats/pattern.h"

#include <stdlib.h>

struct variable {
	struct span name, after;
};

typedef LIST(struct variable) variable_list;

static bool is_white_space(char byte)
{
	return byte == ' ' || byte == '\t' || is_line_end(byte);
}

static void skip_white_space(struct cursor *cursor)
{
	while (is_white_space(peek(cursor, 0)))
		cursor->at++;
}

/* Appends a quoted string of nginx's configuration, or returns false. */
static bool consume_string(struct cursor *cursor, struct buf *text)
{
	const char quote = peek(cursor, 0);
	if (quote != '\'' && quote != '"')
		return false;
	for (cursor->at++; !cursor_at_end(cursor) && *cursor->at != quote; cursor->at++) {
		const char next = peek(cursor, 1);
		if (*cursor->at == '\\' && (next == '"' || next == '\'' || next == '\\'))
			cursor->at++;
		buf_add_byte(text, *cursor->at);
	}
	return consume_byte(cursor, quote);
}

/* Joins the strings of a log_format directive, which may lack its first words. False if the text is none. */
static bool join_directive(struct span directive, struct buf *template)
{
	struct cursor cursor = cursor_over(directive);
	skip_white_space(&cursor);
	const bool is_whole = consume_prefix(&cursor, SPAN("log_format")) && is_white_space(peek(&cursor, 0));
	while (is_whole && !cursor_at_end(&cursor) && !strchr("'\"", *cursor.at))
		cursor.at++;
	if (!is_whole && peek(&cursor, 0) != '\'')
		return false;
	while (peek(&cursor, 0) != ';' && !cursor_at_end(&cursor)) {
		if (!consume_string(&cursor, template))
			return false;
		skip_white_space(&cursor);
	}
	return template->len > 0;
}

/* Up to the next variable. Blanks with a space among them become one space. */
static struct span consume_literal(struct cursor *cursor, struct arena *arena)
{
	struct buf text = { 0 };
	char *const start = buf_reserve(&text, cursor_rest(cursor).len), *to = start;
	while (!cursor_at_end(cursor) && (*cursor->at != '$' || peek(cursor, 1) == '$')) {
		char byte = *cursor->at++;
		if (byte == '$' || (byte == '\\' && peek(cursor, 0) == 't'))
			byte = *cursor->at++ == 't' ? '\t' : '$';
		if (is_line_end(byte))
			byte = ' ';
		while (byte == ' ' && to > start && to[-1] == '\t')
			to--;
		if (!is_white_space(byte) || to == start || to[-1] != ' ')
			*to++ = byte;
	}
	if (cursor_at_end(cursor) && to > start && to[-1] == ' ')
		to--;
	const struct span literal = arena_copy(arena, span_between(start, to));
	buf_free(&text);
	return literal;
}

/* From the byte after the $. */
static struct span consume_name(struct cursor *cursor)
{
	const bool has_braces = consume_byte(cursor, '{');
	const char *const start = cursor->at;
	while (is_word_byte(peek(cursor, 0)) ||
	       (has_braces && (unsigned char)peek(cursor, 0) >= ' ' && !strchr("{}$", *cursor->at)))
		cursor->at++;
	const struct span name = span_between(start, cursor->at);
	if (has_braces && !consume_byte(cursor, '}'))
		fail(EXIT_USAGE, "--pattern has a ${ with no }");
	if (name.len == 0)
		fail(EXIT_USAGE, "--pattern has a $ with no name after it ($$ is a dollar sign)");
	return name;
}

static bool is_one_of(struct span name, const char *list)
{
	struct span rest = span_of(list), item;
	while (span_split(&rest, ' ', &item))
		if (span_equal(item, name))
			return true;
	return false;
}

static bool names_time(struct span name)
{
	return is_one_of(name, "time time_local time_iso8601 msec");
}

/* Nothing shows where one part of a URL ends and the next starts, as in $host$request_uri, so they make one column. */
static void add_variable(variable_list *variables, struct variable variable, struct arena *arena)
{
	LIST_RESERVE(*variables, 1);
	struct variable *const last = variables->at + variables->count - (variables->count > 0);
	if (variables->count == 0 || last->after.len > 0 || names_time(last->name) || names_time(variable.name)) {
		variables->at[variables->count++] = variable;
		return;
	}
	if (!is_one_of(variable.name, "request_uri uri document_uri is_args args query_string"))
		fail(EXIT_USAGE, "--pattern has nothing between $%s and $%s to tell where one ends",
		     show(last->name).text, show(variable.name).text);
	struct buf name = { 0 };
	buf_add(&name, last->name);
	buf_add_byte(&name, '_');
	buf_add(&name, variable.name);
	*last = (struct variable){ arena_copy(arena, buf_span(&name)), variable.after };
	buf_free(&name);
}

static struct literal literal_of(struct span text)
{
	const size_t len = MIN(text.len, 8);
	return (struct literal){ .text = text,
		                 .word = load_first(text.ptr, len),
		                 .mask = len == 8 ? UINT64_MAX : (UINT64_C(1) << 8 * len) - 1 };
}

static enum field_kind kind_of(struct variable variable, bool is_in_quotes, bool has_date)
{
	/* Beside a $date, $time is the time of day. */
	if (names_time(variable.name) && !(has_date && span_equal(variable.name, SPAN("time"))))
		return FIELD_TIME;
	if (variable.after.len == 0)
		return FIELD_BEFORE_TIME;
	if (variable.after.ptr[0] == '"')
		return FIELD_QUOTED;
	if (is_in_quotes)
		return FIELD_IN_QUOTES;
	const bool is_list = span_starts(variable.name, SPAN("upstream_")) ||
	                     is_one_of(variable.name, "http_x_forwarded_for proxy_add_x_forwarded_for");
	return is_list && variable.after.ptr[0] == ' ' ? FIELD_LIST : FIELD_TEXT;
}

static void add_fields(struct pattern *pattern, const variable_list *variables)
{
	bool has_date = false;
	for (size_t i = 0; i < variables->count; i++)
		has_date |= span_equal(variables->at[i].name, SPAN("date"));
	pattern->field_count = variables->count;
	pattern->fields = arena_alloc(&pattern->memory, variables->count * sizeof *pattern->fields);
	size_t quotes = span_count(pattern->start.text, '"'), columns = 0;
	for (size_t i = 0; i < variables->count; i++) {
		const struct variable variable = variables->at[i];
		pattern->fields[i] =
		        (struct pattern_field){ .kind = kind_of(variable, quotes % 2 == 1, has_date),
			                        .column = span_equal(variable.name, SPAN("_")) ? NO_COLUMN : columns++,
			                        .after = literal_of(variable.after) };
		quotes += span_count(variable.after, '"');
	}
	if (columns == 0)
		fail(EXIT_USAGE, "--pattern names no column (put it in single quotes, or the shell takes each $name)");

	struct pattern_field *const last = &pattern->fields[variables->count - 1];
	if (last->kind == FIELD_BEFORE_TIME)
		last->kind = FIELD_REST;
	const bool ends_with_message = span_equal(variables->at[variables->count - 1].name, SPAN("message"));
	pattern->message_column = ends_with_message && last->kind == FIELD_REST ? last->column : NO_COLUMN;
	last->sequel = SEQUEL_END;
	for (struct pattern_field *field = pattern->fields; field < last; field++) {
		field->sequel = field[1].kind == FIELD_TIME ? SEQUEL_TIME : SEQUEL_FIELD;
		field->may_end_line = field + 1 == last && pattern->message_column != NO_COLUMN;
	}
}

static void add_columns(struct pattern *pattern, const variable_list *variables)
{
	struct fixed_column *column = arena_alloc(&pattern->memory, (variables->count + 1) * sizeof *column);
	pattern->format.columns = column;
	for (size_t i = 0; i < variables->count; i++) {
		if (pattern->fields[i].column == NO_COLUMN)
			continue;
		const struct span name = variables->at[i].name;
		const char *const string = arena_string(&pattern->memory, name);
		const bool is_the_time = pattern->fields[i].kind == FIELD_TIME && !pattern->time_name;
		if (is_the_time)
			pattern->time_name = string;
		*column++ = (struct fixed_column){ string, is_the_time ? TYPE_TIME : TYPE_UNKNOWN };
	}
	*column = (struct fixed_column){ 0 };
}

const struct pattern *pattern_compile(const char *template)
{
	struct pattern *const pattern = NEW(struct pattern, 1);
	struct buf joined = { 0 };
	struct cursor cursor =
	        cursor_over(join_directive(span_of(template), &joined) ? buf_span(&joined) : span_of(template));
	pattern->start = literal_of(consume_literal(&cursor, &pattern->memory));
	variable_list variables = { 0 };
	while (consume_byte(&cursor, '$')) {
		const struct span name = consume_name(&cursor);
		add_variable(&variables, (struct variable){ name, consume_literal(&cursor, &pattern->memory) },
		             &pattern->memory);
	}
	add_fields(pattern, &variables);
	pattern->format = pattern->message_column == NO_COLUMN ? pattern_format : pattern_with_message_format;
	add_columns(pattern, &variables);
	free(variables.at);
	buf_free(&joined);
	return pattern;
}
