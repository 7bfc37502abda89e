/* Finds the header of a `words` file, and fits its names to the words of the first row. */
#include "base/cell_text.h"
#include "input/formats/delimited.h"
#include "input/formats/table_signs.h"
#include "input/formats/words.h"
#include "input/parser.h"
#include "table/time_column.h"

#include <stdlib.h>

enum { LINES_TO_JUDGE_BY = 10 };

struct head_line {
	struct span text;
	span_list words;
	bool follows_blank;
};

/* The first lines that are not blank. */
struct head_lines {
	struct head_line at[LINES_TO_JUDGE_BY];
	size_t count;
	bool is_final;
	const struct time_form *form;
};

void split_words(struct span line, span_list *words)
{
	words->count = 0;
	for (size_t at = 0, start = 0; at <= line.len && words->count <= COLUMNS_MAX; at++) {
		if (at < line.len && line.ptr[at] != ' ' && line.ptr[at] != '\t')
			continue;
		if (at > start)
			LIST_ADD(*words, (struct span){ line.ptr + start, at - start });
		start = at + 1;
	}
}

size_t count_number_words(const span_list *words)
{
	size_t count = 0;
	for (size_t i = 0; i < words->count; i++)
		count += cell_is_number(words->at[i]);
	return count;
}

/* At the start: 1 for 10:00:01, 2 with AM or PM, or else 0. */
static size_t count_clock_words(const span_list *words)
{
	if (words->count > 1 && is_letter(words->at[1].ptr[0]) && words->at[1].len == 2 &&
	    is_time_of_day(span_between(words->at[0].ptr, span_end(words->at[1]))))
		return 2;
	return words->count > 0 && is_time_of_day(words->at[0]);
}

bool is_decoration(const span_list *words)
{
	size_t dashed = 0;
	for (size_t i = 0; i < words->count; i++)
		dashed += span_starts(words->at[i], SPAN("--")) && span_end(words->at[i])[-1] == '-' &&
		          words->at[i].len > 2;
	return dashed > 0 && 2 * dashed >= words->count - 1 && count_number_words(words) == 0;
}

bool are_aligned_header_and_row(struct span header, struct span row)
{
	if (!span_find(span_trim(header), SPAN("  ")) || span_count(header, '\t') > 0 || span_count(row, '\t') > 0)
		return false;
	span_list names = { 0 }, cells = { 0 };
	split_words(header, &names);
	split_words(row, &cells);
	const size_t numbers = count_number_words(&cells);
	bool fits = numbers >= 2 && 3 * numbers >= names.count && cells.count + 1 >= names.count;
	for (size_t i = 0; fits && i < names.count; i++)
		fits = !cell_is_number(names.at[i]) &&
		       (is_letter(names.at[i].ptr[0]) || is_letter(span_end(names.at[i])[-1]));
	free(names.at);
	free(cells.at);
	return fits;
}

bool are_timed_header_and_row(struct span header, struct span row, const struct time_form *form)
{
	struct timestamp stamp;
	row = span_trim(row);
	size_t len = (size_t)(find_byte(row.ptr, span_end(row), ' ') - row.ptr);
	const bool is_unix_time = looks_like_unix_time(SPAN("time"), (struct span){ row.ptr, len }, form);
	if (!is_unix_time && timestamp_parse_start(form, row, &stamp, &len))
		return false;
	if (len == 0 || len == row.len || row.ptr[len] != ' ')
		return false;
	span_list names = { 0 }, cells = { 0 };
	split_words(header, &names);
	split_words(span_after(row, len), &cells);
	const bool splits_time = names.count > 1 && is_known_time_name(names.at[1]) &&
	                         span_count((struct span){ row.ptr, len }, ' ') == 1;
	bool fits = names.count == 1 + splits_time + cells.count && is_known_time_name(names.at[0]) &&
	            count_number_words(&cells) > 0;
	for (size_t i = 0; fits && i < names.count; i++)
		fits = is_single_name(names.at[i]);
	free(names.at);
	free(cells.at);
	return fits;
}

