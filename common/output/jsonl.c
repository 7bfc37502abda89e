/* -o jsonl: an object for each row, in valid UTF-8. */
#include "base/cell_text.h"
#include "base/fail.h"
#include "output/format.h"
#include "value/json.h"

#include <stdlib.h>

struct member {
	size_t column;
	struct span start;     /* what comes before the value: {"name": or ,"name": */
	atomic_bool has_value; /* kept only for a late type */
};

struct objects {
	struct member *members; /* one for each column that is shown */
	struct arena memory;
};

/* Writes the first character of the text, and returns its length there. */
static size_t add_character(struct buf *out, struct span text)
{
	static const char letters[] = { ['"'] = '"', ['\\'] = '\\', ['\t'] = 't', ['\n'] = 'n', ['\r'] = 'r' };
	static const char hex[] = "0123456789abcdef";
	const unsigned char byte = (unsigned char)text.ptr[0];
	if (byte >= 0x80) {
		uint32_t code;
		const size_t len = utf8_decode(text, &code);
		/* A terminal would obey the controls of C1. */
		if (len == 0 || code >= 0xa0) {
			buf_add(out, len > 0 ? (struct span){ text.ptr, len } : SPAN("\xef\xbf\xbd"));
			return MAX(len, 1);
		}
		buf_add(out, (struct span){ (char[]){ '\\', 'u', '0', '0', hex[code / 16], hex[code % 16] }, 6 });
		return len;
	}
	if (byte < sizeof letters && letters[byte])
		buf_add(out, (struct span){ (char[]){ '\\', letters[byte] }, 2 });
	else
		buf_add(out, (struct span){ (char[]){ '\\', 'u', '0', '0', hex[byte / 16], hex[byte % 16] }, 6 });
	return 1;
}

ALWAYS_INLINE uint64_t specials16(const char *at)
{
	return mask16(at, '"') | mask16(at, '\\') | (mask16_between(at, ' ', '~') ^ 0xffff);
}

/* How many bytes at the start of the text stand for themselves in a string. */
ALWAYS_INLINE size_t plain_length(struct span text)
{
	for (size_t done = 0; done < text.len; done += 32) {
		const uint64_t found = specials16(text.ptr + done) | specials16(text.ptr + done + 16) << 16;
		if (found)
			return MIN(done + first_bit(found), text.len);
	}
	return text.len;
}

static void add_string(struct buf *out, struct span text)
{
	buf_add_byte(out, '"');
	while (text.len > 0) {
		const size_t len = plain_length(text);
		buf_add_padded(out, (struct span){ text.ptr, len });
		text = span_after(text, len);
		if (text.len > 0)
			text = span_after(text, add_character(out, text));
	}
	buf_add_byte(out, '"');
}

/* Adds nothing unless JSON allows the spelling. */
static bool add_cell_as_number(struct buf *out, struct span cell)
{
	char *const start = buf_reserve(out, cell.len + 1), *const end = copy_padded(start, span_trim(cell));
	*end = '\n';
	if (json_skip_number(start) != end)
		return false;
	buf_commit(out, end);
	return true;
}

/* The words for NULL are text only after the first value of a column of text, wherever the batches end. */
static enum type await_late_type(struct member *member, struct typing *typing, struct span cell,
                                 const struct batch *batch)
{
	if (!member->has_value && cell.len > 0)
		worker_await_turn(batch->worker);
	if (!member->has_value && is_null(typing->nulls, cell, TYPE_UNKNOWN))
		return TYPE_UNKNOWN;
	const enum type type = typing_await_type(typing, batch->cells[member->column], batch);
	member->has_value = true;
	return type;
}

static NEVER_INLINE void add_value(const struct writer *writer, struct member *member, struct batch *batch, size_t row,
                                   struct buf *out)
{
	const size_t column = member->column;
	if (writer_has_number(batch, column, row) && batch->numbers[column][row].kind != NUMBER_INFINITE) {
		number_write(out, batch->numbers[column][row]);
		return;
	}
	struct typing *const typing = writer->schema->columns.at[column].typing;
	const struct span cell = writer_cell(writer, batch, column, row);
	const bool is_own_cell = batch->cells[column] && batch->cells[column][row].len > 0;
	enum type type = typing->type;
	if (UNLIKELY(typing->late) && is_own_cell)
		type = await_late_type(member, typing, cell, batch);
	else if (UNLIKELY(typing->late))
		type = TYPE_NUMBER;
	if (typing->may_lack_escapes && UNLIKELY(cell_may_differ(cell)))
		typing_check_escapes(typing, cell);
	if (cell.len == 0 || (is_own_cell && is_null(typing->nulls, cell, type)))
		buf_add(out, SPAN("null"));
	else if (type != TYPE_NUMBER || !add_cell_as_number(out, cell))
		add_string(out, cell_decode(cell, &batch->scratch));
}

