/* Opening a store, its locks, and the commit.
 *
 * A writer locks byte 0 of the file `lock`. A reader shares the bytes numbered like the files that it may need,
 * and a writer leaves those files for a later one to remove. So a reader never waits, and holds one file open. */
#include "store.h"

#include "base/io.h"
#include "base/platform.h"
#include "files.h"
#include "manifest.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static struct store the_store = {
	.last_roll = NO_TIME,
	.unrecorded_before = NO_TIME,
	.unchecked_before = NO_TIME,
	.aside = { .name = "aside", .contents = HOLDS_ROWS },
	.ledger.name = "ledger",
	.bases.name = "bases",
	.copy.name = "copy",
};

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

bool has_control_character(const char *text)
{
	for (; *text; text++)
		if ((unsigned char)*text < ' ' || *text == 0x7f)
			return true;
	return false;
}

size_t store_folder_count(const struct store *store)
{
	return store->tiers.count + 4;
}

struct folder *store_folder(struct store *store, size_t index)
{
	struct folder *const others[] = { &store->aside, &store->ledger, &store->bases, &store->copy };
	return index < store->tiers.count ? &store->tiers.at[index].folder : others[index - store->tiers.count];
}

static bool has_role(const struct store *store, enum role role)
{
	for (size_t i = 0; i < store->binned.count; i++)
		if (store->binned.at[i].role == role)
			return true;
	return false;
}

bool store_has_counters(const struct store *store)
{
	return has_role(store, ROLE_COUNTER) || has_role(store, ROLE_HOLD);
}

bool store_has_holds(const struct store *store)
{
	return has_role(store, ROLE_HOLD);
}

/* A count of 0 stands for all bytes from the first on. */
static struct flock lock_on(short type, uint64_t first, off_t count)
{
	return (struct flock){ .l_type = type, .l_whence = SEEK_SET, .l_start = (off_t)first, .l_len = count };
}

static void lock_store(const struct store *store, struct flock lock)
{
	if (store->lock_fd >= 0 && !await_lock(store->lock_fd, lock))
		store_fail(store, LOCK);
}

bool store_is_being_read(const struct store *store, uint64_t serial)
{
	struct flock lock = lock_on(F_WRLCK, serial, 1);
	return fcntl(store->lock_fd, F_GETLK, &lock) != 0 || lock.l_type != F_UNLCK;
}

void store_sync(const struct store *store, const char *name)
{
	const int fd = openat(store->fd, name, O_RDONLY);
	/* Some file systems cannot sync a folder, and say so with EINVAL. */
	if (fd < 0 || (platform_sync(fd) != 0 && errno != EINVAL))
		store_fail(store, name);
	(void)close(fd);
}

static bool has_file(const struct store *store, const char *name)
{
	return faccessat(store->fd, name, F_OK, 0) == 0 || errno != ENOENT;
}

/* Replaces the text; a file that is not there has none. */
static void read_whole(const struct store *store, const char *name, struct buf *text)
{
	text->len = 0;
	const int fd = openat(store->fd, name, O_RDONLY);
	if (fd < 0 && errno == ENOENT)
		return;
	struct stat status;
	if (fd < 0 || fstat(fd, &status) != 0)
		store_fail(store, name);
	const ssize_t got = read_at(fd, buf_reserve(text, (size_t)status.st_size), (size_t)status.st_size, 0);
	if (got < 0)
		store_fail(store, name);
	(void)close(fd);
	text->len = (size_t)got;
}

/* Files that a lost manifest once listed must not be taken for garbage, nor anyone else's mixed with a store's. */
static void require_empty(const struct store *store)
{
	const char *const name = foreign_name(store);
	if (name && !has_file(store, MANIFEST))
		fail(EXIT_USAGE, "%s is no store, and not empty: it holds %s (init needs a new or empty folder)",
		     show_name(store->path).text, show_name(name).text);
}

static void require_manifest(const struct store *store, enum access access)
{
	if (has_file(store, MANIFEST))
		return;
	if (!has_file(store, store->copy.name))
		fail(EXIT_DATA, "%s is no store: it has no manifest (tstier init makes a store)",
		     show_name(store->path).text);
	if (access != TO_REPAIR)
		fail(EXIT_DATA, "%s/manifest is missing " REPAIR_HINT, show_name(store->path).text);
}

