/* The operators ~ and !~, and the functions that take a regex. It is always the second argument. */
#include "base/cell_text.h"
#include "base/fail.h"
#include "expr/functions.h"

/* The worker's own. */
static struct regex *regex_of(const struct expr *user, struct evaluation at)
{
	struct expr_local *const local = expr_local(user, at);
	if (!local->regex)
		local->regex = regex_new(user->arguments[1]->typed);
	return local->regex;
}

/* Compiles it for the first worker, so that a broken one is refused before any row is read. */
static void prepare_regex(struct expr *user)
{
	argument_literal(user, 1, "a regex");
	user->locals->regex = regex_new(user->arguments[1]->typed);
}

static void require_group(const struct expr *call, size_t group)
{
	const size_t count = regex_group_count(call->locals->regex);
	if (group > count)
		fail(EXIT_USAGE, "\"%s\": the regex has %zu group%s in parentheses, and no group %zu",
		     show(call->typing->name).text, count, count == 1 ? "" : "s", group);
}

void prepare_matches(struct expr *test)
{
	prepare_regex(test);
	require_column(test);
}

static const uint8_t *matches(const struct expr *test, struct evaluation at)
{
	const struct span *const texts = expr_texts(test->arguments[0], at);
	struct regex *const regex = regex_of(test, at);
	uint8_t *const truths = BATCH_VECTOR(at.batch, uint8_t);
	if (at.active)
		memcpy(truths, at.active, at.batch->count);
	else
		memset(truths, TRUTH_TRUE, at.batch->count);
	regex_test(regex, texts, at.batch->count, truths);
	if (test->kind == SYNTAX_MATCHES_NOT)
		FOR_ROWS (at)
			truths[row] = !truths[row];
	return truths;
}

const struct operation match_operation = { .truths = matches };

static void prepare_match(struct expr *call)
{
	prepare_regex(call);
	const struct expr *const group = call->arguments[2];
	if (!group)
		return;
	if (group->kind != SYNTAX_NUMBER || group->number.kind != NUMBER_SMALL || group->number.scale != 0)
		fail(EXIT_USAGE, "\"%s\": a group is a plain number, from 0 for the whole match",
		     show(call->typing->name).text);
	require_group(call, (size_t)group->number.digits);
}

static const struct span *match(const struct expr *call, struct evaluation at)
{
	const struct span *const texts = expr_texts(call->arguments[0], at);
	struct regex *const regex = regex_of(call, at);
	const size_t group =
	        call->arguments[2] ? (size_t)call->arguments[2]->number.digits : MIN(regex_group_count(regex), 1);
	struct span *const found = BATCH_VECTOR(at.batch, struct span);
	FOR_ROWS (at)
		found[row] = is_active(at, row) && regex_find_first(regex, texts[row]) ? regex_group(regex, group)
		                                                                       : EMPTY_SPAN;
	return found;
}

/* Text, and then a group. */
struct replacement_piece {
	struct span text;
	size_t group; /* NO_GROUP in the last piece */
};

#define NO_GROUP SIZE_MAX

/* The backslash of the first \0 to \9, or else the end. */
static const char *find_group_reference(struct span typed)
{
	const char *const end = span_end(typed);
	for (const char *at = typed.ptr; at + 1 < end; at++) {
		if (*at == '\\' && is_digit(at[1]))
			return at;
		if (*at == '\\')
			at++;
	}
	return end;
}

/* Only text in quotes refers to groups: what comes from a row is taken as it is. */
static void prepare_replace(struct expr *call)
{
	prepare_regex(call);
	if (call->arguments[2]->kind != SYNTAX_TEXT)
		return;
	struct arena *const arena = &call->scope->schema->memory;
	struct span rest = call->arguments[2]->typed;
	struct replacement_piece *piece = arena_alloc(arena, (rest.len / 2 + 1) * sizeof *piece);
	call->replacement = piece;
	for (;; piece++) {
		const char *const reference = find_group_reference(rest);
		*piece = (struct replacement_piece){ cell_decode(span_between(rest.ptr, reference), arena), NO_GROUP };
		if (reference == span_end(rest))
			return;
		piece->group = (size_t)(reference[1] - '0');
		require_group(call, piece->group);
		rest = span_between(reference + 2, span_end(rest));
	}
}

static struct span replace_all(struct regex *regex, struct span text, const struct replacement_piece *pieces,
                               struct buf *out, struct arena *arena)
{
	if (text.len == 0 || !regex_find_first(regex, text))
		return text;
	const char *copied = text.ptr;
	out->len = 0;
	do {
		const struct span found = regex_match(regex);
		buf_add_padded(out, span_between(copied, found.ptr));
		copied = span_end(found);
		for (const struct replacement_piece *piece = pieces;; piece++) {
			buf_add_padded(out, piece->text);
			if (piece->group == NO_GROUP)
				break;
			buf_add_padded(out, regex_group(regex, piece->group));
		}
	} while (regex_find_next(regex));
	buf_add_padded(out, span_between(copied, span_end(text)));
	return arena_copy_padded(arena, buf_span(out));
}

static const struct span *replace(const struct expr *call, struct evaluation at)
{
	const struct span *const texts = expr_texts(call->arguments[0], at);
	const struct replacement_piece *const quoted = call->replacement;
	const struct span *const from_rows = expr_texts(call->arguments[2], at);
	struct regex *const regex = regex_of(call, at);
	struct buf *const out = &expr_local(call, at)->written;
	struct span *const results = BATCH_VECTOR(at.batch, struct span);
	FOR_ROWS (at) {
		const struct replacement_piece from_row = { from_rows[row], NO_GROUP };
		const struct span text = is_active(at, row) ? texts[row] : EMPTY_SPAN;
		results[row] = replace_all(regex, text, quoted ? quoted : &from_row, out, &at.batch->scratch);
	}
	return results;
}

const struct scalar_function regex_functions[] = {
	{ "match", 2, 3, { .texts = match }, prepare_match },
	{ "replace", 3, 3, { .texts = replace }, prepare_replace },
	{ 0 },
};
