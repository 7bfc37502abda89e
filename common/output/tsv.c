/* -o tsv. */
#include "output/output.h"

#include "base/buf.h"
#include "output/guard.h"

struct tsv {
	struct output output;
	bool omits_header;
};

static void begin(struct output *output, const struct heading *heading)
{
	guard_begin(heading->count);
	if (((const struct tsv *)output)->omits_header)
		return;
	struct buf header = { 0 };
	for (size_t i = 0; i < heading->count; i++) {
		buf_add(&header, heading->names[i]);
		buf_add_byte(&header, i + 1 < heading->count ? '\t' : '\n');
	}
	guard_write(buf_span(&header));
	buf_free(&header);
}

static void take(struct output *output, struct span lines)
{
	(void)output;
	guard_write(lines);
}

static void end(struct output *output)
{
	(void)output;
	guard_end();
	stdout_close();
}

struct output *output_tsv(bool omit_header)
{
	static struct tsv tsv = { .output = { .begin = begin, .write = take, .end = end } };
	tsv.omits_header = omit_header;
	return &tsv.output;
}