struct store *store_find(const char *path, enum access access, const struct run_settings *settings)
{
	struct store *const store = &the_store;
	store->path = path;
	store->threads = settings->threads;
	store->memory = settings->memory;
	const bool may_exist = access != TO_CREATE || mkdir(path, 0700) == 0 || errno == EEXIST;
	store->fd = may_exist ? open(path, O_RDONLY | O_DIRECTORY) : -1;
	if (store->fd < 0) {
		const char *const hint = access != TO_CREATE && errno == ENOENT ? " (tstier init makes a store)" : "";
		const char *const cause = strerror(errno);
		fail(EXIT_DATA, "%s: %s%s", show_name(path).text, cause, hint);
	}
	if (access == TO_CREATE)
		require_empty(store);
	else
		require_manifest(store, access);
	return store;
}

/* The first serial number of a writer that did not finish, or UINT64_MAX. */
static uint64_t read_intent(const struct store *store)
{
	struct buf text = { 0 };
	read_whole(store, NEXT_MANIFEST, &text);
	const uint64_t first_serial = manifest_intent(buf_span(&text));
	buf_free(&text);
	return first_serial;
}

/* Returns whether a copy of a later state, or of a damaged manifest, took the place of the text. */
static bool prefer_copy(const struct store *store, struct buf *text)
{
	const uint64_t next_serial = manifest_next_serial(store, buf_span(text));
	const entry_list copies = entries_between(store, &store->copy, next_serial, read_intent(store));
	struct buf copy = { 0 };
	bool is_found = false;
	for (size_t i = copies.count; i > 0 && !is_found; i--) {
		read_whole(store, copies.at[i - 1].name.text, &copy);
		is_found = manifest_next_serial(store, buf_span(&copy)) > 0;
	}
	if (is_found) {
		text->len = 0;
		buf_add(text, buf_span(&copy));
	} else if (next_serial == 0) {
		fail(EXIT_DATA, "%s/manifest is damaged, and has no sound copy (restore it from a backup, then repair)",
		     show_name(store->path).text);
	}
	buf_free(&copy);
	free(copies.at);
	return is_found;
}

/* Returns false if a copy was taken instead. */
static bool load_manifest(struct store *store, enum access access)
{
	struct buf text = { 0 };
	read_whole(store, MANIFEST, &text);
	const bool is_current = access != TO_REPAIR || !prefer_copy(store, &text);
	manifest_read(store, buf_span(&text));
	buf_free(&text);
	store->first_new_serial = store->next_serial;
	return is_current;
}

/* Notes a stray file, if any folder from this one on has one below a serial number. */
static bool note_stray(struct store *store, size_t first_folder, uint64_t end)
{
	bool is_found = false;
	for (size_t i = first_folder; i < store_folder_count(store) && !is_found; i++) {
		const entry_list strays = entries_between(store, store_folder(store, i), store->next_serial, end);
		is_found = strays.count > 0;
		if (is_found)
			note("%s/%s is newer than the manifest, which may be from a backup (tstier repair takes such "
			     "files in)",
			     show_name(store->path).text, strays.at[0].name.text);
		free(strays.at);
	}
	return is_found;
}

/* The new files of a writer at work look like strays, so those are sought only while there is none. Other
 * readers than check look only at the copies of the manifest, which are the last folder. */
static bool load_to_read(struct store *store, enum access access)
{
	struct flock no_writer = lock_on(F_RDLCK, 0, 1);
	const bool seeks_strays = store->lock_fd < 0 || fcntl(store->lock_fd, F_SETLK, &no_writer) == 0;
	lock_store(store, lock_on(F_RDLCK, 1, 0));
	load_manifest(store, access);
	lock_store(store, lock_on(F_UNLCK, store->next_serial, 0));
	const size_t first_folder = access == TO_CHECK ? 0 : store_folder_count(store) - 1;
	const bool has_stray = seeks_strays && note_stray(store, first_folder, read_intent(store));
	lock_store(store, lock_on(F_UNLCK, 0, 1));
	return !has_stray;
}

static void remove_own_files(void)
{
	if (the_store.has_intent)
		sweep_unfinished(&the_store, the_store.first_new_serial);
}

