#include "table/time_column.h"

#include "base/fail.h"
#include "time/ambiguous_numbers.h"

#include <stdlib.h>

struct time_column time_column_named(const struct schema *schema, const char *names, struct span *missing)
{
	struct time_column time = { { schema_find(schema, span_of(names)) }, 1 };
	if (time.columns[0] != NO_COLUMN)
		return time;
	time.count = 0;
	for (struct span rest = span_of(names); span_split(&rest, ',', missing);) {
		struct span name = span_trim(*missing);
		if (name.len == 0 && !rest.ptr && time.count > 0)
			break;
		if (name.len >= 2 && name.ptr[0] == '`' && span_end(name)[-1] == '`')
			name = (struct span){ name.ptr + 1, name.len - 2 };
		if (time.count == COUNT_OF(time.columns))
			fail(EXIT_USAGE, "-t joins at most %zu columns", COUNT_OF(time.columns));
		*missing = name;
		time.columns[time.count] = schema_find(schema, name);
		if (time.columns[time.count++] == NO_COLUMN)
			return (struct time_column){ .count = 0 };
	}
	return time;
}

bool is_known_time_name(struct span name)
{
	static const char *const known[] = { "ts", "t", "at", "time", "timestamp", "@timestamp", "datetime", "date" };
	name = span_after(name, span_starts(name, SPAN("#")));
	for (size_t i = 0; i < COUNT_OF(known); i++)
		if (span_equal_folded(name, span_of(known[i])))
			return true;
	return false;
}

static bool holds_at(struct span name, size_t at, struct span word)
{
	return at <= name.len && word.len <= name.len - at &&
	       span_equal_folded((struct span){ name.ptr + at, word.len }, word);
}

static bool name_suggests_time(struct span name)
{
	static const char *const words[] = { "time", "date", "stamp", "epoch" };
	for (size_t i = 0; i < COUNT_OF(words); i++)
		for (size_t at = 0; at < name.len; at++)
			if (holds_at(name, at, span_of(words[i])))
				return true;
	return is_known_time_name(name) || holds_at(name, 0, SPAN("ts_")) ||
	       holds_at(name, name.len - 3, SPAN("_ts")) || holds_at(name, name.len - 3, SPAN("_at"));
}

enum look { NOT_A_TIME, SMALL_NUMBER, NUMERIC_TIME, MONTH_ONLY, DATE_ONLY, TIMESTAMP };

static enum look look_at(struct span cell, const struct time_form *form)
{
	struct arena arena = { 0 };
	struct number number;
	const bool is_number = !number_parse(cell, LIMITS_OF_INPUT, &arena, &number);
	const bool is_large = is_number && number_compare(number, number_small(1, -9)) >= 0;
	arena_free(&arena);
	struct timestamp stamp;
	struct time_form usual = *form;
	usual.format = NULL;
	const bool has_format = form->format && !timestamp_parse(form, cell, &stamp);
	if (!has_format && timestamp_parse(&usual, cell, &stamp))
		return is_number && !is_large ? SMALL_NUMBER : NOT_A_TIME;
	if (is_number)
		return is_large || has_format || stamp.unit == UNIT_SPELLED ? NUMERIC_TIME : SMALL_NUMBER;
	if (stamp.month_only)
		return MONTH_ONLY;
	return stamp.date_only ? DATE_ONLY : TIMESTAMP;
}

bool looks_like_unix_time(struct span name, struct span cell, const struct time_form *form)
{
	/* A format for Unix time reads any number, and so tells nothing about a column. */
	struct time_form usual = *form;
	usual.format = NULL;
	return name_suggests_time(name) && look_at(cell, &usual) == NUMERIC_TIME;
}

/* Such as 03/04/2026, which is a date even if it cannot be told which. */
static bool is_foreign_date(struct span cell)
{
	cell = span_trim(cell);
	size_t digits = 0, separators = 0;
	for (size_t i = 0; i < cell.len && cell.ptr[i] != ' '; i++) {
		digits += is_digit(cell.ptr[i]);
		separators += cell.ptr[i] == '/' || cell.ptr[i] == '-' || cell.ptr[i] == '.';
	}
	return separators == 2 && digits >= 6 && digits <= 8 && (cell.len == digits + 2 || cell.ptr[digits + 2] == ' ');
}

enum round { KNOWN_NAME, BUCKET, BY_VALUE, FOREIGN_DATE, MONTH, ROUNDS };

struct guess {
	const struct schema *schema;
	const struct batch *sample;
	struct span bucket;
	size_t ruled_out;
};

