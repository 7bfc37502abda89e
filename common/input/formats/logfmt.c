/* The format logfmt: key=value and key="quoted value" between blanks. A key with no = has the value true.
 *
 * Each key remembers which ones came next, so a line that is shaped like earlier ones costs one comparison for each.
 * Any other key is looked up in a hash table. */
#include "base/cell_text.h"
#include "input/formats/records.h"
#include "value/key_value.h"

#include <stdlib.h>

enum {
	GUESSES = 2,
	GUESSED_BYTES = 16, /* of a key and its = */
	KEYS_MAX = 1 << 17, /* that are remembered; keys may be data, and never repeat */
};

static const struct line_fault no_pair = { "is not a logfmt line: it has no key=value", NULL };
static const struct line_fault odd_start = { "is not a logfmt line: it does not start with a key",
	                                     "-f log reads it, and field() the pairs in its message" };
static const struct line_fault no_key = { "is not a logfmt line: a key is empty or has a quote", NULL };
static const struct line_fault open_quote = { "is not a logfmt line: it ends within quotes", NULL };
static const struct line_fault text_after_quote = { "is not a logfmt line: it has text after a closing quote", NULL };

struct key {
	uint64_t lead[2], lead_mask[2]; /* the key and its = */
	size_t len, column;
	struct key *next[GUESSES]; /* the latest first */
};

struct logfmt {
	struct key start;   /* of a line */
	struct keymap keys; /* to a pointer to each */
	struct arena memory;
	LIST(struct span *) vectors; /* those that the batch has */
};

/* What a line is made of. */
struct line_survey {
	const struct line_fault *fault;
	size_t pairs, bare_keys;
};

ALWAYS_INLINE const char *skip_separators(const char *at, const char *end)
{
	while (at < end && (unsigned char)*at <= ' ')
		at++;
	return at;
}

static bool is_plain_name(struct span key)
{
	for (size_t i = 0; i < key.len; i++) {
		const char byte = key.ptr[i];
		if (!is_letter(byte) && byte != '_' && (i == 0 || !(is_digit(byte) || byte == '.' || byte == '-')))
			return false;
	}
	return true;
}

static struct line_survey survey_line(struct span line)
{
	struct line_survey survey = { 0 };
	const char *const end = span_end(line);
	for (const char *at = skip_separators(line.ptr, end); at < end; at = skip_separators(at, end)) {
		const struct span key = span_between(at, pair_word_end(at, end, '='));
		at = span_end(key);
		if (key.len == 0 || memchr(key.ptr, '"', key.len))
			return (struct line_survey){ .fault = &no_key };
		if (at == end || *at != '=') {
			if (survey.pairs == 0 && !is_plain_name(key))
				return (struct line_survey){ .fault = &odd_start };
			survey.bare_keys++;
			continue;
		}
		struct pair_value value;
		at = pair_read_value(at + 1, end, &value);
		if (!at || (unsigned char)*at > ' ')
			return (struct line_survey){ .fault = at ? &text_after_quote : &open_quote };
		survey.pairs++;
	}
	survey.fault = survey.pairs == 0 ? &no_pair : NULL;
	return survey;
}

static struct key *find_key(struct parser *parser, struct batch *batch, struct span name, struct span line)
{
	struct logfmt *const own = parser->own;
	struct key **const known = keymap_value_of(&own->keys, name);
	if (*known)
		return *known;
	struct key *const key = *known = arena_alloc(&own->memory, sizeof *key);
	*key = (struct key){ .len = name.len,
		             .column = parser_column_named(parser, batch, cell_encode(name, &batch->scratch), line) };
	char lead[GUESSED_BYTES] = "", mask[GUESSED_BYTES] = "";
	if (name.len < GUESSED_BYTES) {
		memcpy(lead, name.ptr, name.len);
		lead[name.len] = '=';
		memset(mask, 0xff, name.len + 1);
	}
	for (size_t i = 0; i < COUNT_OF(key->lead); i++) {
		key->lead[i] = load_word(lead + 8 * i);
		key->lead_mask[i] = load_word(mask + 8 * i);
	}
	return key;
}

ALWAYS_INLINE bool is_at(const struct key *key, const char *at)
{
	return key && (((load_word(at) & key->lead_mask[0]) ^ key->lead[0]) |
	               ((load_word(at + 8) & key->lead_mask[1]) ^ key->lead[1])) == 0;
}

/* One line as it is read. */
struct row {
	struct parser *parser;
	struct batch *batch;
	struct span raw, text; /* with and without colours */
	bool is_surveyed;
};

