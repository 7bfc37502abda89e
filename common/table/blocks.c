#include "table/blocks.h"

#include "base/io.h"
#include "base/platform.h"
#include "table/layout.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/* The tests build with tiny pieces too. */
#ifndef PIECE_BYTES
#define PIECE_BYTES (256 << 10)
#endif

/* Room before a piece, where an unfinished record of usual size is joined to it without moving the piece. */
enum { HEADROOM = 8 << 10 };

struct file {
	const struct source *source;
	const char *name;
	int fd, open_error;
	bool is_standard_input, is_regular, is_borrowed;
	off_t next_offset, size;
	atomic_bool ended;
};

/* A thread's right to one piece. */
struct claim {
	struct file *file;
	off_t offset;
	size_t len;
	bool is_last;
};

struct blocks {
	const struct source *sources;
	size_t source_count;
	int end_fd;
	duration pause;

	pthread_mutex_t claiming;
	struct file *files;
	size_t files_opened, next_number;
	struct arena names;

	struct turnstile framing;
	struct framer framer;
	struct file *framed_file;
	struct buf unfinished;
	duration held_for; /* how long the unfinished record has waited */
	bool in_rows, after_cr, past_signature, resuming;
	atomic_bool over;
};

struct blocks *blocks_open(const struct source *sources, size_t count, const struct input_settings *settings,
                           struct table *table)
{
	struct blocks *const blocks = NEW(struct blocks, 1);
	*blocks = (struct blocks){ .sources = sources,
		                   .source_count = count,
		                   .end_fd = -1,
		                   .claiming = PTHREAD_MUTEX_INITIALIZER,
		                   .files = NEW(struct file, count),
		                   .framing = TURNSTILE_INIT,
		                   .framer = { .settings = settings, .table = table } };
	return blocks;
}

static void release_format_state(struct framer *framer)
{
	if (framer->own && framer->settings->format->release_framer)
		framer->settings->format->release_framer(framer->own);
	free(framer->own);
}