static bool is_candidate(const struct guess *guess, size_t column, enum round round)
{
	const struct span name = guess->schema->columns.at[column].name;
	if (column == guess->ruled_out)
		return false;
	if (round == BUCKET)
		return span_equal(name, guess->bucket);
	if (guess->sample->count == 0) {
		if (round == KNOWN_NAME)
			return is_known_time_name(name);
		return round == BY_VALUE ? name_suggests_time(name) : column == 0;
	}
	const struct span cell = guess->sample->cells[column][0];
	if (round == KNOWN_NAME && !is_known_time_name(name))
		return false;
	const enum look look = look_at(cell, &guess->schema->form);
	if (round == KNOWN_NAME)
		return look != SMALL_NUMBER;
	if (round == FOREIGN_DATE)
		return name_suggests_time(name) && is_foreign_date(cell);
	if (round == MONTH)
		return look == MONTH_ONLY;
	return look >= DATE_ONLY || (look == NUMERIC_TIME && name_suggests_time(name));
}

static bool joins_next(const struct guess *guess, size_t column)
{
	if (column + 1 >= guess->schema->columns.count)
		return false;
	const struct column *const pair = &guess->schema->columns.at[column];
	if (guess->sample->count == 0)
		return span_equal_folded(pair[0].name, SPAN("date")) && span_equal_folded(pair[1].name, SPAN("time"));
	const struct span cell = guess->sample->cells[column][0];
	return is_time_of_day(span_trim(guess->sample->cells[column + 1][0])) &&
	       (look_at(cell, &guess->schema->form) == DATE_ONLY ||
	        (is_foreign_date(cell) && !memchr(cell.ptr, ':', cell.len)));
}

static void explain_none(const struct guess *guess, struct buf *why_not)
{
	for (size_t column = 0; column < guess->schema->columns.count && guess->sample->count > 0; column++) {
		const struct span name = guess->schema->columns.at[column].name, cell = guess->sample->cells[column][0];
		if (!name_suggests_time(name) || look_at(cell, &guess->schema->form) != SMALL_NUMBER)
			continue;
		struct ambiguity doubt = time_numbers_ambiguity(&cell, 1);
		if (!doubt.problem)
			doubt = (struct ambiguity){ "is too small for a Unix time",
				                    "-F s takes any number as seconds" };
		buf_printf(why_not, "no time column: %s holds \"%s\", which %s (%s; -t names the column)",
		           show(name).text, show(cell).text, doubt.problem, doubt.hint);
		return;
	}
	buf_printf(why_not, "no time column among ");
	schema_list_names(guess->schema, why_not);
	buf_printf(why_not, " (-t names it, and -F gives its form)");
}

struct time_column time_column_guess(const struct schema *schema, const struct batch *sample, struct span bucket,
                                     size_t ruled_out, struct buf *why_not)
{
	const struct guess guess = { schema, sample, bucket, ruled_out };
	struct time_column time = { .count = 0 };
	struct buf names = { 0 };
	size_t candidates = 0;
	for (enum round round = 0; round < ROUNDS && candidates == 0; round++) {
		for (size_t column = 0; column < schema->columns.count; column++) {
			const bool joined = round != BUCKET && joins_next(&guess, column);
			if (is_candidate(&guess, column, round) ||
			    (joined && is_candidate(&guess, column + 1, round))) {
				time = (struct time_column){ { column, column + 1 }, joined ? 2 : 1 };
				buf_printf(&names, "%s%s", candidates++ ? " or " : "",
				           show(schema->columns.at[column].name).text);
				if (joined)
					buf_printf(&names, ",%s", show(schema->columns.at[++column].name).text);
			}
			/* With no rows any choice gives the same empty result. */
			if (candidates > 0 && sample->count == 0 && round != KNOWN_NAME)
				break;
		}
	}
	if (candidates > 1)
		buf_printf(why_not, "the time column could be %s (-t chooses)", buf_string(&names));
	else if (candidates == 0)
		explain_none(&guess, why_not);
	buf_free(&names);
	return candidates == 1 ? time : (struct time_column){ .count = 0 };
}

bool time_column_has(const struct time_column *time, size_t column)
{
	for (size_t i = 0; i < time->count; i++)
		if (time->columns[i] == column)
			return true;
	return false;
}

const struct span *time_column_cells(const struct time_column *time, struct batch *batch)
{
	const struct span *parts[COUNT_OF(time->columns)];
	for (size_t i = 0; i < time->count; i++)
		parts[i] = batch->cells[time->columns[i]];
	const struct span *const joined = batch_join(batch, parts, time->count, ' ');
	/* A date whose time of day is missing is no time, and not midnight. */
	for (size_t row = 0; time->count > 1 && row < batch->count; row++)
		if (span_end(joined[row])[-1] == ' ')
			((struct span *)joined)[row].len = 0;
	return joined;
}
