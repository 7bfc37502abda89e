#include "input/blocks.h"

#include "input/framing.h"
#include "input/layout.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>

/* The tests build with tiny pieces too. */
#ifndef PIECE_BYTES
#define PIECE_BYTES (256 << 10)
#endif

struct file {
	struct source_file opened; /* with no source until it is opened */
	const char *name;
	off_t start;        /* of a seekable file; not 0 in standard input that was partly read */
	off_t streamed;     /* the bytes of text that a stream has given */
	bool is_positioned; /* it has made its one seek, or will make none */
	atomic_bool ended;
};

/* The part of a file that one thread reads next. For a stream, only the file is known before the turn. */
struct piece {
	struct file *file;
	off_t offset;
	size_t len;
	bool is_last;
};

struct blocks {
	const struct source *sources;
	size_t source_count, decompressors;
	int end_fd;
	duration flush_timeout;
	const struct time_search *search; /* or NULL */

	pthread_mutex_t claiming; /* guards this paragraph */
	struct file *files;
	size_t files_started, next_number;
	struct arena names;

	struct turnstile turns; /* guards the rest */
	struct framing framing;
	struct file *framed_file;
	duration held_for;      /* how long the unfinished record has waited */
	duration deferred_wait; /* the silence that flushed a record, which the next block reports */
	atomic_bool is_over;
};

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

/* Opens a regular file before its turn. Opening anything else could block, or wake the writer of a FIFO. */
static bool open_early(struct blocks *blocks, size_t index)
{
	const struct source *const source = &blocks->sources[index];
	struct source_file *const file = &blocks->files[index].opened;
	struct stat status;
	if (file->source)
		return true;
	if (!source_stat(source, &status) || !S_ISREG(status.st_mode) || names_standard_input(source->path))
		return false;
	*file = source_open(source, false);
	if (!file->open_error)
		return true;
	source_close(file);
	*file = (struct source_file){ 0 };
	return false;
}

/* Links the compressed files that come soon after this one, so that they are decompressed while it is read. */
static void link_compressed_files(struct blocks *blocks, size_t index)
{
	const size_t end = MIN(index + 2 * blocks->decompressors - 1, blocks->source_count);
	struct source_file *last = &blocks->files[index].opened;
	for (size_t i = index + 1; i < end; i++) {
		struct source_file *const later = &blocks->files[i].opened;
		if (open_early(blocks, i) && later->program)
			last = last->next_compressed = later;
	}
}

static struct file *start_next_file(struct blocks *blocks)
{
	const size_t index = blocks->files_started++;
	const struct source *const source = &blocks->sources[index];
	struct file *const file = &blocks->files[index];
	if (!file->opened.source)
		file->opened = source_open(source, blocks->end_fd >= 0);
	file->start = file->opened.next_offset;
	if (file->opened.program)
		link_compressed_files(blocks, index);
	const struct shown name = show_name(file->opened.is_standard_input ? "standard input" : source->path);
	file->name = arena_string(&blocks->names, span_of(name.text));
	return file;
}

static bool has_unclaimed_bytes(const struct file *file)
{
	return !file->ended && !(file->opened.is_seekable && file->opened.next_offset == file->opened.end);
}

/* The file that has the next piece, or NULL. */
static struct file *current_file(struct blocks *blocks)
{
	if (blocks->is_over)
		return NULL;
	if (blocks->files_started > 0 && has_unclaimed_bytes(&blocks->files[blocks->files_started - 1]))
		return &blocks->files[blocks->files_started - 1];
	return blocks->files_started < blocks->source_count ? start_next_file(blocks) : NULL;
}

/* No piece has rows from both sides of resume_at. */
static size_t piece_len(const struct source_file *file, off_t offset, off_t end)
{
	const off_t resume_at = file->source->resume_at;
	return (size_t)MIN((offset < resume_at ? resume_at : end) - offset, PIECE_BYTES);
}

static bool wants_seek(const struct blocks *blocks, const struct file *file)
{
	const struct source *const source = file->opened.source;
	if (file->is_positioned || !file->opened.is_seekable || source->text.ptr)
		return false;
	return source->resume_at > 0 ? source->lines_before > 0 : blocks->search != NULL;
}

/* Narrows the file to the part that the search finds. Returns whether that starts later. */
static bool seek_by_time(struct blocks *blocks, struct file *file, struct block *block)
{
	struct source_file *const opened = &file->opened;
	const struct byte_range found = bisect_file(blocks->search, opened, &blocks->framing.framer);
	opened->end = found.end;
	const int fd = found.start > opened->next_offset ? fcntl(opened->fd, F_DUPFD_CLOEXEC, 0) : -1;
	if (fd < 0)
		return false;
	block->uncounted = (struct uncounted_lines){ { file->start, found.start }, fd };
	opened->next_offset = found.start;
	return true;
}

/* Skips what the run does not need, once the file's header has been read. Returns whether it did so. Blocks until
 * all earlier pieces are framed. */
static bool seek(struct blocks *blocks, struct file *file, struct block *block)
{
	struct source_file *const opened = &file->opened;
	turnstile_enter(&blocks->turns, block->number);
	if (blocks->framed_file != file || !blocks->framing.in_rows || blocks->is_over)
		return false;
	file->is_positioned = true;
	/* A #fields line anywhere changes the meaning of the rows below it. */
	const struct layout *const layout = blocks->framing.framer.layout;
	if (layout && layout->by_name)
		return false;
	if (opened->source->resume_at == 0)
		return seek_by_time(blocks, file, block);
	if (opened->next_offset >= opened->source->resume_at)
		return false;
	block->lines_before = opened->source->lines_before;
	opened->next_offset = opened->source->resume_at;
	return true;
}

static struct piece next_piece(struct blocks *blocks, struct file *file, struct block *block)
{
	enum { HEADER_PIECE_BYTES = 16 << 10 };
	struct source_file *const opened = &file->opened;
	if (!opened->is_seekable)
		return (struct piece){ .file = file, .len = PIECE_BYTES };
	block->follows_seek = wants_seek(blocks, file) && seek(blocks, file, block);
	const off_t offset = opened->next_offset;
	size_t len = piece_len(opened, offset, opened->end);
	if (wants_seek(blocks, file) && offset < opened->source->resume_at)
		len = MIN(len, HEADER_PIECE_BYTES);
	opened->next_offset += (off_t)len;
	return (struct piece){ file, offset, len, opened->next_offset == opened->end };
}

static bool claim_piece(struct blocks *blocks, struct block *block, struct piece *piece)
{
	pthread_mutex_lock(&blocks->claiming);
	struct file *const file = current_file(blocks);
	if (file) {
		block->number = blocks->next_number++;
		*piece = next_piece(blocks, file, block);
	}
	pthread_mutex_unlock(&blocks->claiming);
	return file != NULL;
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
	if (!claim_piece(blocks, block, &piece))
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