void blocks_close(struct blocks *blocks)
{
	release_format_state(&blocks->framer);
	arena_free(&blocks->framer.memory);
	buf_free(&blocks->framer.message);
	buf_free(&blocks->unfinished);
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

void blocks_go_live(struct blocks *blocks, int end_fd, duration pause)
{
	blocks->end_fd = end_fd;
	blocks->pause = pause;
}

static bool names_standard_input(const struct source *source)
{
	return strcmp(source->path, "-") == 0;
}

static off_t stated_size(const struct source *source)
{
	return source->text.ptr ? (off_t)source->text.len : source->size;
}

uint64_t blocks_total_bytes(const struct blocks *blocks)
{
	uint64_t total = 0;
	for (size_t i = 0; i < blocks->source_count; i++) {
		const struct source *const source = &blocks->sources[i];
		struct stat status = { .st_size = stated_size(source) };
		if (status.st_size == 0 &&
		    ((names_standard_input(source) ? fstat(STDIN_FILENO, &status) : stat(source->path, &status)) != 0 ||
		     !S_ISREG(status.st_mode)))
			return 0;
		total += (uint64_t)status.st_size;
	}
	return total;
}

static void open_file(struct blocks *blocks, struct file *file, const struct source *source)
{
	file->is_standard_input = names_standard_input(source);
	const struct shown name = show_name(file->is_standard_input ? "standard input" : source->path);
	file->name = arena_copy(&blocks->names, (struct span){ name.text, strlen(name.text) + 1 }).ptr;
	file->source = source;
	file->is_borrowed = file->is_standard_input;
	if (source->text.ptr || source->size > 0) {
		file->fd = source->fd;
		file->size = stated_size(source);
		file->is_regular = file->is_borrowed = true;
		return;
	}
	/* A live run waits for the writer of a FIFO in await_input, where it can be told to end. */
	file->fd = file->is_standard_input ? STDIN_FILENO
	                                   : open(source->path, O_RDONLY | (blocks->end_fd >= 0 ? O_NONBLOCK : 0));
	struct stat status;
	if (file->fd < 0 || fstat(file->fd, &status) != 0) {
		file->open_error = errno;
		return;
	}
	/* Files such as those in /proc have a size of 0, and are read as streams. */
	file->next_offset = S_ISREG(status.st_mode) ? lseek(file->fd, 0, SEEK_CUR) : -1;
	file->is_regular = file->next_offset >= 0 && file->next_offset < status.st_size;
	file->size = status.st_size;
	if (file->is_regular && file->is_standard_input)
		(void)lseek(file->fd, file->size, SEEK_SET);
	if (S_ISFIFO(status.st_mode))
		platform_widen_pipe(file->fd, PIPE_BYTES);
}

static bool claim_piece(struct blocks *blocks, struct block *block, struct claim *claim)
{
	pthread_mutex_lock(&blocks->claiming);
	struct file *file = blocks->files_opened > 0 ? &blocks->files[blocks->files_opened - 1] : NULL;
	if (blocks->over || !file || file->ended || (file->is_regular && file->next_offset == file->size)) {
		file = !blocks->over && blocks->files_opened < blocks->source_count
		               ? &blocks->files[blocks->files_opened]
		               : NULL;
		if (file)
			open_file(blocks, file, &blocks->sources[blocks->files_opened++]);
	}
	if (file) {
		block->number = blocks->next_number++;
		*claim = (struct claim){ file, file->next_offset, PIECE_BYTES, false };
	}
	if (file && file->is_regular) {
		const off_t stop = file->next_offset < file->source->resume_at ? file->source->resume_at : file->size;
		claim->len = (size_t)MIN(stop - file->next_offset, PIECE_BYTES);
		file->next_offset += (off_t)claim->len;
		claim->is_last = file->next_offset == file->size;
	}
	pthread_mutex_unlock(&blocks->claiming);
	return file != NULL;
}

enum arrival { ARRIVED, SILENT, TOLD_TO_END };

static enum arrival await_input(const struct blocks *blocks, int fd, duration patience, duration *waited)
{
	if (patience == NO_HURRY && blocks->end_fd < 0)
		return ARRIVED;
	const duration millisecond = SECOND / 1000, start = monotonic_now();
	struct pollfd watched[] = { { fd, POLLIN, 0 }, { blocks->end_fd, POLLIN, 0 } };
	int ready = poll(watched, COUNT_OF(watched), 0);
	while (ready <= 0 && *waited < patience) {
		ready = poll(watched, COUNT_OF(watched),
		             (int)MIN((patience - *waited + millisecond - 1) / millisecond, INT_MAX));
		*waited = monotonic_now() - start;
		if (ready < 0 && errno != EINTR)
			return ARRIVED; /* the read will tell */
	}
	return ready <= 0 ? SILENT : watched[1].revents ? TOLD_TO_END : ARRIVED;
}

/* Puts the unfinished record before the piece. */
static struct span join(struct blocks *blocks, struct block *block, size_t got)
{
	struct buf *const unfinished = &blocks->unfinished;
	struct span piece = { block->piece.ptr + HEADROOM, got };
	if (blocks->after_cr && got > 0) {
		piece = span_after(piece, piece.ptr[0] == '\n');
		blocks->after_cr = false;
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
static void hand_on(struct blocks *blocks, struct block *block, struct span rest, bool was_joined_in_place)
{
	if (!was_joined_in_place && rest.ptr == blocks->unfinished.ptr) {
		blocks->unfinished.len = rest.len;
		return;
	}
	if (!was_joined_in_place) {
		block->joined = blocks->unfinished;
		blocks->unfinished = (struct buf){ 0 };
	}
	blocks->unfinished.len = 0;
	buf_add(&blocks->unfinished, rest);
}

/* A run of NUL bytes before a line may be longer than any line, so it is not kept. */
static struct span without_trailing_debris(struct span text, size_t got)
{
	size_t len = text.len;
	while (len > 0 && text.len - len <= got && text.ptr[len - 1] == '\0')
		len--;
	return len == 0 || is_line_end(text.ptr[len - 1]) ? (struct span){ text.ptr, len } : text;
}

static void check_signature(struct framer *framer, struct span text)
{
	static const struct {
		const char *start, *problem;
	} signatures[] = {
		{ "\x1f\x8b", "this is gzip data (pipe it through zcat)" },
		{ "\x28\xb5\x2f\xfd", "this is zstd data (pipe it through zstdcat)" },
		{ "\xfd"
		  "7zXZ",
		  "this is xz data (pipe it through xzcat)" },
		{ "PK\x03\x04", "this is a zip archive or a workbook (save it as CSV)" },
		{ "\xff\xfe", "this is UTF-16 text (pipe it through iconv -f UTF-16 -t UTF-8)" },
		{ "\xfe\xff", "this is UTF-16 text (pipe it through iconv -f UTF-16 -t UTF-8)" },
	};
	for (size_t i = 0; i < COUNT_OF(signatures); i++)
		if (span_starts(text, span_of(signatures[i].start)))
			FRAMER_REPORT(framer, EXIT_DATA, "%s", signatures[i].problem);
	const struct span start = text.len > 0 ? span_after(text, text.ptr[0] == '\0') : text;
	if (start.len >= 4 && start.ptr[0] && !start.ptr[1] && start.ptr[2] && !start.ptr[3])
		FRAMER_REPORT(framer, EXIT_DATA, "this is UTF-16 text with no BOM (convert it to UTF-8 with iconv)");
}

static void start_file(struct blocks *blocks, struct file *file)
{
	struct framer *const framer = &blocks->framer;
	release_format_state(framer);
	framer->own = allocate(1, framer->settings->format->framer_size);
	framer->file = file->name;
	framer->is_standard_input = file->is_standard_input;
	framer->examined = 0;
	blocks->framed_file = file;
	blocks->in_rows = blocks->after_cr = blocks->past_signature = blocks->resuming = false;
}

/* Takes what precedes the file's rows off the text. False while the rows have not begun. */
static bool reach_rows(struct blocks *blocks, struct block *block, struct span *text, bool at_end)
{
	struct framer *const framer = &blocks->framer;
	const struct format *const format = framer->settings->format;
	if (!blocks->past_signature && (text->len >= 6 || at_end || through_last_line_end(*text) > 0)) {
		check_signature(framer, *text);
		blocks->past_signature = true;
	}
	if (blocks->in_rows || !blocks->past_signature || framer->status != EXIT_FINE)
		return blocks->in_rows;
	if (!at_end && through_last_line_end(span_after(*text, MIN(framer->examined, text->len))) == 0)
		return false;
	const char *const start = text->ptr;
	blocks->in_rows = !format->begin || format->begin(framer, text, at_end);
	block->lines_before = count_line_ends(span_between(start, text->ptr));
	framer->examined = 0;
	return blocks->in_rows && framer->status == EXIT_FINE;
}

static size_t cut_records(struct framer *framer, struct span text)
{
	text.len = MIN(text.len, LINE_BYTES_MAX);
	framer->examined = MIN(framer->examined, text.len);
	if (framer->settings->format->cut)
		return framer->settings->format->cut(framer, text);
	const size_t whole = through_last_line_end(span_after(text, framer->examined));
	return whole > 0 ? framer->examined + whole : 0;
}

static void frame(struct blocks *blocks, struct block *block, size_t got, bool at_end, bool drop_unfinished_line)
{
	struct framer *const framer = &blocks->framer;
	const bool joins_in_place = blocks->unfinished.len <= HEADROOM;
	struct span text = without_trailing_debris(join(blocks, block, got), got);
	if (drop_unfinished_line)
		text.len = through_last_line_end(text);
	if (at_end && text.len > 0 && !is_line_end(span_end(text)[-1])) {
		char *const buffer = joins_in_place ? block->piece.ptr : blocks->unfinished.ptr;
		buffer[span_end(text) - buffer] = '\n';
		text.len++;
	}
	const bool ends_with_cr = text.len > 0 && span_end(text)[-1] == '\r';
	size_t whole = 0;
	if (reach_rows(blocks, block, &text, at_end)) {
		block->layout = framer->layout;
		whole = cut_records(framer, text);
	}
	if (whole == 0 && text.len > LINE_BYTES_MAX && framer->table->is_live && blocks->in_rows)
		whole = through_last_line_end(text);
	if (whole == 0 && text.len > LINE_BYTES_MAX)
		FRAMER_REPORT(framer, EXIT_DATA, "\"%s\" goes past the limit of 64 MiB for a line or row%s",
		              show(text).text,
		              framer->layout && framer->layout->quoted && through_last_line_end(text)
		                      ? " (is a quote never closed?)"
		                      : "");
	if (at_end)
		whole = blocks->in_rows ? text.len : 0;
	block->text = (struct span){ text.ptr, framer->status == EXIT_FINE ? whole : 0 };
	const struct span rest = at_end ? EMPTY_SPAN : span_after(text, whole);
	framer->examined = whole > 0 ? 0 : rest.len;
	blocks->after_cr |= ends_with_cr && rest.len == 0;
	hand_on(blocks, block, rest, joins_in_place);
}

/* Takes what an earlier run has read off the block, and then the lines that continue its last record. */
static void pass_known_rows(struct blocks *blocks, struct block *block, bool is_known)
{
	struct framer *const framer = &blocks->framer;
	bool (*const starts_record)(struct framer *, struct span) = framer->settings->format->starts_record;
	const char *const start = block->text.ptr;
	if (framer->status != EXIT_FINE)
		return;
	if (is_known) {
		block->text = span_after(block->text, block->text.len);
		framer->message.len = 0;
		blocks->resuming = starts_record != NULL;
	}
	for (struct span rest = block->text, line; blocks->resuming && take_line(&rest, &line);) {
		blocks->resuming = !starts_record(framer, line);
		block->text = blocks->resuming ? rest : block->text;
		if (blocks->resuming && span_trim(line).len > 0 && framer->message.len == 0)
			FRAMER_REPORT(framer, EXIT_FINE,
			              "left out the rest of a message that was read before, from \"%s\" on",
			              show(line).text);
	}
	block->lines_before += count_line_ends(span_between(start, block->text.ptr));
}

static bool has_changed_size(const struct file *file)
{
	struct stat status;
	return fstat(file->fd, &status) != 0 || status.st_size != file->size;
}

/* A log message ends only where the next one starts, and a stray quote never. A live run cannot wait for that, and
 * goes by a pause. It lets go sooner if something else is about to be due, lest the record come too late for that. */
static duration time_to_release(const struct blocks *blocks, duration patience)
{
	const duration least = SECOND / 4;
	const struct span held = buf_span(&blocks->unfinished);
	if (blocks->end_fd < 0 || !blocks->in_rows || held.len == 0 || !is_line_end(span_end(held)[-1]))
		return NO_HURRY;
	const duration wanted = MIN(blocks->pause - blocks->held_for, patience - least);
	return MAX(wanted, MAX(least - blocks->held_for, 0));
}

/* Runs in the block's turn. `got` is the result of reading a regular file, and `error` its errno. */
static void take_turn(struct blocks *blocks, struct block *block, const struct claim *claim, ssize_t got, int error,
                      duration patience)
{
	struct file *const file = claim->file;
	const duration release_in = time_to_release(blocks, patience);
	const enum arrival arrival =
	        error ? ARRIVED : await_input(blocks, file->fd, MIN(patience, release_in), &block->waited);
	if (!file->is_regular && !error && arrival == ARRIVED) {
		got = read_some(file->fd, block->piece.ptr + HEADROOM, claim->len);
		error = got < 0 ? errno : 0;
	}
	const bool is_short = file->is_regular ? (size_t)got < claim->len : got == 0 && arrival == ARRIVED;
	const bool at_end = claim->is_last || is_short || arrival == TOLD_TO_END;
	const bool ends_known = file->is_regular && claim->offset + (off_t)claim->len == file->source->resume_at;
	const bool releases = arrival == SILENT && block->waited >= release_in;
	const bool should_frame = arrival == ARRIVED || releases || (arrival == TOLD_TO_END && blocks->in_rows);
	if (error)
		FRAMER_REPORT(&blocks->framer, EXIT_DATA, "%s", strerror(error));
	else if (file->is_regular && is_short && has_changed_size(file))
		FRAMER_REPORT(&blocks->framer, EXIT_DATA, "the file was truncated while it was being read");
	else if (should_frame)
		frame(blocks, block, block->bytes_read = (size_t)got, at_end || ends_known || releases,
		      arrival == TOLD_TO_END);
	/* Each line of a message earns another pause. Those within quotes do not, as they may be rows. */
	const bool waits_on = block->text.len == 0 && release_in != NO_HURRY &&
	                      (arrival == SILENT || !blocks->framer.settings->format->starts_record);
	blocks->held_for = waits_on ? blocks->held_for + block->waited : 0;
	if (file->source->resume_at > 0)
		pass_known_rows(blocks, block, claim->offset < file->source->resume_at);
	blocks->over = arrival == TOLD_TO_END || blocks->framer.status != EXIT_FINE;
	file->ended = at_end || blocks->over;
	/* Other threads may still be reading the later pieces of a regular file. */
	const bool should_close = claim->is_last || (file->ended && !file->is_regular);
	if (should_close && !file->is_borrowed && file->fd >= 0)
		(void)close(file->fd);
}

static ssize_t read_piece(const struct claim *claim, char *to)
{
	const struct span text = claim->file->source->text;
	if (!text.ptr)
		return read_at(claim->file->fd, to, claim->len, claim->offset);
	memcpy(to, text.ptr + claim->offset, claim->len);
	return (ssize_t)claim->len;
}

bool blocks_next(struct blocks *blocks, struct block *block, duration patience)
{
	struct claim claim;
	if (!claim_piece(blocks, block, &claim))
		return false;
	buf_free(&block->joined);
	*block = (struct block){ .number = block->number,
		                 .text = EMPTY_SPAN,
		                 .file = claim.file->name,
		                 .message = block->message,
		                 .piece = block->piece };
	block->message.len = 0;
	char *const piece = buf_reserve(&block->piece, HEADROOM + claim.len + 1) + HEADROOM;
	const ssize_t got = claim.file->is_regular ? read_piece(&claim, piece) : 0;
	const int error = got < 0 ? errno : claim.file->open_error;

	turnstile_enter(&blocks->framing, block->number);
	block->starts_file = blocks->framed_file != claim.file;
	if (block->starts_file)
		start_file(blocks, claim.file);
	if (!blocks->over && !claim.file->ended) {
		take_turn(blocks, block, &claim, got, error, patience);
		block->status = blocks->framer.status;
		buf_add(&block->message, buf_span(&blocks->framer.message));
		blocks->framer.message.len = 0;
	}
	turnstile_leave(&blocks->framing);
	return true;
}
