/* The format jsonl: one JSON object on each line, all of which is checked, whichever members are wanted.
 *
 * A member's *lead* is the text from the value before it, or from the brace, up to its own value: `, "cpu": `.
 * Each member remembers which ones came next, so a line that is shaped like earlier ones costs one comparison for
 * each lead. Any other lead is read by the grammar and looked up in a hash table. */
#include "base/cell_text.h"
#include "input/parser.h"
#include "value/json.h"

#include <stdlib.h>

enum {
	GUESSES = 2,
	HEAD_WORDS = 2,
	HEAD_BYTES = HEAD_WORDS * 8,
	MEMORY_MAX = 32 << 20, /* for members; names may be data, and never repeat */
	PREFIX_MAX = 1024,     /* an object with a longer name stays as written, since each member would repeat it */
};

#define UNRESOLVED (LATE_COLUMN - 1)

/* One way in which a member has been written. */
struct member {
	uint64_t head[HEAD_WORDS], head_mask[HEAD_WORDS]; /* of the lead */
	struct span lead;
	struct member *next[GUESSES], *first[GUESSES]; /* after it, and within it; the latest first */
	size_t column;                                 /* NO_COLUMN, LATE_COLUMN or UNRESOLVED too */
	struct span name;                              /* dotted, and as real bytes */
	const struct member *parent;
	uint32_t hash;
	bool is_cached; /* false once the memory is full, when it lasts only while its value is read */
};

struct jsonl {
	struct member root;
	LIST(struct member *) members;
	struct slots slots;
	struct arena memory;
	size_t memory_used;
	struct hash_seed seed;

	/* When the memory is full: for each depth, the member being read. */
	struct uncached {
		struct member member;
		struct buf name;
	} uncached[JSON_DEPTH_MAX + 1];

	LIST(struct span *) vectors; /* those that the batch has */
	struct parser *parser;
	struct batch *batch;
	struct span line; /* no pointer until its end has been looked for */
	bool line_is_checked;
};

ALWAYS_INLINE bool leads_to(const struct member *member, const char *at)
{
	if (!member || ((load_word(at) & member->head_mask[0]) ^ member->head[0]) |
	                       ((load_word(at + 8) & member->head_mask[1]) ^ member->head[1]))
		return false;
	/* No lead has a line end, so this stops within the padding. */
	for (size_t done = HEAD_BYTES; done < member->lead.len; done += 8) {
		const size_t len = MIN(member->lead.len - done, 8);
		if (load_first(at + done, len) != load_first(member->lead.ptr + done, len))
			return false;
	}
	return true;
}

static struct span dotted_name(struct buf *dotted, const struct member *parent, struct span name)
{
	dotted->len = 0;
	if (parent->parent) {
		buf_add(dotted, parent->name);
		buf_add_byte(dotted, '.');
	}
	buf_commit(dotted, json_decode(buf_reserve(dotted, name.len), span_trim(name)));
	return buf_span(dotted);
}

static struct member *cache_member(struct jsonl *own, const struct member *uncached)
{
	struct member *const member = arena_alloc(&own->memory, sizeof *member);
	*member = *uncached;
	member->is_cached = true;
	member->name = arena_copy(&own->memory, uncached->name);
	member->lead = arena_copy(&own->memory, uncached->lead);
	for (size_t i = 0; i < HEAD_WORDS; i++) {
		member->head_mask[i] = piece_word(piece_mask(PIECE), piece_mask(member->lead.len), i);
		member->head[i] = load_word(member->lead.ptr + 8 * i) & member->head_mask[i];
	}
	LIST_ADD(own->members, member);
	slots_insert(&own->slots, (struct slot){ member->hash, (uint32_t)own->members.count });
	return member;
}

static struct member *find_member(struct jsonl *own, const struct member *parent, struct span lead, struct span name,
                                  size_t depth)
{
	const uint32_t hash = hash_text(&own->seed, lead) + parent->hash * 0x9e3779b1;
	slots_reserve(&own->slots, own->members.count + 1);
	for (const struct slot *slot = slots_first(&own->slots, hash); slot->id_plus_one > 0;
	     slot = slots_next(&own->slots, slot)) {
		struct member *const member = own->members.at[slot->id_plus_one - 1];
		if (member->parent == parent && member->lead.len == lead.len && leads_to(member, lead.ptr))
			return member;
	}
	struct uncached *const uncached = &own->uncached[depth];
	uncached->member = (struct member){ .lead = lead,
		                            .column = UNRESOLVED,
		                            .name = dotted_name(&uncached->name, parent, name),
		                            .parent = parent,
		                            .hash = hash };
	own->memory_used += sizeof(struct member) + lead.len + uncached->member.name.len;
	return own->memory_used <= MEMORY_MAX ? cache_member(own, &uncached->member) : &uncached->member;
}

