#include "input/framing.h"

#include "input/formats/log_lines.h"

#include <stdlib.h>

enum { EARLY_BYTES = 64 << 10 };

static void release_format_state(struct framing *framing)
{
	struct framer *const framer = &framing->framer;
	if (framer->own && framing->head.format->release_framer)
		framing->head.format->release_framer(framer->own);
	free(framer->own);
	framer->own = NULL;
}

void framing_free(struct framing *framing)
{
	release_format_state(framing);
	arena_free(&framing->framer.memory);
	buf_free(&framing->framer.message);
	buf_free(&framing->unfinished);
}

void framing_drop_unfinished(struct framing *framing)
{
	framing->unfinished.len = framing->framer.examined = 0;
	framing->after_cr = false;
}

bool framing_holds_whole_lines(const struct framing *framing)
{
	const struct span held = buf_span(&framing->unfinished);
	return framing->in_rows && held.len > 0 && is_line_end(span_end(held)[-1]);
}

duration framing_pause(const struct framing *framing)
{
	const struct input_settings *const settings = framing->framer.settings;
	if (framing->in_rows || !settings->streams || framing->framer.could_decide != DECIDE_AFTER_PAUSE)
		return NO_TIMEOUT;
	return settings->is_live ? SECOND / 4 : SECOND;
}

/* Puts the unfinished record before the piece. */
static struct span join(struct framing *framing, struct block *block, size_t got)
{
	struct buf *const unfinished = &framing->unfinished;
	struct span piece = { block->piece.ptr + HEADROOM, got };
	if (framing->after_cr && got > 0) {
		piece = span_after(piece, piece.ptr[0] == '\n');
		framing->after_cr = false;
	}
	if (unfinished->len > HEADROOM) {
		buf_add(unfinished, piece);
		return buf_span(unfinished);
	}
	char *const start = block->piece.ptr + (piece.ptr - block->piece.ptr) - unfinished->len;
	memcpy(start, buf_span(unfinished).ptr, unfinished->len);
	return span_between(start, span_end(piece));
}

/* Keeps `rest` for the next turn. The block's text stays where it is. */
static void keep_unfinished(struct framing *framing, struct block *block, struct span rest, bool was_joined_in_place)
{
	if (!was_joined_in_place && rest.ptr == framing->unfinished.ptr) {
		framing->unfinished.len = rest.len;
		return;
	}
	if (!was_joined_in_place) {
		block->joined = framing->unfinished;
		framing->unfinished = (struct buf){ 0 };
	}
	framing->unfinished.len = 0;
	buf_add(&framing->unfinished, rest);
}

/* A run of NUL bytes before a line may be longer than any line, so only one is kept. That one parts a CR from an LF. */
static struct span shorten_nul_run(const struct framing *framing, struct span text, size_t got)
{
	size_t len = text.len;
	while (len > 0 && text.len - len <= got + 1 && text.ptr[len - 1] == '\0')
		len--;
	/* In a log with LFs, NUL bytes after a CR are part of the message. */
	const bool lines_end_with_cr = !framing->has_early_lf && framing->bytes_seen >= EARLY_BYTES;
	if (len == 0 || text.ptr[len - 1] == '\n' || (text.ptr[len - 1] == '\r' && lines_end_with_cr))
		text.len = MIN(len + 1, text.len);
	return text;
}

/* Refuses a file that is no text. False if too little has come to tell. It goes by the start of the first line alone,
 * wherever the reads end. */
