/* Locks, the commit, and the removal of files that no manifest lists.
 *
 * A writer locks byte 0 of the file `lock`. A reader shares the bytes numbered like the files that it may need,
 * and a writer leaves those files for a later one to remove. So a reader never waits, and holds one file open. */
#include "store.h"

#include "base/io.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static const char manifest[] = "manifest", next_manifest[] = "manifest.new", lock[] = "lock";
static const char scratch_pattern[] = "scratch.XXXXXX";

static struct store the_store = { .folder_fd = -1, .ledger.name = "ledger", .bases.name = "bases" };

void store_fail(const struct store *store, const char *name)
{
	const char *const cause = strerror(errno);
	fail(EXIT_DATA, "%s/%s: %s", show_name(store->path).text, name, cause);
}

char *keep_text(struct span text)
{
	static struct arena texts;
	char *const kept = memcpy(arena_alloc(&texts, text.len + 1), text.ptr, text.len);
	kept[text.len] = '\0';
	return kept;
}

size_t store_segment_list_count(const struct store *store)
{
	return store->tiers.count + 2;
}

struct segment_list *store_segments(struct store *store, size_t index)
{
	if (index < store->tiers.count)
		return &store->tiers.at[index].segments;
	return index == store->tiers.count ? &store->ledger : &store->bases;
}

bool store_has_counters(const struct store *store)
{
	for (size_t i = 0; i < store->binned.count; i++)
		if (store->binned.at[i].role == ROLE_COUNTER)
			return true;
	return false;
}

struct file_name file_name(const struct segment_list *segments, const struct file *file)
{
	struct file_name name;
	(void)snprintf(name.text, sizeof name.text, "%s/%.10s.%08" PRIu64 ".%s", segments->name,
	               time_text(file->range.start).text, file->serial, segments->is_table ? "tsv" : "txt");
	return name;
}

/* The serial in a name that file_name could have given, else 0. */
static uint64_t serial_in(const struct segment_list *segments, const char *name)
{
	for (const char *shape = "0000-00-00."; *shape; shape++, name++)
		if (*shape == '0' ? !is_digit(*name) : *name != *shape)
			return 0;
	const size_t digits = strspn(name, "0123456789");
	const bool fits =
	        digits >= 8 && digits <= 18 && strcmp(name + digits, segments->is_table ? ".tsv" : ".txt") == 0;
	return fits ? strtoull(name, NULL, 10) : 0;
}

static bool is_scratch(const char *name)
{
	return strlen(name) == strlen(scratch_pattern) && span_starts(span_of(name), SPAN("scratch."));
}

int store_scratch_file(const struct store *store)
{
	struct buf path = { 0 };
	buf_printf(&path, "%s/%s", store->path, scratch_pattern);
	const int fd = mkstemp(path.ptr);
	if (fd < 0)
		store_fail(store, scratch_pattern);
	(void)unlink(path.ptr);
	buf_free(&path);
	return fd;
}

/* A count of 0 stands for all bytes from the first on. */
static void set_lock(const struct store *store, short type, uint64_t first, off_t count)
{
	struct flock bytes = { .l_type = type, .l_whence = SEEK_SET, .l_start = (off_t)first, .l_len = count };
	while (store->lock_fd >= 0 && fcntl(store->lock_fd, F_SETLKW, &bytes) != 0)
		if (errno != EINTR)
			store_fail(store, lock);
}

static bool may_be_read(const struct store *store, uint64_t serial)
{
	struct flock byte = { .l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = (off_t)serial, .l_len = 1 };
	return fcntl(store->lock_fd, F_GETLK, &byte) != 0 || byte.l_type != F_UNLCK;
}

static DIR *open_listing(const struct store *store, const char *name)
{
	const int fd = openat(store->folder_fd, name, O_RDONLY | O_DIRECTORY);
	return fd >= 0 ? fdopendir(fd) : NULL;
}

static int by_value(const void *a, const void *b)
{
	return COMPARE(*(const uint64_t *)a, *(const uint64_t *)b);
}

/* Removes the files that no commit has listed, and unless `only_new` those that the latest no longer does. */
static void sweep_shelf(const struct store *store, const struct segment_list *segments, bool only_new)
{
	const size_t count = only_new ? 0 : segments->files.count;
	uint64_t *const listed = only_new ? NULL : NEW(uint64_t, count + 1);
	for (size_t i = 0; i < count; i++)
		listed[i] = segments->files.at[i].serial;
	if (listed)
		qsort(listed, count, sizeof *listed, by_value);
	DIR *const folder = open_listing(store, segments->name);
	for (const struct dirent *entry; folder && (entry = readdir(folder));) {
		const uint64_t serial = serial_in(segments, entry->d_name);
		if (serial >= store->first_new_serial ||
		    (serial > 0 && listed && !bsearch(&serial, listed, count, sizeof *listed, by_value) &&
		     !may_be_read(store, serial)))
			(void)unlinkat(dirfd(folder), entry->d_name, 0);
	}
	if (folder)
		(void)closedir(folder);
	free(listed);
}

/* What cannot be removed stays for the next writer to try. */
static void sweep(struct store *store, bool only_new)
{
	for (size_t i = 0; i < store_segment_list_count(store); i++)
		sweep_shelf(store, store_segments(store, i), only_new);
	DIR *const folder = open_listing(store, ".");
	for (const struct dirent *entry; folder && (entry = readdir(folder));)
		if (is_scratch(entry->d_name) || strcmp(entry->d_name, next_manifest) == 0)
			(void)unlinkat(store->folder_fd, entry->d_name, 0);
	if (folder)
		(void)closedir(folder);
}