/* The member whose lead starts at `at`, which becomes the first guess; NULL if there is no valid lead. */
static NEVER_INLINE struct member *read_lead(struct jsonl *own, struct member *parent, struct member **guesses,
                                             const char *at, size_t depth)
{
	const char *quote = json_skip_space(at);
	if (guesses != parent->first) {
		if (*quote != ',')
			return NULL;
		quote = json_skip_space(quote + 1);
	}
	struct span name;
	const char *const value = json_skip_name(quote, &name);
	struct member *const member = value ? find_member(own, parent, span_between(at, value), name, depth) : NULL;
	if (member && member->is_cached) {
		memmove(guesses + 1, guesses, (GUESSES - 1) * sizeof *guesses);
		guesses[0] = member;
	}
	return member;
}

/* Finds the member's column. False unless the line is known to be good, since a bad one must not name any. */
static NEVER_INLINE bool resolve_column(struct jsonl *own, struct member *member)
{
	if (!own->line.ptr || (!own->line_is_checked && json_check_line(own->line)))
		return false;
	own->line_is_checked = true;
	const size_t bad_before = own->batch->worker->bad.count;
	const struct span name = cell_encode(member->name, &own->batch->scratch);
	member->column = parser_column_named(own->parser, own->batch, name, own->line);
	return own->batch->worker->bad.count == bad_before;
}

/* Where the member's cell goes in this row, or NULL. */
ALWAYS_INLINE struct span *cell_of(struct jsonl *own, struct batch *batch, const struct member *member)
{
	if (UNLIKELY(member->column >= batch->column_count)) {
		const char *const line = own->line.ptr ? own->line.ptr : own->parser->text.ptr;
		return member->column == LATE_COLUMN ? parser_late_cell(own->parser, batch, member->name, line) : NULL;
	}
	struct span *const vector = batch->cells[member->column];
	return vector ? vector + batch->count : NULL;
}

static const char *read_escaped(struct jsonl *own, const char *at, const char *escape, struct span *cell)
{
	const char *const end = json_skip_string_rest(escape);
	struct arena *const scratch = &own->batch->scratch;
	if (end && cell)
		*cell = cell_encode(json_decode_copy(span_between(at + 1, end - 1), scratch), scratch);
	return end;
}

static const char *read_as_written(struct jsonl *own, const char *at, size_t depth, struct span *cell)
{
	const char *const end = json_skip_value(at, depth);
	if (end && cell)
		*cell = cell_encode(span_between(at, end), &own->batch->scratch);
	return end;
}

static const char *read_object(struct jsonl *own, struct member *object, const char *at, size_t depth);

/* An inner object has a cell of its own only where -c names it. */
ALWAYS_INLINE const char *read_inner(struct jsonl *own, struct member *member, const char *at, size_t depth)
{
	const bool too_long = member->name.len > PREFIX_MAX;
	if (UNLIKELY(too_long || own->parser->settings->columns)) {
		if (member->column == UNRESOLVED && !resolve_column(own, member))
			return NULL;
		struct span *const cell = cell_of(own, own->batch, member);
		if (too_long)
			return read_as_written(own, at, depth, cell);
		if (cell && !read_as_written(own, at, depth, cell))
			return NULL;
	}
	return depth < JSON_DEPTH_MAX ? read_object(own, member, at, depth + 1) : NULL;
}

ALWAYS_INLINE const char *read_string(struct jsonl *own, const char *at, struct span *cell)
{
	const char *const stop = json_plain_end(at + 1);
	if (UNLIKELY(*stop != '"'))
		return read_escaped(own, at, stop, cell);
	if (cell)
		*cell = span_between(at + 1, stop);
	return stop + 1;
}

ALWAYS_INLINE const char *put_bare(const char *at, const char *end, struct span *cell)
{
	if (cell && end)
		*cell = span_between(at, *at == 'n' ? at : end);
	return end;
}

ALWAYS_INLINE const char *read_value(struct jsonl *own, struct batch *batch, struct member *member, const char *at,
                                     size_t depth)
{
	if (UNLIKELY(member->column == UNRESOLVED) && *json_skip_space(at) != '{' && !resolve_column(own, member))
		return NULL;
	struct span *const cell = cell_of(own, batch, member);
	/* There may be more space than the lead had. */
	for (;; at++) {
		if (*at == '"')
			return read_string(own, at, cell);
		if (is_digit(*at))
			return put_bare(at, json_skip_number(at), cell);
		if (*at == '{')
			return read_inner(own, member, at, depth);
		if (*at == '[')
			return read_as_written(own, at, depth, cell);
		if (!json_is_space(*at))
			return put_bare(at, json_skip_bare(at), cell);
	}
}