static bool check_signature(struct framer *framer, struct span text, bool at_end)
{
	enum { TAR_MAGIC_AT = 257, LONGEST = TAR_MAGIC_AT + 5 };
	static const struct {
		const char *start, *problem;
	} signatures[] = {
		{ "PK\x03\x04", "this is a zip archive or a workbook (save it as CSV)" },
		{ "\xff\xfe", "this is UTF-16 text (pipe it through iconv -f UTF-16 -t UTF-8)" },
		{ "\xfe\xff", "this is UTF-16 text (pipe it through iconv -f UTF-16 -t UTF-8)" },
	};
	while (text.len > 0 && text.ptr[0] == '\0')
		text = span_after(text, 1);
	struct span rest = { text.ptr, MIN(text.len, LONGEST) }, start = rest;
	if (!next_line(&rest, &start) && start.len < LONGEST && !at_end)
		return false;
	if (decompressor_for(start))
		FRAMER_REPORT(framer, EXIT_DATA, "this is %s data, compressed again or after NUL bytes",
		              decompressor_for(start));
	for (size_t i = 0; i < COUNT_OF(signatures); i++)
		if (span_starts(start, span_of(signatures[i].start)))
			FRAMER_REPORT(framer, EXIT_DATA, "%s", signatures[i].problem);
	if (start.len == LONGEST && memchr(start.ptr, '\0', TAR_MAGIC_AT) &&
	    span_equal(span_after(start, TAR_MAGIC_AT), SPAN("ustar")))
		FRAMER_REPORT(framer, EXIT_DATA, "this is a tar archive (unpack it, or pipe in tar -xOf FILE)");
	if (start.len >= 4 && !start.ptr[1] && start.ptr[2] && !start.ptr[3])
		FRAMER_REPORT(framer, EXIT_DATA, "this is UTF-16 text with no BOM (convert it to UTF-8 with iconv)");
	return true;
}

void framing_start_file(struct framing *framing, const char *name, bool is_standard_input)
{
	struct framer *const framer = &framing->framer;
	release_format_state(framing);
	framing->head = (struct head){ 0 };
	framer->could_decide = DECIDE_NOTHING;
	framer->file = name;
	framer->is_standard_input = is_standard_input;
	framer->examined = framing->bytes_seen = 0;
	framing->has_early_lf = false;
	framing->in_rows = framing->after_cr = framing->past_signature = framing->resuming = false;
}

/* False while the format is not known, or the rows have not begun. */
static bool begin_file(struct framing *framing, struct span *text, bool at_end)
{
	struct framer *const framer = &framing->framer;
	framer->could_decide = DECIDE_NOTHING;
	if (!framer->own &&
	    (!head_resolve(&framing->head, framing->settings, framer, text, at_end) || framer->status != EXIT_OK))
		return false;
	const struct format *const format = framing->head.format;
	if (!framer->own)
		framer->own = allocate(1, format->framer_size);
	if (format->is_text_log) {
		if (!framing->has_early_lf && framing->bytes_seen < EARLY_BYTES && !at_end && !framer->must_decide) {
			framer->could_decide = DECIDE_AFTER_PAUSE;
			return false;
		}
		end_log_lines_with_lf(*text, !framing->has_early_lf, at_end);
	}
	return !format->begin || format->begin(framer, text, at_end);
}

/* Removes what precedes the file's rows from the text. False while the rows have not begun. */
static bool reach_rows(struct framing *framing, struct block *block, struct span *text, bool at_end)
{
	struct framer *const framer = &framing->framer;
	if (!framing->past_signature)
		framing->past_signature = check_signature(framer, *text, at_end);
	if (framing->in_rows || !framing->past_signature || framer->status != EXIT_OK)
		return framing->in_rows;
	const bool has_new_line = through_last_line_end(span_after(*text, MIN(framer->examined, text->len))) > 0;
	if (!has_new_line && !at_end && !framer->must_decide)
		return false;
	const char *const start = text->ptr;
	framing->in_rows = begin_file(framing, text, at_end);
	block->lines_before = count_line_ends(span_between(start, text->ptr));
	framer->examined = 0;
	return framing->in_rows && framer->status == EXIT_OK;
}

static size_t cut_records(struct framer *framer, struct span text)
{
	text.len = MIN(text.len, LINE_BYTES_MAX);
	framer->examined = MIN(framer->examined, text.len);
	if (framer->settings->format->cut)
		return framer->settings->format->cut(framer, text);
	return through_new_line_end(text, framer->examined);
}

static void refuse_long_line(struct framer *framer, struct span text)
{
	FRAMER_REPORT(framer, EXIT_DATA, "\"%s\" goes past the limit of 64 MiB for a line or row%s", show(text).text,
	              text.ptr[0] == '"' && through_last_line_end(text) > 0 ? " (is a quote never closed?)" : "");
}

