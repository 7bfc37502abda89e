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

ALWAYS_INLINE void add_cell_as_string(struct buf *out, struct span cell, struct arena *scratch)
{
	if (UNLIKELY(plain_length(cell) < cell.len)) {
		add_string(out, cell_decode(cell, scratch));
		return;
	}
	char *to = buf_reserve(out, cell.len + 2);
	*to++ = '"';
	to = copy_padded(to, cell);
	*to++ = '"';
	buf_commit(out, to);
}

/* Adds nothing unless JSON allows the spelling. */
ALWAYS_INLINE bool add_cell_as_number(struct buf *out, struct span cell)
{
	char *const start = buf_reserve(out, cell.len + 1), *const end = copy_padded(start, span_trim(cell));
	*end = '\n';
	if (json_skip_number(start) != end)
		return false;
	buf_commit(out, end);
	return true;
}

/* The words for NULL are text only after the first value of a column of text, wherever the batches end. */
static NEVER_INLINE enum type await_late_type(struct member *member, struct typing *typing, struct span cell,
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

ALWAYS_INLINE void add_value(const struct writer *writer, struct member *member, struct batch *batch, size_t row,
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
	if (cell.len == 0 || (is_own_cell && is_null(typing->nulls, cell, type)))
		buf_add(out, SPAN("null"));
	else if (type != TYPE_NUMBER || !add_cell_as_number(out, cell))
		add_cell_as_string(out, cell, &batch->scratch);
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

static void write_rows(struct writer *writer, struct batch *batch, struct buf *out)
{
	const struct objects *const own = writer->own;
	const size_t width = writer->shown.count;
	for (size_t row = 0; row < batch->count && width > 0; row++) {
		for (struct member *member = own->members; member < own->members + width; member++) {
			buf_add_padded(out, member->start);
			add_value(writer, member, batch, row, out);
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
