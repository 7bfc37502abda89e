#include "ledger.h"

#include "base/keymap.h"
#include "files.h"
#include "input/scan.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { LINES_MARKED_EACH = 16, STEP_DIVISOR = 8, TRAILS_KEPT = 1000 };

#define NO_FILE SIZE_MAX

/* A line of the ledger: the checksum of the first row's head, the bytes, their digest, and the trail. */
struct entry {
	struct span line;     /* without its end */
	size_t file;          /* the index of the one that it is in, or NO_FILE */
	size_t next_plus_one; /* the entry before it with the same head */
	bool is_replaced;
};

/* The way through an input from some line on. The owner frees the trail. */
struct walk {
	struct input_file *input_file;
	off_t start, last_mark;
	size_t marks;
	struct checksum halves[2]; /* of the digest */
	struct buf trail;
};

struct ledger {
	struct store *store;
	LIST(struct entry) entries;
	struct keymap newest_by_head; /* its index plus one */
	struct arena lines;

	/* Of the latest input. */
	uint64_t head;
	struct entry *grown; /* the one that it starts with, or NULL */
	struct walk walk;    /* to the end of that */
};

static struct span trail_of(const struct entry *entry)
{
	const char *start = span_end(entry->line);
	while (start > entry->line.ptr && start[-1] != '\t')
		start--;
	return span_between(start, span_end(entry->line));
}

static size_t *newest_with(struct ledger *ledger, uint64_t head, bool adds)
{
	char padded[sizeof head + PADDING] = "";
	const struct span key = { memcpy(padded, &head, sizeof head), sizeof head };
	const size_t id = adds ? keymap_add(&ledger->newest_by_head, key) : keymap_find(&ledger->newest_by_head, key);
	return id == NO_KEY ? NULL : keymap_value(&ledger->newest_by_head, id);
}

/* An LF follows each line, so that reading a number always stops. */
static void add_entries(struct ledger *ledger, struct span lines, size_t file)
{
	struct span rest = arena_copy(&ledger->lines, lines), line;
	while (span_split(&rest, '\n', &line) && rest.ptr) {
		size_t *const newest = newest_with(ledger, strtoull(line.ptr, NULL, 16), true);
		LIST_ADD(ledger->entries, (struct entry){ line, file, *newest, false });
		*newest = ledger->entries.count;
	}
}

struct ledger *ledger_open(struct store *store)
{
	struct ledger *const ledger = NEW(struct ledger, 1);
	*ledger = (struct ledger){ .store = store, .newest_by_head.value_size = sizeof(size_t) };
	struct buf lines = { 0 };
	for (size_t i = 0; i < store->ledger.files.count; i++, lines.len = 0) {
		file_read(store, &store->ledger, &store->ledger.files.at[i], &lines);
		add_entries(ledger, buf_span(&lines), i);
	}
	buf_free(&lines);
	return ledger;
}

/* The newest entry with this head, or the next after `entry`; NULL after the last. */
static struct entry *next_with(struct ledger *ledger, uint64_t head, const struct entry *entry)
{
	const size_t *const newest = entry ? &entry->next_plus_one : newest_with(ledger, head, false);
	for (size_t at = newest ? *newest : 0; at > 0; at = ledger->entries.at[at - 1].next_plus_one)
		if (!ledger->entries.at[at - 1].is_replaced)
			return &ledger->entries.at[at - 1];
	return NULL;
}

static struct walk walk_from(struct input_file *input_file, off_t start)
{
	return (struct walk){ input_file, start, .last_mark = start, .halves[1].seed = 1 };
}

static off_t walk_offset(const struct walk *walk)
{
	return walk->start + (off_t)walk->halves[0].bytes;
}

static void walk_to(struct walk *walk, off_t end)
{
	for (off_t at; (at = walk_offset(walk)) < end;) {
		const struct span bytes = input_file_bytes(walk->input_file, at, 1);
		for (size_t i = 0; i < COUNT_OF(walk->halves); i++)
			checksum_add(&walk->halves[i], (struct span){ bytes.ptr, MIN(bytes.len, (size_t)(end - at)) });
	}
}

