#include "input/seen.h"

#include "base/checksum.h"
#include "base/lines.h"

#include <inttypes.h>

enum { CHUNK_BYTES = 4096 };

/* The start of a file, with the checksum of each length of it that was asked for. */
struct file_start {
	struct input_file *file;
	char bytes[CHUNK_BYTES];
	uint64_t checksums[CHUNK_BYTES + 1]; /* or 0 */
};

static size_t chunk_within(off_t size)
{
	return (size_t)MIN(size, CHUNK_BYTES);
}

static void read_head(struct file_start *head, struct input_file *file)
{
	*head = (struct file_start){ .file = file };
	const struct span bytes = input_file_read(file, 0, chunk_within(file->size));
	memcpy(head->bytes, bytes.ptr, bytes.len);
}

static uint64_t head_checksum(struct file_start *head, off_t size)
{
	const size_t len = chunk_within(size);
	if (head->checksums[len] == 0)
		head->checksums[len] = checksum_of((struct span){ head->bytes, len });
	return head->checksums[len];
}

static uint64_t tail_checksum(struct input_file *file, off_t size, off_t end)
{
	const size_t len = chunk_within(size);
	return checksum_of(input_file_read(file, end - (off_t)len, len));
}

static struct fingerprint fingerprint_of(struct file_start *head, off_t size)
{
	return (struct fingerprint){ size, head_checksum(head, size), tail_checksum(head->file, size, size) };
}

bool seen_ends_at(const struct seen_record *record, struct input_file *file, off_t end)
{
	return end >= record->text.size && end <= file->size &&
	       tail_checksum(file, record->text.size, end) == record->text.tail;
}

static bool has_fingerprint(struct file_start *head, struct fingerprint wanted)
{
	if (wanted.size > head->file->size || head_checksum(head, wanted.size) != wanted.head)
		return false;
	return fingerprint_of(head, wanted.size).tail == wanted.tail;
}

/* Takes the digest and the lines of a record on to a later end, by reading only what lies between. */
static struct seen_record extend(struct seen_record record, struct file_start *head, off_t end)
{
	off_t counted = record.text.size;
	if (end == counted)
		return record;
	for (off_t at = counted - counted % CHUNK_BYTES; at + CHUNK_BYTES <= end; at += CHUNK_BYTES) {
		const size_t before = at > 0; /* counting lines looks at the byte before, which is best read now */
		const struct span bytes = input_file_from(head->file, at - (off_t)before, before + CHUNK_BYTES);
		struct checksum sum = { .seed = record.digest };
		checksum_add(&sum, (struct span){ bytes.ptr + before, CHUNK_BYTES });
		record.digest = checksum_value(&sum);
		record.lines += input_file_count_lines(head->file, counted, at + CHUNK_BYTES);
		counted = at + CHUNK_BYTES;
	}
	record.lines += input_file_count_lines(head->file, counted, end);
	record.text = fingerprint_of(head, end);
	return record;
}

static bool is_own_file(const struct seen_record *record, const struct input_file *file)
{
	return file->inode != 0 && record->inode == file->inode;
}

static size_t find_compressed(const seen_list *records, struct file_start *head)
{
	for (size_t i = 0; i < records->count; i++) {
		const struct seen_record *const record = &records->at[i];
		if (is_own_file(record, head->file) && record->compressed.size == head->file->size &&
		    has_fingerprint(head, record->compressed))
			return i;
	}
	return NO_RECORD;
}

/* The longest record that the file starts with. Its own comes first, since that needs no digest. */
static size_t find_earlier(const seen_list *records, struct file_start *head)
{
	struct seen_record longest = { 0 };
	size_t found = NO_RECORD;
	for (int pass = 0; pass < 2; pass++) {
		for (size_t i = records->count; i-- > 0;) {
			const struct seen_record *const record = &records->at[i];
			const bool is_trusted = is_own_file(record, head->file) && !head->file->is_copy &&
			                        !head->file->is_rewritten_in_place;
			if (is_trusted != (pass == 0) || record->text.size <= longest.text.size ||
			    !has_fingerprint(head, record->text))
				continue;
			if (is_trusted || extend(longest, head, record->text.size).digest == record->digest) {
				longest = *record;
				found = i;
			}
		}
	}
	return found;
}

static bool starts_like_longer_text(const seen_list *records, struct file_start *head)
{
	const off_t size = head->file->size;
	for (size_t i = 0; size >= CHUNK_BYTES && i < records->count; i++)
		if (records->at[i].text.size > size && records->at[i].text.head == head_checksum(head, size))
			return true;
	return false;
}

/* A NUL within the first line means data that is no text, which a run refuses, and which waiting would not mend. */
static off_t end_of_whole_lines(const struct file_start *head)
{
	const off_t end = input_file_line_start(head->file, head->file->size);
	const struct span start = without_bom_or_nul((struct span){ head->bytes, chunk_within(head->file->size) });
	return end == 0 && memchr(start.ptr, '\0', start.len) ? head->file->size : end;
}