static void remove_new_files(void)
{
	sweep(&the_store, true);
}

static void sync_file(const struct store *store, const char *name)
{
	const int fd = openat(store->folder_fd, name, O_RDONLY);
	/* Some file systems cannot sync a folder, and say so with EINVAL. */
	if (fd < 0 || (fsync(fd) != 0 && errno != EINVAL))
		store_fail(store, name);
	(void)close(fd);
}

static bool has_manifest(const struct store *store)
{
	return faccessat(store->folder_fd, manifest, F_OK, 0) == 0 || errno != ENOENT;
}

/* Files that a lost manifest once listed must not be taken for garbage, nor anyone else's mixed with a store's. */
static void require_empty(const struct store *store)
{
	static const char *const harmless[] = { ".", "..", "lost+found", lock, next_manifest };
	DIR *const folder = open_listing(store, ".");
	if (!folder)
		store_fail(store, ".");
	for (const struct dirent *entry; (entry = readdir(folder));) {
		bool is_harmless = false;
		for (size_t i = 0; i < COUNT_OF(harmless); i++)
			is_harmless |= strcmp(entry->d_name, harmless[i]) == 0;
		if (!is_harmless && !has_manifest(store))
			fail(EXIT_USAGE,
			     "%s is no store, and not empty: it holds %s (init needs a new or empty folder)",
			     show_name(store->path).text, show_name(entry->d_name).text);
	}
	(void)closedir(folder);
}

static void open_folder(struct store *store, const char *path, bool creates)
{
	store->path = path;
	if ((creates && mkdir(path, 0777) != 0 && errno != EEXIST) ||
	    (store->folder_fd = open(path, O_RDONLY | O_DIRECTORY)) < 0) {
		const char *const cause = strerror(errno), *const hint = !creates && errno == ENOENT
		                                                                 ? " (tstier init makes a store)"
		                                                                 : "";
		fail(EXIT_DATA, "%s: %s%s", show_name(path).text, cause, hint);
	}
	if (creates)
		require_empty(store);
	else if (!has_manifest(store))
		fail(EXIT_DATA, "%s is no store: it has no manifest (tstier init makes a store)", show_name(path).text);
}

struct store *store_peek(const char *path)
{
	open_folder(&the_store, path, false);
	return &the_store;
}

static void load_manifest(struct store *store)
{
	const int fd = openat(store->folder_fd, manifest, O_RDONLY);
	struct stat status;
	if (fd < 0 || fstat(fd, &status) != 0)
		store_fail(store, manifest);
	struct buf text = { 0 };
	const ssize_t got = read_at(fd, buf_reserve(&text, (size_t)status.st_size), (size_t)status.st_size, 0);
	if (got < 0)
		store_fail(store, manifest);
	(void)close(fd);
	text.len = (size_t)got;
	manifest_read(store, buf_span(&text));
	buf_free(&text);
}

struct store *store_open(const char *path, enum access access, size_t threads)
{
	struct store *const store = &the_store;
	store->threads = threads;
	if (store->folder_fd < 0)
		open_folder(store, path, access == TO_CREATE);
	store->lock_fd = openat(store->folder_fd, lock, access == TO_READ ? O_RDONLY : O_RDWR | O_CREAT, 0666);
	if (store->lock_fd < 0 && (access != TO_READ || errno != ENOENT))
		store_fail(store, lock);
	if (access == TO_READ)
		set_lock(store, F_RDLCK, 1, 0);
	else
		set_lock(store, F_WRLCK, 0, 1);

	store->next_serial = 1;
	if (access != TO_CREATE || has_manifest(store))
		load_manifest(store);
	else if (faccessat(store->folder_fd, "..", R_OK, 0) == 0)
		sync_file(store, "..");
	store->first_new_serial = store->next_serial;
	if (access == TO_READ) {
		set_lock(store, F_UNLCK, store->next_serial, 0);
		return store;
	}
	/* A writer that was killed may not have made its rename last, and the old manifest needs the old files. */
	sync_file(store, ".");
	sweep(store, false);
	fail_set_hook(remove_new_files);
	return store;
}

static void sync_new_files(struct store *store)
{
	for (size_t i = 0; i < store_segment_list_count(store); i++) {
		const struct segment_list *const segments = store_segments(store, i);
		for (size_t file = 0; file < segments->files.count; file++)
			if (segments->files.at[file].serial >= store->first_new_serial)
				sync_file(store, file_name(segments, &segments->files.at[file]).text);
		if (segments->has_new_files)
			sync_file(store, segments->name);
	}
	sync_file(store, ".");
}

void store_commit(struct store *store)
{
	struct buf text = { 0 };
	manifest_write(store, &text);
	const int fd = openat(store->folder_fd, next_manifest, O_WRONLY | O_CREAT | O_TRUNC, 0666);
	if (fd < 0 || !write_all(fd, buf_span(&text)) || fsync(fd) != 0 || close(fd) != 0)
		store_fail(store, next_manifest);
	buf_free(&text);
	sync_new_files(store);
	/* On a network a rename that reports failure may have happened, so from here on nothing is taken back. */
	fail_set_hook(NULL);
	if (renameat(store->folder_fd, next_manifest, store->folder_fd, manifest) != 0)
		store_fail(store, manifest);
	store->first_new_serial = store->next_serial;
	sync_file(store, ".");
	sweep(store, false);
}