/* Whether it has a number, or a date with a time of day. A title may have a date, and sar's header a time of day. */
static bool has_row_values(const struct head_lines *head, const struct head_line *line)
{
	for (size_t i = 0; i < line->words.count; i++) {
		struct timestamp stamp;
		size_t len;
		const struct span rest = span_between(line->words.at[i].ptr, span_end(line->text));
		if (!timestamp_parse_start(head->form, rest, &stamp, &len) && len > 0 && len < line->text.len)
			return true;
	}
	return count_number_words(&line->words) > 0;
}

/* iostat -t writes the time alone on a line. */
static bool is_time_line(const struct head_line *line)
{
	const span_list *const words = &line->words;
	const span_list after_date = { .at = words->at + 1, .count = words->count - 1 };
	return is_digit(words->at[0].ptr[0]) && after_date.count > 0 &&
	       count_clock_words(&after_date) == after_date.count;
}

/* A line in capitals is a header like that of ps, whose rows may well have more words. */
static bool has_lower_case(struct span line)
{
	for (size_t i = 0; i < line.len; i++)
		if (line.ptr[i] >= 'a' && line.ptr[i] <= 'z')
			return true;
	return false;
}

static enum verdict is_title(const struct head_lines *head, size_t index)
{
	const struct head_line *const line = &head->at[index], *const next = line + 1;
	if (index + 1 == head->count)
		return head->is_final ? VERDICT_NO : VERDICT_NEEDS_LINES;
	if (has_row_values(head, next))
		return VERDICT_NO;
	if (is_decoration(&line->words) || next->follows_blank || is_time_line(line))
		return VERDICT_YES;
	if (next->words.count <= line->words.count || !has_lower_case(line->text))
		return VERDICT_NO;
	if (index + 2 == head->count)
		return head->is_final ? VERDICT_NO : VERDICT_NEEDS_LINES;
	const span_list *const row = &head->at[index + 2].words;
	return row->count >= next->words.count && count_number_words(row) > 0 ? VERDICT_YES : VERDICT_NO;
}

static void remove_words(span_list *words, size_t count)
{
	words->count -= count;
	memmove(words->at, words->at + count, words->count * sizeof *words->at);
}

/* Finds a time of several words that has one name, as in "ps -o lstart,pid". */
static void find_wide_time(struct words_layout *words, const span_list *names, const struct head_line *row,
                           const struct time_form *form)
{
	for (size_t cell = 0; cell + 1 < names->count && row->words.count > names->count; cell++) {
		const struct span rest = span_between(row->words.at[cell].ptr, span_end(row->text));
		struct timestamp stamp;
		size_t len, extra = 0;
		(void)timestamp_parse_start(form, rest, &stamp, &len);
		while (cell + extra + 1 < row->words.count && row->words.at[cell + extra + 1].ptr < rest.ptr + len)
			extra++;
		if (extra == 0)
			continue;
		if (names->count + extra <= row->words.count && !span_equal_folded(names->at[cell + 1], SPAN("time"))) {
			words->time_cell = cell;
			words->extra_time_words = extra;
		}
		return;
	}
}

/* Programs write headers for people, so a name and a word do not always pair up. */
static void fit_names(struct words_layout *words, span_list *names, const struct head_line *row,
                      const struct time_form *form)
{
	const size_t clock_words = count_clock_words(names);
	if (clock_words > 0) {
		words->header_has_clock = true;
		words->extra_time_words = clock_words - 1;
		remove_words(names, clock_words - 1);
		names->at[0] = SPAN("time");
		return;
	}
	if (!row)
		return;
	const size_t count = row->words.count;
	if (names->count == count + 1 && span_end(names->at[0])[-1] == ':') {
		remove_words(names, 1); /* iostat's avg-cpu: */
	} else if (names->count == count + 1 && span_end(names->at[count - 1]) + 1 == names->at[count].ptr) {
		names->at[count - 1] =
		        span_between(names->at[count - 1].ptr, span_end(names->at[count])); /* df's Mounted on */
		names->count--;
	} else if (names->count + 1 == count && span_end(row->words.at[0])[-1] == ':') {
		LIST_ADD(*names, EMPTY_SPAN); /* free's Mem: */
		memmove(names->at + 1, names->at, (count - 1) * sizeof *names->at);
		names->at[0] = SPAN("name");
	} else {
		find_wide_time(words, names, row, form);
	}
}

