/* Input: a letter for the verb, then edits to a sound store, each ended by a NUL: a byte each for the file, the line
 * and the cell, and the cell's new text. Every checksum is 0 here, so that the damage gets as far as the parsers. */
#include "tool.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

uint64_t no_checksum(void) __asm__("__wrap_checksum_value");
uint64_t no_checksum_of(void) __asm__("__wrap_checksum_of") __attribute__((alias("__wrap_checksum_value")));
uint64_t no_checksum(void)
{
	return 0;
}

enum { FILES_MAX = 32, FILE_BYTES_MAX = 8192, OPEN_FOLDERS = 4 };

struct file {
	char path[256], bytes[FILE_BYTES_MAX];
	size_t len;
};

static struct file sound[FILES_MAX];
static size_t file_count;
static char folder[100];
static struct outcome outcome;

static const char rows[] = "ts\thost\tv\n"
                           "2026-06-01T10:00:00Z\ta\t1.5\n2026-06-01T10:07:00Z\tb\t2\n2026-06-02T10:00:00Z\ta\t4\n"
                           "2026-06-05T10:00:00Z\ta\t5\n2026-06-05T11:58:00Z\tb\t7\n2026-06-05T11:59:00Z\ta\t8\n";

static int load(const char *path, const struct stat *status, int kind, struct FTW *place)
{
	(void)place;
	if (kind != FTW_F || status->st_size == 0)
		return 0;
	FILE *const stream = fopen(path, "r");
	CHECK(stream && file_count < FILES_MAX && status->st_size < FILE_BYTES_MAX);
	struct file *const file = &sound[file_count++];
	(void)snprintf(file->path, sizeof file->path, "%s", path);
	file->len = fread(file->bytes, 1, sizeof file->bytes, stream);
	return fclose(stream);
}

static int remove_file(const char *path, const struct stat *status, int kind, struct FTW *place)
{
	(void)place;
	return kind == FTW_F && status->st_size > 0 ? unlink(path) : 0; /* the lock is empty, and stays */
}

/* The same order in every run, so that a find can be repeated. The manifest has the shortest path, and is first. */
static int by_path(const void *a, const void *b)
{
	const int by_length = COMPARE(strlen(a), strlen(b));
	return by_length != 0 ? by_length : strcmp(a, b);
}

static void make_sound_store(void)
{
	static const struct tool_call calls[] = {
		{ tstier_main,
		  { "init", folder, "-ghost", "-arollup,hist,increase", "raw:2d", "5m:1GB", "1h:forever" } },
		{ tstier_main, { "put", folder } },
		{ tstier_main, { "roll", folder, "--now=2026-06-05T12:00:00Z" } },
	};
	(void)snprintf(folder, sizeof folder, "%s/fuzz-store.XXXXXX", getenv("TMPDIR") ? getenv("TMPDIR") : "/tmp");
	CHECK(mkdtemp(folder));
	for (size_t i = 0; i < COUNT_OF(calls); i++) {
		tool_run(&calls[i], (struct span){ rows, (size_t)(strstr(rows, "2026-06-05T11:59") - rows) }, SIZE_MAX,
		         &outcome);
		CHECK(outcome.status == 0);
	}
	CHECK(nftw(folder, load, OPEN_FOLDERS, 0) == 0);
	qsort(sound, file_count, sizeof *sound, by_path);
}

static void replace_cell(struct file *file, size_t line, size_t cell, struct span text)
{
	struct span rest = { file->bytes, file->len }, found = rest;
	for (size_t i = 0; i <= line % (1 + span_count((struct span){ file->bytes, file->len }, '\n')); i++)
		span_split(&rest, '\n', &found);
	rest = found;
	for (size_t i = 0; i <= cell && span_split(&rest, '\t', &found);)
		i++;
	if (file->len + text.len > sizeof file->bytes)
		return;
	const size_t start = (size_t)(found.ptr - file->bytes);
	memmove(file->bytes + start + text.len, span_end(found), file->len - start - found.len);
	memcpy(file->bytes + start, text.ptr, text.len);
	file->len += text.len - found.len;
}

static void write_damaged(size_t index, struct span edits)
{
	struct file file = sound[index];
	for (struct span edit; span_split(&edits, '\0', &edit);)
		if (edit.len >= 3 && (uint8_t)(edit.ptr[0] - 'a') % file_count == index)
			replace_cell(&file, (uint8_t)(edit.ptr[1] - 'a'), (uint8_t)(edit.ptr[2] - 'a') % 16,
			             span_after(edit, 3));
	/* The manifest knows the size of the others. */
	while (index > 0 && file.len < sound[index].len)
		file.bytes[file.len++] = '\n';
	FILE *const stream = fopen(file.path, "w");
	CHECK(stream);
	(void)fwrite(file.bytes, 1, index > 0 ? sound[index].len : file.len, stream);
	CHECK(fclose(stream) == 0);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const struct tool_call calls[] = {
		{ tstier_main, { "put", folder } },
		{ tstier_main, { "roll", folder, "--now=2026-06-09" } },
		{ tstier_main, { "get", folder } },
		{ tstier_main, { "get", folder, "-i1d", "--since=2026-06-02" } },
		{ tstier_main, { "get", folder, "--raw" } },
		{ tstier_main, { "status", folder } },
		{ tstier_main, { "check", folder } },
	};
	if (size == 0)
		return 0;
	if (file_count == 0)
		make_sound_store();
	CHECK(nftw(folder, remove_file, OPEN_FOLDERS, 0) == 0);
	for (size_t i = 0; i < file_count; i++)
		write_damaged(i, (struct span){ (const char *)data + 1, size - 1 });
	tool_run(&calls[(uint8_t)(data[0] - 'a') % COUNT_OF(calls)], span_of(rows), SIZE_MAX, &outcome);
	return 0;
}
