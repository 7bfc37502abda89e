#include "value/type.h"

#include "value/numeral.h"
#include "value/quantity.h"

static bool is_missing_value(struct span text)
{
	switch (text.len) {
	case 1:
		return text.ptr[0] == '-';
	case 2:
		return span_equal_folded(text, SPAN("NA"));
	case 3:
		return span_equal_folded(text, SPAN("NaN")) || span_equal_folded(text, SPAN("N/A"));
	case 4:
		return span_equal_folded(text, SPAN("null")) || span_equal_folded(text, SPAN("None")) ||
		       span_equal_folded(text, SPAN("#N/A")) || span_equal_folded(text, SPAN("-NaN"));
	default:
		return false;
	}
}

struct nulls nulls_of(const struct span *spellings, size_t count, struct arena *arena)
{
	struct number *const values = arena_alloc(arena, count * sizeof *values);
	struct nulls nulls = { .spellings = spellings, .values = values, .count = count };
	for (size_t i = 0; i < count; i++)
		nulls.has_values |= !number_parse(spellings[i], LIMITS_OF_INPUT, arena, &values[i]);
	return nulls;
}

static bool spells_null_value(const struct nulls *nulls, struct span text)
{
	struct arena arena = { 0 };
	struct number number;
	const bool matches = !number_parse(text, LIMITS_OF_INPUT, &arena, &number) && is_null_value(nulls, number);
	if (number.kind != NUMBER_NULL)
		arena_free(&arena);
	return matches;
}

bool is_null_spelling(const struct nulls *nulls, struct span cell, enum type type)
{
	const struct span text = span_trim(cell);
	if (text.len == 0 || span_equal(text, SPAN("\\N")) || (type != TYPE_TEXT && is_missing_value(text)))
		return true;
	for (size_t i = 0; i < nulls->count; i++)
		if (span_equal(text, nulls->spellings[i]))
			return true;
	return nulls->has_values && spells_null_value(nulls, text);
}

/* Skips the rest of a JSON string, after its opening quote. */
static void skip_string(struct cursor *cursor)
{
	while (!cursor_at_end(cursor) && !consume_byte(cursor, '"'))
		cursor->at += *cursor->at == '\\' && cursor->end - cursor->at > 1 ? 2 : 1;
}

/* Skips a word, and says whether it was a number or a literal. */
static bool skip_scalar(struct cursor *cursor)
{
	const char *const start = cursor->at;
	while (!cursor_at_end(cursor) && !strchr(" ,:]}", *cursor->at))
		cursor->at++;
	const struct span word = span_between(start, cursor->at);
	struct numeral numeral;
	return numeral_scan(word, &numeral) || span_equal(word, SPAN("true")) || span_equal(word, SPAN("false")) ||
	       span_equal(word, SPAN("null")) || span_equal(word, SPAN("NaN"));
}

/* Only JSON's tokens, within one pair of brackets. Their order is not checked, so that a histogram passes too. */
static bool is_nested(struct span text)
{
	if (text.ptr[0] != '[' && text.ptr[0] != '{')
		return false;
	struct cursor cursor = cursor_over(text);
	size_t depth = 0;
	bool has_object = false;
	do {
		has_object |= *cursor.at == '{';
		if (consume_byte(&cursor, '[') || consume_byte(&cursor, '{'))
			depth++;
		else if (consume_byte(&cursor, ']') || consume_byte(&cursor, '}'))
			depth--;
		else if (consume_byte(&cursor, '"'))
			skip_string(&cursor);
		else if (!consume_byte(&cursor, ',') && !consume_byte(&cursor, ' ') &&
		         !(has_object && consume_byte(&cursor, ':')) && !skip_scalar(&cursor))
			return false;
	} while (depth > 0 && !cursor_at_end(&cursor));
	return depth == 0 && cursor_at_end(&cursor);
}

/* In any style, and of any length: such a cell should be reported in a sum, not make its column text. */
static bool is_bare_number(struct span text)
{
	struct numeral numeral;
	struct amount amount;
	return numeral_scan(text, &numeral) ||
	       (number_style_of(text, &amount) != STYLE_NONE && amount_is_bare(&amount));
}

static enum quantity_kind quantity_kind_of(struct span text)
{
	struct arena arena = { 0 };
	const enum quantity_kind kind = quantity_parse(text, DECIMAL_UNSTATED, &arena).kind;
	arena_free(&arena);
	return kind;
}

void vote_cast(struct vote *vote, struct span cell, const struct nulls *nulls, const struct time_form *form)
{
	if (is_null(nulls, cell, TYPE_UNKNOWN))
		return;
	const struct span text = span_trim(cell);
	struct timestamp stamp;
	vote->values++;
	if (is_bare_number(text)) {
		vote->numbers++;
		vote->number_like++;
	} else if (!timestamp_parse(form, text, &stamp)) {
		vote->months += stamp.month_only;
		vote->times += !stamp.month_only;
	} else {
		const enum quantity_kind kind = quantity_kind_of(text);
		vote->number_like += kind != QUANTITY_NONE;
		vote->durations += kind == QUANTITY_DURATION;
		vote->nested += is_nested(text);
	}
}

enum type vote_result(const struct vote *vote)
{
	if (vote->values == 0)
		return TYPE_UNKNOWN;
	if (2 * vote->numbers >= vote->values)
		return TYPE_NUMBER;
	/* Beside 2012-13, 2011-12 is a season. */
	if (2 * vote->times >= vote->values || vote->times + vote->months == vote->values)
		return TYPE_TIME;
	return vote->nested == vote->values ? TYPE_NESTED : TYPE_TEXT;
}

static const char *hint_for_style(enum number_style style)
{
	if (style == STYLE_COMMA)
		return "--decimal , reads decimal commas";
	if (style == STYLE_POINT)
		return "--decimal . reads thousands in groups";
	return "--decimal , or --decimal . reads it, and says which mark is for decimals";
}

/* Such as `offline`, `---` and `#DIV/0!`, but not `<0.5` or `0x1F`, which do stand for values. */
static bool is_word(struct span text)
{
	if (is_letter(text.ptr[0]) || text.ptr[0] == '#')
		return true;
	for (size_t i = 0; i < text.len; i++)
		if (is_digit(text.ptr[i]))
			return false;
	return true;
}

const char *number_hint(struct span cell)
{
	const struct span text = span_trim(cell);
	struct numeral numeral;
	if (text.len == 0 || numeral_scan(text, &numeral))
		return NULL;
	struct amount amount;
	const enum number_style style = number_style_of(text, &amount);
	if (style != STYLE_NONE && amount_is_bare(&amount))
		return hint_for_style(style);
	struct arena arena = { 0 };
	const bool is_duration = duration_seconds(text, DECIMAL_POINT, &arena).kind != NUMBER_NULL;
	arena_free(&arena);
	const enum quantity_kind kind = quantity_kind_of(text);
	if (is_duration || kind == QUANTITY_DURATION)
		return "seconds(COLUMN) reads durations";
	if (kind == QUANTITY_SIZE)
		return "sizes are not computed with, and are ordered only where most cells have a unit";
	if (kind == QUANTITY_OTHER)
		return "take off just that unit or currency, as replace(COLUMN, \"%$\", \"\") does for percent";
	return is_word(text) ? "if it stands for no value, give it to --null" : NULL;
}