struct digest {
	char text[32 + 1];
};

static struct digest walk_digest(const struct walk *walk)
{
	struct digest digest;
	(void)snprintf(digest.text, sizeof digest.text, "%016" PRIx64 "%016" PRIx64, checksum_value(&walk->halves[0]),
	               checksum_value(&walk->halves[1]));
	return digest;
}

/* False if the next mark is past the limit. */
static bool walk_to_mark(struct walk *walk, off_t limit)
{
	const off_t step = walk->marks < LINES_MARKED_EACH ? 0 : (walk->last_mark - walk->start) / STEP_DIVISOR;
	const off_t mark = input_file_next_line(walk->input_file, walk->last_mark + step);
	if (mark > limit)
		return false;
	walk_to(walk, mark);
	walk->last_mark = mark;
	walk->marks++;
	buf_printf(&walk->trail, "%08" PRIx32, (uint32_t)checksum_value(&walk->halves[0]));
	return true;
}

enum likeness { DIFFERS, ENDS_SOONER, HOLDS_IT };

/* Where the input holds all of the entry, the walk ends just past that. */
static enum likeness compare(struct walk *walk, const struct entry *entry)
{
	char *at;
	(void)strtoull(entry->line.ptr, &at, 16);
	const off_t end = walk->start + (off_t)strtoull(at, &at, 10);
	const struct span digest_on = span_between(at + 1, span_end(entry->line)), trail = trail_of(entry);
	while (walk_to_mark(walk, MIN(end, walk->input_file->size)))
		if (trail.len > 0 && !span_starts(trail, buf_span(&walk->trail)))
			return DIFFERS;
	if (end > walk->input_file->size)
		return ENDS_SOONER;
	walk_to(walk, end);
	return span_starts(digest_on, span_of(walk_digest(walk).text)) ? HOLDS_IT : DIFFERS;
}

/* A log may repeat its own beginning, so the entry that it has grown from does not count. */
static void refuse_earlier_inputs(struct ledger *ledger)
{
	struct input_file *const input_file = ledger->walk.input_file;
	const struct entry *const own = ledger->grown;
	const off_t from = input_file_next_line(input_file, own ? walk_offset(&ledger->walk) - 1 : ledger->walk.start);
	for (off_t at = from; ledger->entries.count > (own != NULL) && at < input_file->size;
	     at = input_file_next_line(input_file, at)) {
		const uint64_t head = checksum_of(input_file_line_head(input_file, &at));
		for (const struct entry *entry = NULL; (entry = next_with(ledger, head, entry));) {
			struct walk walk = walk_from(input_file, at);
			if (entry != own && compare(&walk, entry) == HOLDS_IT)
				fail(EXIT_DATA,
				     "%s: from \"%s\" on it holds an input that was put before (put each file by "
				     "itself)",
				     input_file->name.text, show(input_file_line_head(input_file, &at)).text);
			buf_free(&walk.trail);
		}
	}
}

static off_t find_first_row(struct input_file *input_file, struct span row)
{
	for (off_t at = 0; at < input_file->size; at = input_file_next_line(input_file, at))
		if (span_equal(input_file_line_head(input_file, &at), line_head(without_bom_or_nul(row))))
			return at;
	return 0; /* line ends of several kinds hide it, and so the input counts from its start */
}

/* Goes through the entries with a head, for one that the input starts with and those that outlast it. */
static struct prefix_match compare_all(struct ledger *ledger, uint64_t head)
{
	struct prefix_match prefix_match = { 0 };
	for (struct entry *entry = NULL; (entry = next_with(ledger, head, entry));) {
		struct walk walk = walk_from(ledger->walk.input_file, ledger->walk.start);
		const enum likeness likeness = compare(&walk, entry);
		/* No entry is the beginning of another, so what starts with one has no other kin. */
		if (likeness == HOLDS_IT) {
			ledger->grown = entry;
			ledger->walk = walk;
			return (struct prefix_match){ .known = walk_offset(&walk) };
		}
		if (likeness == ENDS_SOONER) {
			prefix_match.may_be_copy = true;
			prefix_match.alike =
			        MAX(prefix_match.alike, trail_of(entry).len > 0 ? walk.last_mark : walk.start);
		}
		buf_free(&walk.trail);
	}
	return prefix_match;
}

