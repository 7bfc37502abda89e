#include "input/blocks.h"

#include "input/pieces.h"

#include <errno.h>
#include <stdlib.h>

struct blocks *blocks_open(const struct source *sources, size_t count, struct input_settings *settings,
                           struct schema *schema)
{
	struct blocks *const blocks = NEW(struct blocks, 1);
	*blocks = (struct blocks){ .sources = sources,
		                   .source_count = count,
		                   .decompressors = MIN(MAX(settings->threads, 1), DECOMPRESSORS_MAX),
		                   .end_fd = -1,
		                   .claiming = PTHREAD_MUTEX_INITIALIZER,
		                   .files = NEW(struct file, count),
		                   .turns = TURNSTILE_INIT,
		                   .framing = { .framer = { .settings = settings, .schema = schema },
		                                .settings = settings } };
	return blocks;
}

void blocks_close(struct blocks *blocks)
{
	for (size_t i = 0; i < blocks->source_count; i++)
		source_close(&blocks->files[i].opened);
	framing_free(&blocks->framing);
	arena_free(&blocks->names);
	free(blocks->files);
	free(blocks);
}

void block_free(struct block *block)
{
	buf_free(&block->message);
	buf_free(&block->piece);
	buf_free(&block->joined);
}

void blocks_go_live(struct blocks *blocks, int end_fd, duration flush_timeout)
{
	blocks->end_fd = end_fd;
	blocks->flush_timeout = flush_timeout;
}

void blocks_search(struct blocks *blocks, const struct time_search *search)
{
	blocks->search = search;
}

static struct read_result read_seekable(const struct piece *piece, char *to)
{
	const struct source_file *const file = &piece->file->opened;
	const ssize_t got = source_read_at(file, to, piece->len, piece->offset);
	if (got < 0)
		return (struct read_result){ .error = strerror(errno) };
	if ((size_t)got < piece->len && source_has_changed_size(file))
		return (struct read_result){ .error = "the file was truncated while it was being read" };
	return (struct read_result){ .len = (size_t)got, .progress = got };
}

/* Completes the piece with where it was and whether it is the last. */
static struct read_result read_stream(const struct blocks *blocks, struct piece *piece, char *to, duration timeout)
{
	struct file *const file = piece->file;
	if (file->opened.open_error)
		return (struct read_result){ .error = strerror(file->opened.open_error) };
	piece->offset = file->streamed;
	const struct read_result read =
	        stream_read(&file->opened, to, piece_len(&file->opened, piece->offset, INT64_MAX),
	                    (struct stream_wait){ timeout, blocks->end_fd, blocks->decompressors });
	piece->len = read.len;
	piece->is_last = read.outcome == READ_DONE && read.len == 0;
	file->streamed += (off_t)read.len;
	return read;
}

/* A log message ends only where the next one starts, and a stray CSV quote never does. A live run cannot wait for
 * that, so it flushes the record after a silence. It does so sooner if a result is due, or the record would be late
 * for that result. */
static duration time_to_flush(const struct blocks *blocks, duration timeout)
{
	const duration least = SECOND / 4, pause = framing_pause(&blocks->framing);
	if (pause != NO_TIMEOUT)
		return MAX(pause - blocks->held_for, 0);
	if (!framing_holds_whole_lines(&blocks->framing))
		return NO_TIMEOUT;
	const struct input_settings *const settings = blocks->framing.settings;
	if (settings->format->records_come_whole && (settings->streams || settings->is_live))
		return MAX((settings->is_live ? least : SECOND) - blocks->held_for, 0);
	if (blocks->end_fd < 0)
		return NO_TIMEOUT;
	const duration wanted = MIN(blocks->flush_timeout - blocks->held_for, timeout);
	return MAX(wanted, MAX(least - blocks->held_for, 0));
}

static void account_for_wait(struct blocks *blocks, struct block *block, const struct read_result *read,
                             bool was_holding)
{
	const bool timed_out = read->outcome == READ_TIMED_OUT;
	const bool gave_held_record = was_holding && block->text.len > 0;
	/* A continuation line restarts the flush timeout. Lines inside an open CSV quote do not: the quote may be
	 * damage, and they may be rows. */
	const bool restarts =
	        !timed_out && blocks->framing.in_rows && blocks->framing.framer.settings->format->starts_record;
	/* The pause that decides the format gives the first records, and the last of them has been held as long. */
	const bool still_holds = !gave_held_record || (timed_out && framing_holds_whole_lines(&blocks->framing));
	blocks->held_for = was_holding && still_holds && !restarts ? blocks->held_for + read->waited : 0;
	/* A held record arrived before the wait. If its own block reported the wait, the clock would move first and
	 * make the record late. */
	if (gave_held_record) {
		blocks->deferred_wait += timed_out ? read->waited : 0;
		return;
	}
	block->waited = blocks->deferred_wait + read->waited;
	blocks->deferred_wait = 0;
}

