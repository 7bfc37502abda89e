#include "input/formats/log_lines.h"

struct span without_bom_nul_or_cr(struct span line)
{
	line = without_bom_or_nul(line);
	while (line.len > 0 && line.ptr[0] == '\r')
		line = without_bom_or_nul(span_after(line, 1));
	return line;
}

bool next_log_line(struct span *text, struct span *line)
{
	const char *const end = span_end(*text), *const line_feed = find_byte(text->ptr, end, '\n');
	if (line_feed == end)
		return false;
	*line = span_between(text->ptr, line_feed);
	while (line->len > 0 && span_end(*line)[-1] == '\r')
		line->len--;
	*text = span_between(line_feed + 1, end);
	return true;
}

size_t through_last_lf(struct span text, size_t examined)
{
	size_t len = through_new_line_end(text, examined);
	while (len > 0 && text.ptr[len - 1] != '\n')
		len = through_new_line_end((struct span){ text.ptr, len - 1 }, examined);
	return len;
}

size_t cut_log_lines(struct framer *framer, struct span text)
{
	return through_last_lf(text, framer->examined);
}

void end_log_lines_with_lf(struct span text, bool all_lone_crs, bool at_end)
{
	char *const bytes = (char *)text.ptr;
	for (size_t i = 0; all_lone_crs && i + 1 < text.len; i++)
		if (bytes[i] == '\r' && bytes[i + 1] != '\n')
			bytes[i] = '\n';
	if (at_end && text.len > 0 && bytes[text.len - 1] == '\r')
		bytes[text.len - 1] = '\n';
}

void leave_out_cut_record(struct framer *framer, struct span *records)
{
	enum { TELLING_BYTES = 4 };
	if (records->len == 0)
		return;
	const size_t start = through_last_lf((struct span){ records->ptr, records->len - 1 }, 0);
	const struct span line = { records->ptr + start, records->len - 1 - start };
	if (!span_starts(*records, (struct span){ line.ptr, MIN(line.len, TELLING_BYTES) }) ||
	    framer->settings->format->starts_record(framer, line))
		return;
	FRAMER_REPORT(framer, EXIT_OK, GROWING_LINE_NOTE, show(line).text);
	records->len = start;
}

/* Line numbers count a lone CR too, as they do in every other format. */
void parser_pass_log_line(struct parser *parser, struct span rest)
{
	const bool has_lone_cr = find_byte(parser->text.ptr, rest.ptr, '\r') + 2 < rest.ptr;
	parser->lines += has_lone_cr ? count_line_ends(span_between(parser->text.ptr, rest.ptr)) : 1;
	parser->text = rest;
}

bool parser_next_odd_log_line(struct parser *parser, struct batch *batch, struct log_line *line)
{
	struct span rest = parser->text, raw;
	if (!next_log_line(&rest, &raw)) {
		/* Only a sample from the middle of a file can end with a CR. */
		parser->text = span_after(rest, rest.len);
		return false;
	}
	parser_pass_log_line(parser, rest);
	raw = without_bom_nul_or_cr(raw);
	*line = (struct log_line){ raw, without_colours(raw, &batch->scratch), true };
	if (!is_error_line(raw) || !memchr(raw.ptr, '\t', raw.len))
		return true;
	reject_error_line(batch, raw);
	return false;
}

struct span *first_log_lines(struct span head, struct arena *arena, size_t *count)
{
	bool (*const cut_line)(struct span *, struct span *) =
	        memchr(head.ptr, '\n', head.len) ? next_log_line : next_line;
	struct span *const lines = arena_alloc(arena, MIN(SAMPLE_ROWS, head.len) * sizeof *lines), line;
	*count = 0;
	for (size_t seen = 0; seen < SAMPLE_ROWS && cut_line(&head, &line); seen++) {
		line = without_colours(without_bom_nul_or_cr(line), arena);
		if (!is_blank(line, ' '))
			lines[(*count)++] = line;
	}
	return lines;
}
