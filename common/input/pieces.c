#include "input/pieces.h"

#include "input/layout.h"

#include <fcntl.h>

/* The tests build with tiny pieces too. */
#ifndef PIECE_BYTES
#define PIECE_BYTES (256 << 10)
#endif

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

size_t piece_len(const struct source_file *file, off_t offset, off_t end)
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

bool piece_claim(struct blocks *blocks, struct block *block, struct piece *piece)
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
