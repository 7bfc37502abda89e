/* -o tsv. */
#include "output/tsv.h"

#include "input/line_mark.h"
#include "output/format.h"

struct tsv {
	struct buf header;       /* without its line end */
	bool may_need_mark[256]; /* by the first byte of a row */
	struct row_watch watch;
};

static void insert_mark(struct buf *out, size_t start)
{
	const size_t len = out->len - start;
	buf_add(out, SPAN(LINE_MARK));
	memmove(out->ptr + start + sizeof LINE_MARK - 1, out->ptr + start, len);
	memcpy(out->ptr + start, LINE_MARK, sizeof LINE_MARK - 1);
}

static void begin(struct writer *writer, struct buf *out)
{
	struct tsv *const own = writer->own;
	if (writer->options.omit_header || writer->shown.count == 0)
		return;
	for (size_t i = 0; i < writer->shown.count; i++) {
		if (i > 0)
			buf_add_byte(&own->header, '\t');
		buf_add(&own->header, writer->schema->columns.at[writer->shown.at[i]].name);
	}
	const struct span header = buf_span(&own->header);
	const bool is_marked = header_needs_mark(header);
	if (is_marked)
		buf_add(out, SPAN(LINE_MARK));
	buf_add(out, header);
	buf_add_byte(out, '\n');
	for (int byte = 0; byte < 256; byte++)
		own->may_need_mark[byte] = may_lose_start((char)byte) || byte == ' ' || byte == '\t';
	own->may_need_mark[(unsigned char)header.ptr[0]] = true;
	if (!is_marked)
		row_watch_start(&own->watch, header);
}

static struct span last_line(const struct buf *out, size_t start)
{
	return (struct span){ out->ptr + start, out->len - start - 1 };
}

ALWAYS_INLINE void check_line(const struct tsv *own, struct buf *out, size_t start)
{
	if (UNLIKELY(own->may_need_mark[(unsigned char)out->ptr[start]]) &&
	    row_needs_mark(buf_span(&own->header), last_line(out, start)))
		insert_mark(out, start);
}

void tsv_check_line(struct stage *stage, struct buf *out, size_t start)
{
	const struct writer *const writer = (struct writer *)stage;
	if (writer->options.format == &tsv_output)
		check_line(writer->own, out, start);
}

static void write_rows(struct writer *writer, struct batch *batch, struct buf *out)
{
	struct tsv *const own = writer->own;
	const bool watches_rows = own->watch.rows_left > 0;
	if (watches_rows)
		worker_await_turn(batch->worker);
	const size_t width = writer->shown.count, first_apart = batch->rows ? batch->row_width : 0;
	for (size_t row = 0; row < batch->count && width > 0; row++) {
		const size_t start = out->len;
		if (first_apart > 0) {
			buf_add_padded(out, batch->rows[row]);
			buf_add_byte(out, '\t');
		}
		for (size_t i = first_apart; i < width; i++) {
			writer_add_cell(writer, batch, writer->shown.at[i], row, out);
			buf_add_byte(out, '\t');
		}
		writer_end_row(writer, out, start);
		check_line(own, out, start);
		if (UNLIKELY(watches_rows) && own->watch.rows_left > 0 &&
		    row_watch_needs_mark(&own->watch, last_line(out, start)))
			insert_mark(out, start);
	}
}

static void finish(struct writer *writer, struct buf *out)
{
	(void)out;
	struct tsv *const own = writer->own;
	buf_free(&own->header);
	buf_free(&own->watch.first_row);
}

const struct output_format tsv_output = {
	.name = "tsv", .own_size = sizeof(struct tsv), .begin = begin, .write = write_rows, .finish = finish
};
