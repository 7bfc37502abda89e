/* Tells a quoted cell with line breaks from a quote whose line was cut short.
 *
 * A quote that goes past its line is cut if it never closes, or if text follows the quote that closes it. It is also
 * cut if its next line could be a row and the record has the wrong number of cells. The answer depends on the text
 * from the record's start alone, so framing and parsing agree wherever the blocks end. */
#include "base/mask.h"
#include "input/formats/delimited.h"

static size_t through_line_of(struct span text, size_t offset)
{
	struct span rest = span_after(text, offset), line;
	(void)next_line(&rest, &line);
	return text.len - rest.len;
}

size_t record_open_len(struct span text, const struct record_progress *progress)
{
	return through_line_of(text, progress->cell);
}

/* Looks at the current cell, which is quoted and closes at `close`. False if it is cut. */
static bool check_quoted_cell(const struct layout *layout, struct span text, struct record_progress *progress,
                              const char *close)
{
	const char separator = layout->dialect.separator;
	struct span inner = span_between(text.ptr + progress->cell, close), line;
	if (!next_line(&inner, &line))
		return true;
	const char *after = close + 1;
	while (*after == ' ' && separator != ' ')
		after++;
	if (*after != separator && !is_line_end(*after))
		return false;
	const size_t line_end = (size_t)(inner.ptr - text.ptr);
	if (progress->suspect_end == 0 && next_line(&inner, &line) && span_count(line, separator) + 1 == layout->width)
		progress->suspect_end = line_end;
	return true;
}

enum record_ending record_follow(const struct layout *layout, struct span text, struct record_progress *progress,
                                 size_t *len)
{
	if (progress->cell == 0)
		progress->cell = text.len - without_bom_or_nul(text).len;
	for (;;) {
		const char *at = text.ptr + progress->cell;
		if (*at == '"') {
			at = find_closing_quote(MAX(at + 1, text.ptr + progress->searched), span_end(text));
			if (!at) {
				progress->searched = text.len;
				return RECORD_OPEN;
			}
			if (!check_quoted_cell(layout, text, progress, at)) {
				*len = through_line_of(text, progress->cell);
				return RECORD_CUT;
			}
		}
		while (*at != layout->dialect.separator && !is_line_end(*at))
			at++;
		const bool is_last = is_line_end(*at);
		progress->cells++;
		const bool misfits = is_last ? progress->cells != layout->width : progress->cells >= layout->width;
		if (progress->suspect_end > 0 && misfits) {
			*len = progress->suspect_end;
			return RECORD_CUT;
		}
		if (is_last) {
			*len = through_line_of(text, (size_t)(at - text.ptr));
			return RECORD_WHOLE;
		}
		progress->cell = (size_t)(at + 1 - text.ptr);
	}
}
