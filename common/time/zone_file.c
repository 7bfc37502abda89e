#include "time/zone_file.h"

#include "base/io.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

/* A header ends in six counts. It comes twice: for 32-bit times, and then for 64-bit ones. */
enum { COUNTS_AT = 20, HEADER_BYTES = 44, TYPE_BYTES = 6, SMALL_FILE = 512 };
enum count { UT_FLAGS, STANDARD_FLAGS, LEAP_SECONDS, CHANGES, TYPES, NAME_BYTES };

static uint64_t big_endian(const char *bytes, size_t len)
{
	uint64_t value = 0;
	for (size_t i = 0; i < len; i++)
		value = value << 8 | (uint8_t)bytes[i];
	return value;
}

static size_t count_of(const char *header, enum count count)
{
	return big_endian(header + COUNTS_AT + 4 * count, 4);
}

static void find_earliest(struct span file, struct period *earliest)
{
	const char *header = file.ptr;
	const size_t second_at = HEADER_BYTES + count_of(header, CHANGES) * 5 + count_of(header, TYPES) * TYPE_BYTES +
	                         count_of(header, NAME_BYTES) + count_of(header, LEAP_SECONDS) * 8 +
	                         count_of(header, STANDARD_FLAGS) + count_of(header, UT_FLAGS);
	const size_t change_at = second_at + HEADER_BYTES, types_at = change_at + 8 + 1;
	if (types_at + TYPE_BYTES > file.len || count_of(header += second_at, CHANGES) != 1)
		return;
	const size_t name_at = types_at + count_of(header, TYPES) * TYPE_BYTES + (uint8_t)file.ptr[types_at + 5];
	const int offset = (int32_t)big_endian(file.ptr + types_at, 4);
	if (name_at >= file.len || offset <= -OFFSET_LIMIT || offset >= OFFSET_LIMIT)
		return;
	*earliest = (struct period){ -FOREVER, (int64_t)big_endian(file.ptr + change_at, 8), offset, "" };
	const size_t most = MIN(file.len - name_at, sizeof earliest->abbreviation - 1);
	memcpy(earliest->abbreviation, file.ptr + name_at, strnlen(file.ptr + name_at, most));
}

bool zone_file_inspect(const char *path, struct period *earliest)
{
	struct stat status;
	if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
		return false;
	const int fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return false;
	char bytes[SMALL_FILE];
	const ssize_t len = read_at(fd, bytes, sizeof bytes, 0);
	close(fd);
	if (len < HEADER_BYTES || memcmp(bytes, "TZif", 4) != 0)
		return false;
	find_earliest((struct span){ bytes, (size_t)len }, earliest);
	return true;
}