/* Like json_skip_value for an object at this depth, but it puts the cells. Of equal names, the last wins. */
ALWAYS_INLINE const char *read_members(struct jsonl *own, struct batch *batch, struct member *object, const char *at,
                                       size_t depth)
{
	struct member **guesses = object->first;
	for (at++; *at != '}';) {
		struct member *member = guesses[0];
		if (UNLIKELY(!leads_to(member, at))) {
			if (*json_skip_space(at) == '}')
				return json_skip_space(at) + 1;
			member = leads_to(guesses[1], at) ? guesses[1] : read_lead(own, object, guesses, at, depth);
			if (!member)
				return NULL;
		}
		guesses = member->next;
		at = read_value(own, batch, member, at + member->lead.len, depth);
		if (!at)
			return NULL;
	}
	return at + 1;
}

static const char *read_object(struct jsonl *own, struct member *object, const char *at, size_t depth)
{
	return read_members(own, own->batch, object, at, depth);
}

static void forget_members(struct jsonl *own)
{
	own->root = (struct member){ 0 };
	own->members.count = own->memory_used = 0;
	free(own->slots.at);
	own->slots = (struct slots){ 0 };
	arena_reset(&own->memory);
}

ALWAYS_INLINE void clear_row(const struct jsonl *own, size_t row)
{
	for (size_t i = 0; i < own->vectors.count; i++)
		own->vectors.at[i][row] = EMPTY_SPAN;
}

/* The usual line is an object of known members and nothing else, so that reading it finds its end. */
ALWAYS_INLINE bool parse_usual_line(struct jsonl *own, struct parser *parser, struct batch *batch)
{
	const char *const start = parser->text.ptr;
	clear_row(own, batch->count);
	const char *const end = *start == '{' ? read_members(own, batch, &own->root, start, 1) : NULL;
	if (UNLIKELY(!end || !is_line_end(*end)))
		return false;
	batch->lines[batch->count++] = span_between(start, end);
	parser_pass_line(parser, end);
	return true;
}

static NEVER_INLINE void parse_other_line(struct jsonl *own, struct batch *batch, struct span line)
{
	own->line = line;
	own->line_is_checked = false;
	clear_row(own, batch->count);
	const char *const start = json_skip_space(line.ptr);
	const char *const end = *start == '{' ? read_object(own, &own->root, start, 1) : NULL;
	if (end && json_skip_space(end) == span_end(line))
		batch->lines[batch->count++] = line;
	else if (!own->line_is_checked) /* else it has too many members, which is reported */
		reject_unless_blank(batch, line, json_check_line(line));
	own->line.ptr = NULL;
}

static void parse_jsonl(struct parser *parser, struct batch *batch)
{
	struct jsonl *const own = parser->own;
	if (!own->parser)
		own->seed = hash_seed();
	own->parser = parser;
	own->batch = batch;
	own->vectors.count = 0;
	for (size_t column = 0; column < batch->column_count; column++)
		if (batch->cells[column])
			LIST_ADD(own->vectors, batch->cells[column]);
	while (batch->count < batch->capacity && parser->text.len > 0) {
		if (UNLIKELY(own->memory_used > MEMORY_MAX))
			forget_members(own);
		if (LIKELY(parse_usual_line(own, parser, batch)))
			continue;
		struct line line;
		if (!parser_next_line(parser, batch, &line))
			return;
		parse_other_line(own, batch, line.text);
		if (batch->worker->stopped)
			return;
	}
}

static void release_parser(void *state)
{
	struct jsonl *const own = state;
	for (size_t depth = 0; depth < COUNT_OF(own->uncached); depth++)
		buf_free(&own->uncached[depth].name);
	free(own->members.at);
	free(own->slots.at);
	free(own->vectors.at);
	arena_free(&own->memory);
}

static enum line_fit probe(struct span line, const struct time_form *form)
{
	(void)form;
	if (!json_check_line(line))
		return LINE_TYPICAL;
	const char *const start = json_skip_space(line.ptr);
	return *start == '{' && *json_skip_space(start + 1) == '"' ? LINE_READABLE : LINE_FOREIGN;
}

const struct format jsonl_format = { .name = "jsonl",
	                             .names_in_rows = true,
	                             .parser_size = sizeof(struct jsonl),
	                             .probe = probe,
	                             .parse = parse_jsonl,
	                             .release_parser = release_parser };
