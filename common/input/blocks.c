#include "input/blocks.h"

#include "base/io.h"
#include "input/framing.h"

#include <errno.h>
#include <stdlib.h>

/* The tests build with tiny pieces too. */
#ifndef PIECE_BYTES
#define PIECE_BYTES (256 << 10)
#endif

struct file {
	struct source_file opened;
	const char *name;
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

	struct turnstile turns;
	struct framing framing;
	struct file *framed_file;
	duration held_for; /* how long the unfinished record has waited */
	duration owed;     /* a wait that the next block is to report */
	atomic_bool over;
};

struct blocks *blocks_open(const struct source *sources, size_t count, const struct input_settings *settings,
                           struct schema *schema)
{
	struct blocks *const blocks = NEW(struct blocks, 1);
	*blocks = (struct blocks){ .sources = sources,
		                   .source_count = count,
		                   .end_fd = -1,
		                   .claiming = PTHREAD_MUTEX_INITIALIZER,
		                   .files = NEW(struct file, count),
		                   .turns = TURNSTILE_INIT,
		                   .framing.framer = { .settings = settings, .schema = schema } };
	return blocks;
}

void blocks_close(struct blocks *blocks)
{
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

void blocks_go_live(struct blocks *blocks, int end_fd, duration pause)
{
	blocks->end_fd = end_fd;
	blocks->pause = pause;
}

/* The file that has the next piece, or NULL. */
static struct file *file_to_claim(struct blocks *blocks)
{
	if (blocks->over)
		return NULL;
	if (blocks->files_opened > 0) {
		struct file *const last = &blocks->files[blocks->files_opened - 1];
		if (!last->ended && !(last->opened.is_regular && last->opened.next_offset == last->opened.size))
			return last;
	}
	if (blocks->files_opened == blocks->source_count)
		return NULL;
	const struct source *const source = &blocks->sources[blocks->files_opened];
	struct file *const file = &blocks->files[blocks->files_opened++];
	file->opened = source_open(source, blocks->end_fd >= 0);
	const struct shown name = show_name(file->opened.is_standard_input ? "standard input" : source->path);
	file->name = arena_copy(&blocks->names, (struct span){ name.text, strlen(name.text) + 1 }).ptr;
	return file;
}

static struct claim claim_in(struct file *file)
{
	struct source_file *const opened = &file->opened;
	const off_t offset = opened->next_offset, resume_at = opened->source->resume_at;
	if (!opened->is_regular)
		return (struct claim){ file, offset, PIECE_BYTES, false };
	const off_t len = MIN((offset < resume_at ? resume_at : opened->size) - offset, PIECE_BYTES);
	opened->next_offset += len;
	return (struct claim){ file, offset, (size_t)len, opened->next_offset == opened->size };
}

static bool claim_piece(struct blocks *blocks, struct block *block, struct claim *claim)
{
	pthread_mutex_lock(&blocks->claiming);
	struct file *const file = file_to_claim(blocks);
	if (file) {
		block->number = blocks->next_number++;
		*claim = claim_in(file);
	}
	pthread_mutex_unlock(&blocks->claiming);
	return file != NULL;
}

/* A log message ends only where the next one starts, and a stray quote never. A live run cannot wait for that, and
 * goes by a pause. It lets go sooner if something else is due, lest the record come too late for that. */
static duration time_to_release(const struct blocks *blocks, duration timeout)
{
	const duration least = SECOND / 4;
	if (blocks->end_fd < 0 || !framing_holds_whole_lines(&blocks->framing))
		return NO_TIMEOUT;
	const duration wanted = MIN(blocks->pause - blocks->held_for, timeout);
	return MAX(wanted, MAX(least - blocks->held_for, 0));
}

static void account_for_wait(struct blocks *blocks, struct block *block, enum arrival arrival, bool was_holding)
{
	const duration waited = block->waited;
	const bool let_go = was_holding && block->text.len > 0;
	/* Each line of a message earns another pause. Those within quotes do not, as they may be rows. */
	const bool starts_over = arrival != SILENT && blocks->framing.framer.settings->format->starts_record;
	blocks->held_for = was_holding && !let_go && !starts_over ? blocks->held_for + waited : 0;
	/* A record that was held came before the wait, which must not make it late. */
	block->waited = blocks->owed + (let_go ? 0 : waited);
	blocks->owed = let_go && arrival == SILENT ? waited : 0;
}

/* Runs in the block's turn. `got` is the result of reading a regular file, and `error` its errno. */
static void take_turn(struct blocks *blocks, struct block *block, const struct claim *claim, ssize_t got, int error,
                      duration timeout)
{
	const struct source_file *const file = &claim->file->opened;
	struct framer *const framer = &blocks->framing.framer;
	timeout = timeout == NO_TIMEOUT ? NO_TIMEOUT : MAX(timeout - blocks->owed, 0);
	const duration release_in = time_to_release(blocks, timeout);
	const enum arrival arrival =
	        error ? ARRIVED : source_await(file, blocks->end_fd, MIN(timeout, release_in), &block->waited);
	if (!file->is_regular && !error && arrival == ARRIVED) {
		got = read_some(file->fd, block->piece.ptr + HEADROOM, claim->len);
		error = got < 0 ? errno : 0;
	}
	const bool is_short = file->is_regular ? (size_t)got < claim->len : got == 0 && arrival == ARRIVED;
	const bool at_end = claim->is_last || is_short || arrival == TOLD_TO_END;
	const bool ends_known = file->is_regular && claim->offset + (off_t)claim->len == file->source->resume_at;
	const bool releases = arrival == SILENT && block->waited >= release_in;
	const bool should_frame = arrival == ARRIVED || releases || (arrival == TOLD_TO_END && blocks->framing.in_rows);
	if (error)
		FRAMER_REPORT(framer, EXIT_DATA, "%s", strerror(error));
	else if (file->is_regular && is_short && source_has_changed_size(file))
		FRAMER_REPORT(framer, EXIT_DATA, "the file was truncated while it was being read");
	else if (should_frame)
		framing_take(&blocks->framing, block, block->bytes_read = (size_t)got, at_end || ends_known || releases,
		             arrival == TOLD_TO_END);
	account_for_wait(blocks, block, arrival, release_in != NO_TIMEOUT);
	if (file->source->resume_at > 0)
		framing_pass_known_rows(&blocks->framing, block, claim->offset < file->source->resume_at);
	blocks->over = arrival == TOLD_TO_END || framer->status != EXIT_OK;
	claim->file->ended = at_end || blocks->over;
	/* Other threads may still be reading the later pieces of a regular file. */
	const bool should_close = claim->is_last || (claim->file->ended && !file->is_regular);
	if (should_close)
		source_close(file);
	block->status = framer->status;
	buf_add(&block->message, buf_span(&framer->message));
	framer->message.len = 0;
}

bool blocks_next(struct blocks *blocks, struct block *block, duration timeout)
{
	struct claim claim;
	if (!claim_piece(blocks, block, &claim))
		return false;
	buf_free(&block->joined);
	*block = (struct block){ .number = block->number,
		                 .text = EMPTY_SPAN,
		                 .file = claim.file->name,
		                 .file_modified = claim.file->opened.modified,
		                 .message = block->message,
		                 .piece = block->piece };
	block->message.len = 0;
	char *const piece = buf_reserve(&block->piece, HEADROOM + claim.len + 1) + HEADROOM;
	const struct source_file *const file = &claim.file->opened;
	const ssize_t got = file->is_regular ? source_read_at(file, piece, claim.len, claim.offset) : 0;
	const int error = got < 0 ? errno : file->open_error;

	turnstile_enter(&blocks->turns, block->number);
	block->starts_file = blocks->framed_file != claim.file;
	blocks->framed_file = claim.file;
	if (block->starts_file)
		framing_start_file(&blocks->framing, claim.file->name, file->is_standard_input);
	if (!blocks->over && !claim.file->ended)
		take_turn(blocks, block, &claim, got, error, timeout);
	turnstile_leave(&blocks->turns);
	return true;
}
