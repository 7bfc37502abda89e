#include "base/resources.h"

#include "base/buf.h"

#include "base/platform.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>

#define NO_LIMIT UINT64_MAX

/* The start of a file, with a NUL after it; empty if it cannot be read, as on a system with no cgroups. */
struct file_start {
	char text[4096];
};

static void read_start(const char *path, struct file_start *start)
{
	FILE *const file = fopen(path, "r");
	start->text[file ? fread(start->text, 1, sizeof start->text - 1, file) : 0] = '\0';
	if (file)
		(void)fclose(file);
}

/* The word at this index of a file in the folder. "max", -1 and a missing file all mean no limit. */
static uint64_t number_in(struct buf *folder, const char *name, size_t index)
{
	const size_t len = folder->len;
	struct file_start file;
	buf_printf(folder, "/%s", name);
	read_start(buf_string(folder), &file);
	folder->len = len;
	const char *word = file.text;
	if (index > 0)
		word += strcspn(word, " ") + (strchr(word, ' ') != NULL);
	return is_digit(*word) ? strtoull(word, NULL, 10) : NO_LIMIT;
}

typedef uint64_t limit_reader(struct buf *folder, bool is_version_2);

static uint64_t read_memory_limit(struct buf *folder, bool is_version_2)
{
	return number_in(folder, is_version_2 ? "memory.max" : "memory.limit_in_bytes", 0);
}

static uint64_t read_cpu_limit(struct buf *folder, bool is_version_2)
{
	const uint64_t quota = number_in(folder, is_version_2 ? "cpu.max" : "cpu.cfs_quota_us", 0);
	if (quota == NO_LIMIT)
		return NO_LIMIT;
	const uint64_t period = number_in(folder, is_version_2 ? "cpu.max" : "cpu.cfs_period_us", is_version_2);
	return period == 0 || period == NO_LIMIT ? NO_LIMIT : (quota + period - 1) / period;
}

static bool lists(struct span controllers, const char *wanted)
{
	for (struct span name; span_split(&controllers, ',', &name);)
		if (span_equal(name, span_of(wanted)))
			return true;
	return false;
}

/* The lowest limit from the process's cgroup up to the root. Each line of /proc/self/cgroup is ID:CONTROLLERS:PATH,
 * with no controllers for version 2. In a container only the upper folders of the path may exist. */
static uint64_t cgroup_limit(const char *controller, limit_reader *read_limit)
{
	struct file_start own;
	read_start("/proc/self/cgroup", &own);
	uint64_t lowest = NO_LIMIT;
	struct buf folder = { 0 };
	for (struct span rest = span_of(own.text), path; span_split(&rest, '\n', &path);) {
		struct span id, controllers;
		if (!span_split(&path, ':', &id) || !span_split(&path, ':', &controllers) || !path.ptr)
			continue;
		const bool is_version_2 = controllers.len == 0;
		if (!is_version_2 && !lists(controllers, controller))
			continue;
		for (bool is_root = false; !is_root; span_cut_last(&path, '/')) {
			is_root = path.len <= 1;
			folder.len = 0;
			buf_printf(&folder, "/sys/fs/cgroup/%s", is_version_2 ? "" : controller);
			buf_add(&folder, path);
			const uint64_t limit = read_limit(&folder, is_version_2);
			lowest = MIN(lowest, limit);
		}
	}
	buf_free(&folder);
	return lowest;
}

size_t resources_cpu_count(void)
{
	const uint64_t cpus = platform_cpu_count(), quota = cgroup_limit("cpu", read_cpu_limit);
	return MAX(MIN(cpus, quota), 1);
}

uint64_t resources_memory_bytes(void)
{
	const uint64_t physical = platform_memory_bytes(), of_cgroup = cgroup_limit("memory", read_memory_limit);
	uint64_t lowest = MIN(physical, of_cgroup);
	static const int resources[] = { RLIMIT_AS, RLIMIT_DATA };
	for (size_t i = 0; i < COUNT_OF(resources); i++) {
		struct rlimit limit;
		if (getrlimit(resources[i], &limit) == 0 && limit.rlim_cur != RLIM_INFINITY)
			lowest = MIN(lowest, (uint64_t)limit.rlim_cur);
	}
	return lowest;
}