void seen_skip_to(struct seen_match *match, struct input_file *file, off_t known)
{
	match->lines_before += input_file_count_lines(file, match->resume_at, known);
	match->known = match->resume_at = known;
	if (match->known == 0 || match->known == match->end)
		return;
	match->resume_at = MIN(input_file_next_line(file, match->known - 1), match->end);
	match->lines_before += input_file_count_lines(file, match->known, match->resume_at);
}

static struct seen_match match_text(const seen_list *records, struct file_start *head, instant fresh_after)
{
	struct input_file *const file = head->file;
	struct seen_match match = { .end = file->size, .earlier = find_earlier(records, head) };
	if (match.earlier != NO_RECORD)
		match.record = records->at[match.earlier];
	match.known = match.resume_at = match.record.text.size;
	match.lines_before = match.record.lines;
	if (match.known < file->size && !file->is_copy && file->modified > fresh_after) {
		const off_t whole = end_of_whole_lines(head);
		match.end = MAX(whole, match.known);
	}
	match.holds_back_line = match.end < file->size;
	match.may_be_copy = match.known < match.end && starts_like_longer_text(records, head);
	seen_skip_to(&match, file, match.known);
	match.record = extend(match.record, head, match.end);
	return match;
}

struct seen_match seen_find(const seen_list *records, struct input_file *file, instant fresh_after)
{
	if (file->size == 0)
		return (struct seen_match){ .earlier = NO_RECORD };
	struct file_start head;
	read_head(&head, file);
	const size_t same = find_compressed(records, &head);
	if (same != NO_RECORD) {
		const struct seen_record record = records->at[same];
		const off_t end = record.text.size;
		return (struct seen_match){ end, end, end, record.lines, .earlier = same, .record = record };
	}
	struct fingerprint as_it_lies = fingerprint_of(&head, file->size);
	if (input_file_decompress(file))
		read_head(&head, file);
	else
		as_it_lies = (struct fingerprint){ 0 };
	struct seen_match match = match_text(records, &head, fresh_after);
	match.record.inode = file->inode;
	match.record.compressed = as_it_lies;
	return match;
}

bool seen_enter(seen_list *records, const struct seen_match *match, instant now)
{
	struct seen_record record = match->record;
	if (match->end == 0)
		return false;
	if (match->earlier != NO_RECORD) {
		struct seen_record *const earlier = &records->at[match->earlier];
		const bool is_same_file =
		        record.inode == earlier->inode && record.compressed.tail == earlier->compressed.tail;
		if (match->known == match->end && (is_same_file || record.inode == 0)) {
			earlier->last_seen = now;
			earlier->is_in_use = true;
			earlier->is_replaced = false;
			return false;
		}
		/* A copy that stays as it is must keep its record while the original grows. */
		earlier->is_replaced |= is_same_file || (match->known < match->end && !earlier->is_in_use);
	}
	record.last_seen = now;
	record.is_in_use = true;
	record.is_replaced = false;
	LIST_ADD(*records, record);
	return true;
}

void seen_confirm(const struct seen_match *match, struct input_file *file)
{
	if (file->is_copy || match->known == match->end)
		return;
	struct file_start head;
	read_head(&head, file);
	if (!has_fingerprint(&head, match->record.text))
		input_file_fail_truncated(file);
}

static void write_fingerprint(struct fingerprint fingerprint, struct buf *text)
{
	buf_printf(text, "%" PRIu64 "\t%" PRIx64 "\t%" PRIx64, (uint64_t)fingerprint.size, fingerprint.head,
	           fingerprint.tail);
}

void seen_record_write(const struct seen_record *record, struct buf *text)
{
	write_fingerprint(record->text, text);
	buf_printf(text, "\t%" PRIx64 "\t%" PRIu64 "\t%" PRIu64 "\t", record->digest, record->lines, record->inode);
	write_fingerprint(record->compressed, text);
	buf_printf(text, "\t%" PRId64, (int64_t)(record->last_seen / SECOND));
}

static struct fingerprint parse_fingerprint(struct span *cells, bool *is_sound)
{
	const uint64_t size = span_split_number(cells, 10, is_sound);
	const uint64_t head = span_split_number(cells, 16, is_sound);
	*is_sound &= size <= INT64_MAX;
	return (struct fingerprint){ (off_t)size, head, span_split_number(cells, 16, is_sound) };
}

bool seen_record_parse(struct seen_record *record, struct span *cells)
{
	bool is_sound = true;
	*record = (struct seen_record){ .text = parse_fingerprint(cells, &is_sound) };
	record->digest = span_split_number(cells, 16, &is_sound);
	record->lines = span_split_number(cells, 10, &is_sound);
	record->inode = span_split_number(cells, 10, &is_sound);
	record->compressed = parse_fingerprint(cells, &is_sound);
	record->last_seen = (int64_t)span_split_number(cells, 10, &is_sound) * SECOND;
	return is_sound;
}
