/* Functions on the bytes of text. */
#include "base/mask.h"
#include "expr/functions.h"

/* Flips the case of the 26 letters from `first_letter` on, eight bytes at a time. */
static const struct span *change_case(const struct expr *call, struct evaluation at, char first_letter)
{
	const uint64_t ones = EACH_BYTE(1), high = ones << 7;
	const struct span *const texts = expr_texts(call->arguments[0], at);
	struct span *const changed = BATCH_VECTOR(at.batch, struct span);
	FOR_ROWS (at) {
		char *const to = arena_alloc(&at.batch->scratch, texts[row].len);
		for (size_t i = 0; i < texts[row].len; i += 8) {
			uint64_t word;
			memcpy(&word, texts[row].ptr + i, sizeof word);
			const uint64_t from_first = (word | high) - ones * (uint64_t)first_letter;
			word ^= (from_first & ~((from_first | high) - ones * 26) & ~word & high) >> 2;
			memcpy(to + i, &word, sizeof word);
		}
		changed[row] = (struct span){ to, texts[row].len };
	}
	return changed;
}

static const struct span *lower(const struct expr *call, struct evaluation at)
{
	return change_case(call, at, 'A');
}

static const struct span *upper(const struct expr *call, struct evaluation at)
{
	return change_case(call, at, 'a');
}

static const struct number *length(const struct expr *call, struct evaluation at)
{
	const struct span *const texts = expr_texts(call->arguments[0], at);
	struct number *const lengths = BATCH_VECTOR(at.batch, struct number);
	FOR_ROWS (at)
		lengths[row] = texts[row].len > 0 ? number_small((int64_t)texts[row].len, 0) : (struct number){ 0 };
	return lengths;
}

static void prepare_length(struct expr *call)
{
	call->inexact = false;
}

static const struct span *substr(const struct expr *call, struct evaluation at)
{
	const struct span *const texts = expr_texts(call->arguments[0], at);
	const int64_t *const starts = argument_integers(call->arguments[1], at);
	const int64_t *const lengths = call->arguments[2] ? argument_integers(call->arguments[2], at) : NULL;
	struct span *const parts = BATCH_VECTOR(at.batch, struct span);
	FOR_ROWS (at) {
		const int64_t from = starts[row], count = lengths ? lengths[row] : INT64_MAX / 2;
		parts[row] = EMPTY_SPAN;
		if (from == NO_INTEGER || count == NO_INTEGER)
			continue;
		const int64_t start = MAX(from - 1, 0), end = MIN(from - 1 + count, (int64_t)texts[row].len);
		if (start < end)
			parts[row] = span_between(texts[row].ptr + start, texts[row].ptr + end);
	}
	return parts;
}

static void prepare_substr(struct expr *call)
{
	require_number(call->arguments[1]);
	require_last_number(call);
}

/* Each of these cuts the next piece off *rest, or returns false. After the last piece rest->ptr may be NULL. */
typedef bool piece_cutter(struct span *rest, struct span separator, struct span *piece);

ALWAYS_INLINE bool cut_at_separator(struct span *rest, struct span separator, struct span *piece)
{
	if (!rest->ptr)
		return false;
	const char *const end = span_end(*rest), *found = NULL;
	if (separator.len == 1)
		found = memchr(rest->ptr, separator.ptr[0], rest->len);
	else if (separator.len > 1)
		found = span_find(*rest, separator);
	*piece = span_between(rest->ptr, found ? found : end);
	*rest = found ? span_between(found + separator.len, end) : (struct span){ NULL, 0 };
	return true;
}

ALWAYS_INLINE uint64_t blanks_mask(const char *at)
{
	return mask16(at, ' ') | mask16_between(at, '\t', '\r');
}

/* The first byte that is a blank, or with `flip` 0xffff that is none; or else `end`. */
ALWAYS_INLINE const char *find_by_blanks(const char *at, const char *end, uint64_t flip)
{
	for (; at < end; at += 16) {
		const uint64_t found = blanks_mask(at) ^ flip;
		if (found)
			return MIN(at + first_bit(found), end);
	}
	return end;
}

ALWAYS_INLINE bool cut_word(struct span *rest, struct span separator, struct span *piece)
{
	(void)separator;
	const char *const end = span_end(*rest), *const start = find_by_blanks(rest->ptr, end, 0xffff);
	*piece = span_between(start, find_by_blanks(start, end, 0));
	*rest = span_between(span_end(*piece), end);
	return piece->len > 0;
}

/* Counted from 1, or from -1 at the end. */
ALWAYS_INLINE struct span nth_piece(struct span text, struct span separator, int64_t number, piece_cutter *cut)
{
	struct span piece = EMPTY_SPAN;
	if (number == NO_INTEGER)
		return EMPTY_SPAN;
	if (number < 0) {
		number++;
		for (struct span rest = text; cut(&rest, separator, &piece);)
			number++;
	}
	if (number < 1)
		return EMPTY_SPAN;
	for (; number > 0; number--)
		if (!cut(&text, separator, &piece))
			return EMPTY_SPAN;
	return piece;
}

static const struct span *split(const struct expr *call, struct evaluation at)
{
	const struct span *const texts = expr_texts(call->arguments[0], at);
	const struct span *const separators = expr_texts(call->arguments[1], at);
	const int64_t *const numbers = argument_integers(call->arguments[2], at);
	struct span *const pieces = BATCH_VECTOR(at.batch, struct span);
	FOR_ROWS (at)
		pieces[row] = nth_piece(texts[row], separators[row], numbers[row], cut_at_separator);
	return pieces;
}

static const struct span *word(const struct expr *call, struct evaluation at)
{
	const struct span *const texts = expr_texts(call->arguments[0], at);
	const int64_t *const numbers = argument_integers(call->arguments[1], at);
	struct span *const words = BATCH_VECTOR(at.batch, struct span);
	FOR_ROWS (at)
		words[row] = nth_piece(texts[row], EMPTY_SPAN, numbers[row], cut_word);
	return words;
}

const struct scalar_function text_functions[] = {
	{ "lower", 1, 1, { .texts = lower }, NULL },
	{ "upper", 1, 1, { .texts = upper }, NULL },
	{ "length", 1, 1, { .numbers = length }, prepare_length },
	{ "substr", 2, 3, { .texts = substr }, prepare_substr },
	{ "split", 3, 3, { .texts = split }, require_last_number },
	{ "word", 2, 2, { .texts = word }, require_last_number },
	{ 0 },
};