/* Makes the line ends of a log LFs, and takes off a last line that is still being written. */
static void prepare_rows(struct framing *framing, struct block *block, struct span *text, bool at_end,
                         bool lacked_line_end)
{
	struct framer *const framer = &framing->framer;
	const struct format *const format = framer->settings->format;
	if (format->is_text_log)
		end_log_lines_with_lf(span_after(*text, MIN(MAX(framer->examined, 1) - 1, text->len)),
		                      !framing->has_early_lf, at_end);
	block->last_line_may_grow = lacked_line_end && (format->is_text_log || format->names_in_rows) &&
	                            instant_now() - block->file_modified < 60 * SECOND;
	if (block->last_line_may_grow && format->starts_record)
		leave_out_cut_record(framer, text);
	block->layout = framer->layout;
}

void framing_add_piece(struct framing *framing, struct block *block, size_t got, enum piece_end end)
{
	struct framer *const framer = &framing->framer;
	if (end == PIECE_INTERRUPTED && !framing->in_rows && framer->could_decide == DECIDE_NOTHING)
		return;
	framer->must_decide = end == PIECE_PAUSES && !framing->in_rows;
	const bool at_end = end != PIECE_GOES_ON && !framer->must_decide;
	if (!framing->has_early_lf && framing->bytes_seen < EARLY_BYTES)
		framing->has_early_lf =
		        memchr(block->piece.ptr + HEADROOM, '\n', MIN(got, EARLY_BYTES - framing->bytes_seen));
	framing->bytes_seen += got;
	const bool joins_in_place = framing->unfinished.len <= HEADROOM;
	struct span text = shorten_nul_run(framing, join(framing, block, got), got);
	if (end == PIECE_INTERRUPTED)
		text.len = through_last_line_end(text);
	const bool lacks_line_end = at_end && text.len > 0 && !is_line_end(span_end(text)[-1]);
	if (lacks_line_end) {
		char *const buffer = joins_in_place ? block->piece.ptr : framing->unfinished.ptr;
		buffer[span_end(text) - buffer] = '\n';
		text.len++;
	}
	framing->head.recogniser.is_last_line_cut = lacks_line_end;
	const bool ends_with_cr = text.len > 0 && span_end(text)[-1] == '\r';
	size_t whole = 0;
	if (reach_rows(framing, block, &text, at_end)) {
		prepare_rows(framing, block, &text, at_end, lacks_line_end);
		whole = cut_records(framer, text);
	}
	if (whole == 0 && text.len > LINE_BYTES_MAX && framer->settings->is_live && framing->in_rows)
		whole = through_last_line_end(text);
	if (whole == 0 && text.len > LINE_BYTES_MAX)
		refuse_long_line(framer, text);
	if (at_end)
		whole = framing->in_rows ? text.len : 0;
	block->text = (struct span){ text.ptr, framer->status == EXIT_OK ? whole : 0 };
	const struct span rest = at_end ? EMPTY_SPAN : span_after(text, whole);
	framer->examined = whole > 0 ? 0 : rest.len;
	framing->after_cr |= ends_with_cr && rest.len == 0;
	keep_unfinished(framing, block, rest, joins_in_place);
}

void framing_pass_known_rows(struct framing *framing, struct block *block, bool is_known)
{
	struct framer *const framer = &framing->framer;
	if (framer->status != EXIT_OK || !framer->own)
		return;
	bool (*const starts_record)(struct framer *, struct span) = framer->settings->format->starts_record;
	const char *const start = block->text.ptr;
	if (is_known) {
		block->text = span_after(block->text, block->text.len);
		framer->message.len = 0;
		framing->resuming = starts_record != NULL;
	}
	for (struct span rest = block->text, line; framing->resuming && next_line(&rest, &line);) {
		framing->resuming = !starts_record(framer, line);
		if (framing->resuming)
			block->text = rest;
		if (framing->resuming && span_trim(line).len > 0 && framer->message.len == 0)
			FRAMER_REPORT(framer, EXIT_OK,
			              "left out the rest of a message that was read before, from \"%s\" on",
			              show(line).text);
	}
	block->lines_before += count_line_ends(span_between(start, block->text.ptr));
}
