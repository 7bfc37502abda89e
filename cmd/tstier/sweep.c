#include "sweep.h"

#include "base/platform.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static const char *extension(const struct folder *folder)
{
	return folder->contents == HOLDS_LINES ? ".txt" : ".tsv";
}

struct file_name file_name(const struct folder *folder, const struct file *file)
{
	struct file_name name;
	(void)snprintf(name.text, sizeof name.text, "%s/%.10s.%08" PRIu64 "%s", folder->name,
	               time_text(file->range.start).text, file->serial, extension(folder));
	return name;
}

/* The serial in a name that file_name could have given, else 0. */
static uint64_t serial_in(const struct folder *folder, const char *name)
{
	for (const char *shape = "0000-00-00."; *shape; shape++, name++)
		if (*shape == '0' ? !is_digit(*name) : *name != *shape)
			return 0;
	const size_t digits = strspn(name, "0123456789");
	const bool fits = digits >= 8 && digits <= 18 && strcmp(name + digits, extension(folder)) == 0;
	return fits ? strtoull(name, NULL, 10) : 0;
}

static DIR *open_listing(const struct store *store, const char *name)
{
	const int fd = openat(store->fd, name, O_RDONLY | O_DIRECTORY);
	return fd >= 0 ? fdopendir(fd) : NULL;
}

/* For serial numbers, and for what starts with one. */
static int by_serial(const void *a, const void *b)
{
	return COMPARE(*(const uint64_t *)a, *(const uint64_t *)b);
}

entry_list entries_between(const struct store *store, const struct folder *folder, uint64_t first, uint64_t end)
{
	entry_list entries = { 0 };
	DIR *const listing = open_listing(store, folder->name);
	if (!listing)
		return entries;
	for (const struct dirent *found; (found = readdir(listing));) {
		struct entry entry = { .serial = serial_in(folder, found->d_name) };
		if (entry.serial == 0 || entry.serial < first || entry.serial >= end)
			continue;
		(void)snprintf(entry.name.text, sizeof entry.name.text, "%s/%.40s", folder->name, found->d_name);
		LIST_ADD(entries, entry);
	}
	(void)closedir(listing);
	if (entries.count > 0)
		qsort(entries.at, entries.count, sizeof *entries.at, by_serial);
	return entries;
}

/* The removals must reach the disk before that of the intent, or a power cut could leave strays. */
static bool remove_for_good(const struct store *store, const struct folder *folder, const entry_list *entries)
{
	if (entries->count == 0)
		return true;
	for (size_t i = 0; i < entries->count; i++)
		if (unlinkat(store->fd, entries->at[i].name.text, 0) != 0)
			return false;
	const int fd = openat(store->fd, folder->name, O_RDONLY);
	if (fd < 0)
		return false;
	/* A full disk may fail this, and must still get its space back. */
	(void)platform_sync(fd);
	return close(fd) == 0;
}

bool sweep_unfinished(struct store *store, uint64_t first_serial)
{
	const size_t folders = first_serial == UINT64_MAX ? 0 : store_folder_count(store);
	for (size_t i = 0; i < folders; i++) {
		const entry_list entries = entries_between(store, store_folder(store, i), first_serial, UINT64_MAX);
		const bool is_gone = remove_for_good(store, store_folder(store, i), &entries);
		free(entries.at);
		if (!is_gone)
			return false;
	}
	return faccessat(store->fd, NEXT_MANIFEST, F_OK, 0) != 0 || unlinkat(store->fd, NEXT_MANIFEST, 0) == 0;
}

static void sweep_folder(const struct store *store, const struct folder *folder)
{
	const size_t count = folder->files.count;
	uint64_t *const listed = NEW(uint64_t, count + 1);
	for (size_t i = 0; i < count; i++)
		listed[i] = folder->files.at[i].serial;
	qsort(listed, count, sizeof *listed, by_serial);
	const entry_list entries = entries_between(store, folder, 1, store->next_serial);
	for (size_t i = 0; i < entries.count; i++) {
		const struct entry *const entry = &entries.at[i];
		if (!bsearch(entry, listed, count, sizeof *listed, by_serial) &&
		    !store_is_being_read(store, entry->serial))
			(void)unlinkat(store->fd, entry->name.text, 0);
	}
	free(entries.at);
	free(listed);
}

void sweep_obsolete(struct store *store)
{
	for (size_t i = 0; i < store_folder_count(store); i++)
		sweep_folder(store, store_folder(store, i));
}

static bool is_harmless(const char *name)
{
	static const char *const harmless[] = { ".", "..", "lost+found", LOCK, NEXT_MANIFEST };
	for (size_t i = 0; i < COUNT_OF(harmless); i++)
		if (strcmp(name, harmless[i]) == 0)
			return true;
	return false;
}

const char *foreign_name(const struct store *store)
{
	DIR *const listing = open_listing(store, ".");
	if (!listing)
		store_fail(store, ".");
	const struct dirent *found = readdir(listing);
	while (found && is_harmless(found->d_name))
		found = readdir(listing);
	const char *const name = found ? keep_text(span_of(found->d_name)) : NULL;
	(void)closedir(listing);
	return name;
}
