/* The format words: cells between runs of blanks, as vmstat, ps, df and sar align them. The last takes the rest. */
#include "input/formats/words.h"

#include "base/cell_text.h"
#include "input/formats/delimited.h"
#include "input/parser.h"

#include <stdlib.h>

struct words {
	LIST(uint32_t) edges; /* of the current line: where its first word starts and ends, then its second, ... */
	LIST(size_t) wanted;  /* the columns that the batch has a vector for */
	span_list line, header;
};

/* Finds the edges of the line's first `most` words at least, and returns how many words it found. */
ALWAYS_INLINE size_t find_edges(uint32_t *edges, struct line line, size_t most, bool *has_backslash)
{
	size_t count = 0;
	uint64_t follows_word = 0, backslashes = 0;
	for (size_t at = 0; at <= line.text.len; at += 64) {
		const char *const chunk = line.text.ptr + at;
		const size_t left = line.text.len - at;
		const uint64_t present = left < 64 ? ((uint64_t)1 << left) - 1 : UINT64_MAX;
		const uint64_t blanks = mask64(chunk, ' ') | (UNLIKELY(line.has_tabs) ? mask64(chunk, '\t') : 0);
		const uint64_t in_word = ~blanks & present;
		backslashes |= mask64(chunk, '\\') & present;
		if (count >= 2 * most)
			continue;
		for (uint64_t changes = in_word ^ (in_word << 1 | follows_word); changes; changes &= changes - 1)
			edges[count++] = (uint32_t)(at + first_bit(changes));
		follows_word = in_word >> 63;
	}
	*has_backslash = backslashes != 0;
	return count / 2;
}

static bool repeats_header(struct words *own, const struct words_layout *words)
{
	split_words(words->layout.header, &own->header);
	const size_t first = words->header_has_clock ? 1 + words->extra_time_words : 0;
	if (own->line.count != own->header.count)
		return false;
	for (size_t i = first; i < own->line.count; i++)
		if (!span_equal(own->line.at[i], own->header.at[i]))
			return false;
	return true;
}

/* Whether the line, split into own->line, is one that programs write between their rows. */
static bool is_between_rows(struct words *own, const struct words_layout *words, struct span line)
{
	const span_list *const found = &own->line;
	if (found->count == 0 || repeats_header(own, words) || is_decoration(found))
		return true;
	if (words->header_has_clock && (span_end(found->at[0])[-1] == ':' || span_find(line, SPAN("LINUX RESTART"))))
		return true;
	if (words->title_start.len == 0 || count_number_words(found) > 0)
		return false;
	const bool is_time_alone = found->count < words->layout.width && found->count <= 3 && is_digit(line.ptr[0]) &&
	                           span_count(line, ':') >= 2;
	return is_time_alone || span_equal(found->at[0], words->title_start);
}

/* For a line that fails the quick test. If it is no row, it is passed over or rejected. */
static bool is_row_after_all(struct parser *parser, struct batch *batch, struct span line)
{
	struct words *const own = parser->own;
	const struct words_layout *const words = (const struct words_layout *)parser->layout;
	const size_t width = words->layout.width;
	split_words(line, &own->line);
	if (is_between_rows(own, words, line))
		return false;
	const size_t count = own->line.count;
	if (count < width + words->extra_time_words) {
		reject_cell_count(batch, line, count - MIN(count - 1, words->extra_time_words), width, NULL);
		return false;
	}
	if (words->number_word == NO_COLUMN || count_number_words(&own->line) > 0 ||
	    count == width + words->extra_time_words)
		return true;
	worker_reject(batch->worker, (struct bad_row){ .line = line, .problem = "is the header of another table" });
	return false;
}

/* An ordinary row has enough words, and a number where the first row has its first. */
ALWAYS_INLINE bool is_ordinary(const struct words_layout *words, const char *line, const uint32_t *edges, size_t count)
{
	if (count < words->layout.width + words->extra_time_words || words->number_word == NO_COLUMN)
		return false;
	return is_digit(line[edges[2 * words->number_word]]) && (!words->header_has_clock || is_digit(line[edges[0]]));
}

static void parse_words(struct parser *parser, struct batch *batch)
{
	struct words *const own = parser->own;
	const struct words_layout *const words = (const struct words_layout *)parser->layout;
	const size_t width = words->layout.width, extra = words->extra_time_words;
	own->wanted.count = 0;
	for (size_t column = 0; column < MIN(batch->column_count, width); column++) {
		if (parser->projection->whole_rows && !parser->sampling)
			batch_cells(batch, column);
		if (batch->cells[column])
			LIST_ADD(own->wanted, column);
	}
	LIST_RESERVE(own->edges, 2 * (width + extra) + 64);
	uint32_t *const edges = own->edges.at;
	struct line line;
	while (batch->count < batch->capacity && !batch->worker->stopped && parser_next_line(parser, batch, &line)) {
		bool has_backslash;
		const char *const text = line.text.ptr;
		const size_t count = find_edges(edges, line, width + extra, &has_backslash);
		if (UNLIKELY(!is_ordinary(words, text, edges, count)) && !is_row_after_all(parser, batch, line.text))
			continue;
		uint32_t end = (uint32_t)line.text.len;
		while (text[end - 1] == ' ' || text[end - 1] == '\t')
			end--;
		edges[2 * (width + extra) - 1] = end;
		for (size_t i = 0; i < own->wanted.count; i++) {
			const size_t column = own->wanted.at[i];
			const size_t first = column + (column > words->time_cell ? extra : 0);
			const size_t last = column + (column >= words->time_cell ? extra : 0);
			struct span cell = span_between(text + edges[2 * first], text + edges[2 * last + 1]);
			if (UNLIKELY(has_backslash || line.has_tabs))
				cell = cell_encode(cell, &batch->scratch);
			batch->cells[column][batch->count] = cell;
		}
		batch->lines[batch->count++] = line.text;
	}
}

static void release_parser(void *state)
{
	struct words *const own = state;
	free(own->edges.at);
	free(own->wanted.at);
	free(own->line.at);
	free(own->header.at);
}

const struct format words_format = { .name = "words",
	                             .parser_size = sizeof(struct words),
	                             .begin = words_begin,
	                             .parse = parse_words,
	                             .release_parser = release_parser };
