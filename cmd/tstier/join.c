/* Joins small files. The rows keep their order, so nothing that is computed from them changes. */
#include "files.h"

/* The most that one join writes, and that a late row has rewritten unless its own day is larger. */
enum { JOINED_BYTES_MAX = 4 << 20 };

/* A damaged file is left as it is, with its neighbours. Returns the index after the files, joined or not. */
static size_t join(struct store *store, struct folder *folder, size_t first, size_t end, struct window range)
{
	if (end - first < 2 || !files_verify(store, folder, first, end))
		return end;
	struct file_writer writer = file_writer_start(store, folder, range, folder->files.at[first].source);
	struct buf lines = { 0 };
	for (size_t i = first; i < end; i++)
		file_read(store, folder, &folder->files.at[i], &lines);
	file_writer_add(&writer, buf_span(&lines));
	buf_free(&lines);
	file_writer_finish(&writer, first, end - first);
	return first + 1;
}

/* From the newest file back, each takes in those before it that are not much larger than what it has so far. */
void folder_join(struct store *store, struct folder *folder, size_t first, size_t end, bool is_closed)
{
	while (end > first) {
		size_t start = end - 1;
		uint64_t bytes = folder->files.at[start].bytes;
		struct window range = folder->files.at[start].range;
		for (; start > first; start--) {
			const struct file *const earlier = &folder->files.at[start - 1];
			if (strcmp(earlier->source, folder->files.at[start].source) != 0 ||
			    bytes + earlier->bytes > JOINED_BYTES_MAX ||
			    (!is_closed && earlier->bytes > bytes + bytes / 4))
				break;
			bytes += earlier->bytes;
			range = window_hull(range, earlier->range);
		}
		join(store, folder, start, end, range);
		end = start;
	}
}

void folder_join_within_days(struct store *store, struct folder *folder, instant closed_before)
{
	for (size_t first = 0, end; first < folder->files.count; first = end) {
		const struct window days = folder_partition(folder, first, &end);
		folder_join(store, folder, first, end, days.end <= closed_before);
		folder_partition(folder, first, &end);
	}
}

void tier_join_days(struct store *store, struct tier *tier, instant closed_before)
{
	enum { PARTS_OF_RETENTION = 8, DAYS_MAX = 32 };
	struct folder *const folder = &tier->folder;
	const duration retention = tier->keeps_for.length + tier->keeps_for.months * 30 * DAY;
	const duration longest = MIN(retention > 0 ? retention / PARTS_OF_RETENTION : END_OF_TIME, DAYS_MAX * DAY);
	const uint64_t most_bytes =
	        MIN(tier->keeps_bytes > 0 ? tier->keeps_bytes / PARTS_OF_RETENTION : UINT64_MAX, JOINED_BYTES_MAX);
	for (size_t first = 0; first < folder->files.count;) {
		size_t end, next_end;
		struct window range = folder_partition(folder, first, &end);
		const size_t first_end = end;
		for (; end < folder->files.count; end = next_end) {
			const struct window next = folder_partition(folder, end, &next_end);
			if (next.start != range.end || next.end > closed_before || next.end - range.start > longest ||
			    folder_bytes(folder, first, next_end) > most_bytes)
				break;
			range.end = next.end;
		}
		first = end > first_end ? join(store, folder, first, end, range) : end;
	}
}