/* The key at `at`, which was not guessed and becomes the first guess. NULL if the line is bad, and so names none. */
static NEVER_INLINE struct key *read_key(struct row *row, struct key *before, const char *at)
{
	const struct logfmt *const own = row->parser->own;
	const struct span name = span_between(at, pair_word_end(at, span_end(row->text), '='));
	const bool is_usual = *span_end(name) == '=' && keymap_find(&own->keys, name) != NO_KEY;
	if (!is_usual && !row->is_surveyed) {
		if (survey_line(row->text).fault)
			return NULL;
		row->is_surveyed = true;
	}
	const size_t bad_before = row->batch->worker->bad.count;
	struct key *const key = find_key(row->parser, row->batch, name, row->raw);
	if (key->len < GUESSED_BYTES) {
		memmove(before->next + 1, before->next, (GUESSES - 1) * sizeof *before->next);
		before->next[0] = key;
	}
	return row->batch->worker->bad.count == bad_before ? key : NULL;
}

ALWAYS_INLINE struct span cell_of(struct pair_value value, struct arena *arena)
{
	return UNLIKELY(cell_may_differ(value.text)) ? cell_encode(pair_value_decode(value, arena), arena) : value.text;
}

/* Puts the cells. Of equal keys, the last wins. */
ALWAYS_INLINE bool read_pairs(struct row *row, struct batch *batch, struct key *key)
{
	static const char truth[4 + PADDING] = "true";
	const char *const end = span_end(row->text), *at = skip_separators(row->text.ptr, end);
	if (at == end)
		return false;
	do {
		struct key *const before = key;
		key = before->next[0];
		if (UNLIKELY(!is_at(key, at))) {
			key = is_at(before->next[1], at) ? before->next[1] : read_key(row, before, at);
			if (!key)
				return false;
		}
		const struct span name = { at, key->len };
		at += key->len;
		struct pair_value value = { { truth, 4 }, false };
		if (LIKELY(*at == '='))
			at = pair_read_value(at + 1, end, &value);
		if (UNLIKELY(!at || (unsigned char)*at > ' '))
			return false;
		struct span *const cells = key->column < batch->column_count ? batch->cells[key->column] : NULL;
		if (cells)
			cells[batch->count] = cell_of(value, &batch->scratch);
		else if (UNLIKELY(key->column == LATE_COLUMN))
			*parser_late_cell(row->parser, batch, name, row->raw.ptr) = cell_of(value, &batch->scratch);
		at++;
		if (UNLIKELY((unsigned char)*at <= ' '))
			at = skip_separators(at, end);
	} while (at < end);
	return true;
}

static void forget_keys(struct logfmt *own)
{
	own->start = (struct key){ 0 };
	keymap_free(&own->keys);
	own->keys = (struct keymap){ .value_size = sizeof(struct key *) };
	arena_reset(&own->memory);
}

static void parse_logfmt(struct parser *parser, struct batch *batch)
{
	struct logfmt *const own = parser->own;
	if (own->keys.value_size == 0 || own->keys.keys.count > KEYS_MAX)
		forget_keys(own);
	own->vectors.count = 0;
	for (size_t column = 0; column < batch->column_count; column++)
		if (batch->cells[column])
			LIST_ADD(own->vectors, batch->cells[column]);
	struct log_line line;
	while (batch->count < batch->capacity && !batch->worker->stopped &&
	       parser_next_log_line(parser, batch, &line)) {
		struct row row = { parser, batch, line.raw, line.text, false };
		for (size_t i = 0; i < own->vectors.count; i++)
			own->vectors.at[i][batch->count] = EMPTY_SPAN;
		if (LIKELY(read_pairs(&row, batch, &own->start)))
			batch->lines[batch->count++] = line.raw;
		else if (!row.is_surveyed) /* else it has too many keys, which is reported */
			records_reject(parser, batch, line.raw, survey_line(row.text).fault);
	}
}

static void release_parser(void *state)
{
	struct logfmt *const own = state;
	keymap_free(&own->keys);
	arena_free(&own->memory);
	free(own->vectors.at);
}

static enum line_fit probe(struct span line, const struct time_form *form)
{
	(void)form;
	const struct line_survey survey = survey_line(line);
	const struct span first_key = span_between(line.ptr, pair_word_end(line.ptr, span_end(line), '='));
	/* Linux's audit log has its time within a value, where the format log finds it. */
	if (survey.fault || *span_end(first_key) != '=' || span_find(line, SPAN(" msg=audit(")))
		return LINE_FOREIGN;
	return survey.pairs >= 2 && survey.bare_keys == 0 ? LINE_TYPICAL : LINE_READABLE;
}

const struct format logfmt_format = { .name = "logfmt",
	                              .names_in_rows = true,
	                              .is_text_log = true,
	                              .parser_size = sizeof(struct logfmt),
	                              .probe = probe,
	                              .cut = cut_log_lines,
	                              .parse = parse_logfmt,
	                              .release_parser = release_parser };
