/* -o tsv. */
#include "output/format.h"

static void begin(struct writer *writer, struct buf *out)
{
	if (writer->options.omit_header)
		return;
	for (size_t i = 0; i < writer->shown.count; i++) {
		buf_add(out, writer->schema->columns.at[writer->shown.at[i]].name);
		buf_add_byte(out, i + 1 < writer->shown.count ? '\t' : '\n');
	}
}

static void write_rows(struct writer *writer, struct batch *batch, struct buf *out)
{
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
		/* A reader passes over a line of nothing but tabs. */
		if (UNLIKELY(out->len - start == width) && !writer->options.omit_header) {
			out->len--;
			buf_add(out, SPAN("\\N\t"));
		}
		out->ptr[out->len - 1] = '\n';
	}
}

const struct output_format tsv_output = { .name = "tsv", .begin = begin, .write = write_rows };