static void set_layout(struct framer *framer, struct words_layout words, const struct head_line *row)
{
	words.number_word = NO_COLUMN;
	for (size_t i = row ? row->words.count : 0; i-- > 0;)
		if (i < words.layout.width && cell_is_number(row->words.at[i]))
			words.number_word = i;
	words.layout.dialect.separator = ' ';
	framer_set_layout(framer, &words.layout);
	words.layout = *framer->layout;
	words.title_start = arena_copy(&framer->memory, words.title_start);
	framer->layout = memcpy(arena_alloc(&framer->memory, sizeof words), &words, sizeof words);
}

static bool begin_at_header(struct framer *framer, struct head_lines *head, struct span *text)
{
	size_t index = 0;
	enum verdict verdict;
	while ((verdict = is_title(head, index)) == VERDICT_YES)
		index++;
	size_t row_index = index + 1;
	while (row_index < head->count && is_decoration(&head->at[row_index].words))
		row_index++;
	if (verdict == VERDICT_NEEDS_LINES || (row_index == head->count && !head->is_final))
		return false;
	struct head_line *const header = &head->at[index];
	const struct head_line *const row = row_index < head->count ? &head->at[row_index] : NULL;
	if (is_data(cell_kinds_of(&header->words, head->form))) {
		refuse_data_as_header(framer, header->text, false);
		return false;
	}
	if (index > 0 && !is_decoration(&head->at[0].words))
		warn_of_title(framer, head->at[0].text);
	struct words_layout words = { .title_start = index > 0 ? head->at[0].words.at[0] : EMPTY_SPAN };
	span_list *const names = &header->words;
	fit_names(&words, names, row, head->form);
	for (size_t i = 0; i < names->count; i++)
		names->at[i] = cell_encode(arena_copy(&framer->memory, names->at[i]), &framer->memory);
	words.layout = (struct layout){ .width = names->count, .names = names->at, .header = header->text };
	set_layout(framer, words, row);
	struct span line_end;
	*text = span_between(span_end(header->text), span_end(*text));
	return next_line(text, &line_end);
}

static void begin_at_row(struct framer *framer, const struct head_line *row)
{
	const size_t columns = framer->schema->columns.count;
	struct words_layout words = { .title_start = EMPTY_SPAN,
		                      .layout = { .width = columns > 0 ? columns : row->words.count,
		                                  .header = EMPTY_SPAN } };
	span_list names = { 0 };
	for (size_t column = 0; column < columns; column++)
		LIST_ADD(names, framer->schema->columns.at[column].name);
	find_wide_time(&words, &names, row, &framer->schema->form);
	free(names.at);
	set_layout(framer, words, row);
}

bool words_begin(struct framer *framer, struct span *text, bool at_end)
{
	struct head_lines head = { .form = &framer->schema->form };
	struct span rest = *text, line;
	bool follows_blank = false;
	while (head.count < LINES_TO_JUDGE_BY && next_line(&rest, &line)) {
		line = without_bom_or_nul(line);
		if (!is_blank(line, ' ')) {
			head.at[head.count] = (struct head_line){ line, .follows_blank = follows_blank };
			split_words(line, &head.at[head.count++].words);
		}
		follows_blank = is_blank(line, ' ');
	}
	head.is_final = at_end || framer->must_decide || head.count == LINES_TO_JUDGE_BY;
	bool has_begun = head.count > 0;
	if (has_begun && is_error_line(head.at[0].text))
		FRAMER_REPORT(framer, EXIT_DATA, "\"%s\" %s", show(head.at[0].text).text, ERROR_LINE_PROBLEM);
	else if (has_begun && has_header(framer->settings))
		has_begun = begin_at_header(framer, &head, text);
	else if (has_begun)
		begin_at_row(framer, &head.at[0]);
	else if (at_end && has_header(framer->settings))
		refuse_empty_standard_input(framer);
	/* A program may write its title and header, and its first row only after an interval. */
	if (head.count > 0)
		framer->could_decide = DECIDE_AT_END;
	for (size_t i = 0; i < head.count; i++)
		free(head.at[i].words.at);
	return has_begun;
}