static enum piece_end end_of_piece(enum read_outcome outcome, bool is_last)
{
	if (outcome == READ_INTERRUPTED)
		return PIECE_INTERRUPTED;
	if (outcome == READ_TIMED_OUT)
		return PIECE_PAUSES;
	return is_last ? PIECE_ENDS : PIECE_GOES_ON;
}

/* Runs in the block's turn. `read` is the result for a seekable file; a stream is read here. */
static void frame_piece(struct blocks *blocks, struct block *block, struct piece *piece, struct read_result read,
                        duration timeout)
{
	struct source_file *const file = &piece->file->opened;
	struct framing *const framing = &blocks->framing;
	struct framer *const framer = &framing->framer;
	if (timeout != NO_TIMEOUT)
		timeout = MAX(timeout - blocks->deferred_wait, 0);
	const duration flush_in = time_to_flush(blocks, timeout);
	if (!file->is_seekable)
		read = read_stream(blocks, piece, block->piece.ptr + HEADROOM, MIN(timeout, flush_in));
	else if (stream_is_interrupted(blocks->end_fd))
		read.outcome = READ_INTERRUPTED;

	const bool is_interrupted = read.outcome == READ_INTERRUPTED;
	const bool at_end = piece->is_last || read.len < piece->len || is_interrupted;
	const bool reaches_new_rows = piece->len > 0 && piece->offset + (off_t)piece->len == file->source->resume_at;
	const bool flushes = read.outcome == READ_TIMED_OUT && read.waited >= flush_in;
	if (read.error) {
		FRAMER_REPORT(framer, EXIT_DATA, "%s", read.error);
	} else if (read.outcome == READ_DONE || flushes || is_interrupted) {
		block->bytes_read = read.len;
		block->progress = read.progress;
		framing_add_piece(framing, block, read.len, end_of_piece(read.outcome, at_end || reaches_new_rows));
	}
	account_for_wait(blocks, block, &read, flush_in != NO_TIMEOUT);
	if (file->source->resume_at > 0)
		framing_pass_known_rows(framing, block, piece->offset < file->source->resume_at);
	if (read.warning && framer->message.len == 0)
		FRAMER_REPORT(framer, EXIT_OK, "%s", read.warning);
	block->status = framer->status;
	buf_add(&block->message, buf_span(&framer->message));
	framer->message.len = 0;

	blocks->is_over = is_interrupted || framer->status != EXIT_OK;
	/* Before its last piece, other threads may still be reading a seekable file. */
	if (piece->is_last)
		source_close(file);
	piece->file->ended = at_end || blocks->is_over;
}

bool blocks_next(struct blocks *blocks, struct block *block, duration timeout)
{
	buf_free(&block->joined);
	*block = (struct block){ .text = EMPTY_SPAN, .message = block->message, .piece = block->piece };
	block->message.len = 0;
	struct piece piece;
	if (!piece_claim(blocks, block, &piece))
		return false;
	struct file *const file = piece.file;
	block->file = file->name;
	block->source = file->opened.source;
	block->file_modified = file->opened.modified;
	char *const room = buf_reserve(&block->piece, HEADROOM + piece.len + 1) + HEADROOM;
	const struct read_result read =
	        file->opened.is_seekable ? read_seekable(&piece, room) : (struct read_result){ 0 };

	turnstile_enter(&blocks->turns, block->number);
	block->starts_file = blocks->framed_file != file;
	blocks->framed_file = file;
	if (block->starts_file)
		framing_start_file(&blocks->framing, file->name, file->opened.is_standard_input);
	if (block->follows_seek)
		framing_drop_unfinished(&blocks->framing);
	if (!blocks->is_over && !file->ended)
		frame_piece(blocks, block, &piece, read, timeout);
	turnstile_leave(&blocks->turns);
	return true;
}