struct prefix_match ledger_find(struct ledger *ledger, struct input_file *input_file, struct span first_row)
{
	off_t start = find_first_row(input_file, first_row);
	const struct span head = input_file_line_head(input_file, &start);
	ledger->head = checksum_of(head);
	ledger->grown = NULL;
	buf_free(&ledger->walk.trail);
	ledger->walk = walk_from(input_file, start);
	const struct prefix_match prefix_match = compare_all(ledger, ledger->head);
	/* An earlier input may have ended within its first row. */
	for (size_t len = 1; len < head.len && !ledger->grown; len++) {
		const struct span part = { input_file_bytes(input_file, start, len).ptr, len };
		const struct prefix_match of_part = compare_all(ledger, checksum_of(part));
		if (ledger->grown)
			return of_part;
	}
	return prefix_match;
}

void ledger_enter(struct ledger *ledger)
{
	struct walk *const walk = &ledger->walk;
	refuse_earlier_inputs(ledger);
	if (ledger->grown)
		ledger->grown->is_replaced = true;
	while (walk_to_mark(walk, walk->input_file->size))
		continue;
	walk_to(walk, walk->input_file->size);
	struct buf line = { 0 };
	buf_printf(&line, "%016" PRIx64 "\t%" PRIu64 "\t%s\t%s\n", ledger->head, walk->halves[0].bytes,
	           walk_digest(walk).text, buf_string(&walk->trail));
	add_entries(ledger, buf_span(&line), NO_FILE);
	buf_free(&line);
}

void ledger_confirm(const struct ledger *ledger)
{
	struct input_file *const input_file = ledger->walk.input_file;
	off_t start = ledger->walk.start;
	input_file->window.len = 0;
	if (checksum_of(input_file_line_head(input_file, &start)) != ledger->head || start != ledger->walk.start)
		input_file_fail_truncated(input_file);
}

/* Writes the entries of one file anew, if they have changed or are too old for their trails. */
static void save_entries(struct ledger *ledger, size_t first, size_t end)
{
	struct segment_list *const segments = &ledger->store->ledger;
	const struct entry *const entries = ledger->entries.at;
	const size_t file = entries[first].file;
	const bool is_old = ledger->entries.count - end >= TRAILS_KEPT;
	bool is_stale = file == NO_FILE;
	for (size_t i = first; i < end; i++)
		is_stale |= entries[i].is_replaced || (is_old && trail_of(&entries[i]).len > 0);
	if (!is_stale)
		return;
	struct segment_writer writer =
	        segment_writer_start(ledger->store, segments, window_around(instant_now(), SECOND));
	for (const struct entry *entry = entries + first; entry < entries + end; entry++) {
		if (entry->is_replaced)
			continue;
		segment_writer_add(&writer, is_old ? span_between(entry->line.ptr, trail_of(entry).ptr) : entry->line);
		segment_writer_add(&writer, SPAN("\n"));
	}
	segment_writer_finish(&writer, MIN(file, segments->files.count), file != NO_FILE);
}

/* The entries of one file are neighbours, and the new ones come last. So a log that grows rewrites only its own. */
bool ledger_close(struct ledger *ledger)
{
	struct segment_list *const segments = &ledger->store->ledger;
	const struct entry *const entries = ledger->entries.at;
	const bool has_changed = ledger->entries.count > 0 && entries[ledger->entries.count - 1].file == NO_FILE;
	for (size_t end = ledger->entries.count, first; has_changed && end > 0; end = first) {
		for (first = end - 1; first > 0 && entries[first - 1].file == entries[end - 1].file;)
			first--;
		save_entries(ledger, first, end);
	}
	if (has_changed)
		segments_join(ledger->store, segments, 0, segments->files.count, false);
	buf_free(&ledger->walk.trail);
	free(ledger->entries.at);
	keymap_free(&ledger->newest_by_head);
	arena_free(&ledger->lines);
	free(ledger);
	return has_changed;
}