static void begin(struct writer *writer, struct buf *out)
{
	(void)out;
	struct objects *const own = writer->own;
	own->members = NEW(struct member, writer->shown.count);
	struct keymap names = { 0 };
	struct buf start = { 0 };
	for (size_t i = 0; i < writer->shown.count; i++) {
		const size_t column = writer->shown.at[i];
		const struct span name = writer_name(writer, column, &own->memory);
		start.len = 0;
		buf_add_byte(&start, i == 0 ? '{' : ',');
		add_string(&start, name);
		if (keymap_add(&names, span_after(buf_span(&start), 1)) < i)
			fail(EXIT_USAGE,
			     "two columns are named \"%s\", and a reader of JSON would keep one (-c renames them)",
			     show(name).text);
		buf_add_byte(&start, ':');
		own->members[i].column = column;
		own->members[i].start = arena_copy(&own->memory, buf_span(&start));
	}
	buf_free(&start);
	keymap_free(&names);
}

/* A member, as the rows of one batch have it. */
struct source {
	struct span start;
	const struct span *cells; /* NULL unless put_usual_cell may be tried */
	enum type type;
};

static const struct source *sources_of(const struct writer *writer, struct batch *batch)
{
	const struct objects *const own = writer->own;
	struct source *const sources = arena_alloc(&batch->scratch, writer->shown.count * sizeof *sources);
	for (size_t i = 0; i < writer->shown.count; i++) {
		const size_t column = own->members[i].column;
		const struct typing *const typing = writer->schema->columns.at[column].typing;
		const bool is_usual = !typing->late && typing->nulls->count == 0;
		sources[i] =
		        (struct source){ own->members[i].start, is_usual ? batch->cells[column] : NULL, typing->type };
	}
	return sources;
}

/* Writes a cell that needs no change, and returns the end. Returns NULL for any that may need one, or be NULL. */
ALWAYS_INLINE char *put_usual_cell(char *to, enum type type, struct span cell)
{
	if (cell.len == 0)
		return NULL;
	if (type == TYPE_NUMBER) {
		const bool has_stop =
		        *span_end(cell) <= '"' || *span_end(cell) == ','; /* so that the grammar goes no further */
		return has_stop && json_skip_number(cell.ptr) == span_end(cell) ? copy_padded(to, cell) : NULL;
	}
	const bool may_be_null = type == TYPE_TEXT ? cell.ptr[0] == ' ' : !is_digit(cell.ptr[0]);
	if (may_be_null || plain_length(cell) < cell.len)
		return NULL;
	*to = '"';
	to = copy_padded(to + 1, cell);
	*to = '"';
	return to + 1;
}

static void write_rows(struct writer *writer, struct batch *batch, struct buf *out)
{
	const struct objects *const own = writer->own;
	const size_t width = writer->shown.count;
	const struct source *const sources = sources_of(writer, batch);
	for (size_t row = 0; row < batch->count && width > 0; row++) {
		for (size_t i = 0; i < width; i++) {
			const struct source source = sources[i];
			const struct span cell = source.cells ? source.cells[row] : EMPTY_SPAN;
			char *const to = copy_padded(buf_reserve(out, source.start.len + cell.len + 2), source.start);
			const char *const end = put_usual_cell(to, source.type, cell);
			buf_commit(out, end ? end : to);
			if (!end)
				add_value(writer, &own->members[i], batch, row, out);
		}
		buf_add(out, SPAN("}\n"));
	}
}

static void finish(struct writer *writer, struct buf *out)
{
	(void)out;
	struct objects *const own = writer->own;
	free(own->members);
	arena_free(&own->memory);
}

const struct output_format jsonl_output = { .name = "jsonl",
	                                    .needs_types = true,
	                                    .own_size = sizeof(struct objects),
	                                    .begin = begin,
	                                    .write = write_rows,
	                                    .finish = finish };