static bool load_to_write(struct store *store, enum access access)
{
	lock_store(store, lock_on(F_WRLCK, 0, 1));
	bool is_current = true;
	store->next_serial = store->first_new_serial = 1;
	if (access != TO_CREATE || has_file(store, MANIFEST))
		is_current = load_manifest(store, access);
	else if (faccessat(store->fd, "..", R_OK, 0) == 0)
		store_sync(store, "..");
	/* A writer that was killed may not have made its rename last, and the old manifest needs the old files. */
	store_sync(store, ".");
	const uint64_t intent = read_intent(store);
	if (!sweep_unfinished(store, MAX(intent, store->next_serial)))
		store_fail(store, NEXT_MANIFEST);
	fail_set_hook(remove_own_files);
	if (access == TO_REPAIR)
		return is_current;
	if (note_stray(store, 0, UINT64_MAX))
		fail(EXIT_DATA, "%s: nothing was changed", show_name(store->path).text);
	sweep_obsolete(store);
	return true;
}

bool store_load(struct store *store, enum access access)
{
	const bool only_reads = access == TO_READ || access == TO_CHECK;
	store->lock_fd = openat(store->fd, LOCK, only_reads ? O_RDONLY : O_RDWR | O_CREAT, 0666);
	if (store->lock_fd < 0 && (!only_reads || errno != ENOENT))
		store_fail(store, LOCK);
	return only_reads ? load_to_read(store, access) : load_to_write(store, access);
}

struct store *store_open(const char *path, enum access access, const struct run_settings *settings)
{
	struct store *const store = store_find(path, access, settings);
	store_load(store, access);
	return store;
}

static void append_to_next_manifest(const struct store *store, struct span text)
{
	const int fd = openat(store->fd, NEXT_MANIFEST, O_WRONLY | O_CREAT | O_APPEND, 0666);
	if (fd < 0 || !write_all(fd, text) || platform_sync(fd) != 0 || close(fd) != 0)
		store_fail(store, NEXT_MANIFEST);
}

/* The intent is the start of the next manifest, so the rename that lists the new files also ends it. Were it left
 * behind, it would doom them once an older manifest was restored. */
static void record_intent(struct store *store)
{
	if (store->has_intent)
		return;
	store->has_intent = true;
	struct buf text = { 0 };
	manifest_write_intent(store, &text);
	append_to_next_manifest(store, buf_span(&text));
	buf_free(&text);
	store_sync(store, ".");
}

uint64_t store_new_serial(struct store *store)
{
	record_intent(store);
	return store->next_serial++;
}

static void write_copy(struct store *store)
{
	store->copy.files.count = 0;
	struct file_writer writer = file_writer_start(store, &store->copy, window_around(instant_now(), SECOND), "");
	struct buf text = { 0 };
	manifest_write(store, &text);
	file_writer_add(&writer, buf_span(&text));
	file_writer_finish(&writer, 0, 0);
	buf_free(&text);
}

static void sync_new_files(struct store *store)
{
	for (size_t i = 0; i < store_folder_count(store); i++) {
		const struct folder *const folder = store_folder(store, i);
		bool has_new_files = false;
		for (size_t file = 0; file < folder->files.count; file++) {
			if (folder->files.at[file].serial < store->first_new_serial)
				continue;
			store_sync(store, file_name(folder, &folder->files.at[file]).text);
			has_new_files = true;
		}
		if (has_new_files)
			store_sync(store, folder->name);
	}
	store_sync(store, ".");
}

void store_commit(struct store *store)
{
	/* Until the first manifest is in place the folder must stay empty, so that a killed init can be run again. */
	if (has_file(store, MANIFEST) || store->next_serial > 1)
		write_copy(store);
	record_intent(store);
	struct buf text = { 0 };
	manifest_write_intent(store, &text);
	const size_t written = text.len;
	text.len = 0;
	manifest_write(store, &text);
	append_to_next_manifest(store, span_after(buf_span(&text), written));
	buf_free(&text);
	sync_new_files(store);
	/* On a network a rename that reports failure may have happened, so from here on nothing is taken back. */
	store->has_intent = false;
	if (renameat(store->fd, NEXT_MANIFEST, store->fd, MANIFEST) != 0)
		store_fail(store, MANIFEST);
	store->first_new_serial = store->next_serial;
	store_sync(store, ".");
	sweep_obsolete(store);
}
