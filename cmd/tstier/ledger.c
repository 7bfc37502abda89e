#include "ledger.h"

#include "base/keymap.h"
#include "files.h"
#include "table/scan.h"

#include <inttypes.h>
#include <stdlib.h>

enum { LINES_MARKED_EACH = 16, STEP_DIVISOR = 8 };

#define NO_FILE SIZE_MAX

/* A line of the ledger: the checksum of the first row's head, the bytes, their checksum, and the trail. */
struct entry {
	struct span line;
	size_t file;          /* the index of the one that it is in, or NO_FILE */
	size_t next_plus_one; /* the entry before it with the same head */
	bool is_replaced;
};

struct ledger {
	struct store *store;
	LIST(struct entry) entries;
	struct keymap newest_by_head; /* its index plus one */
	struct arena lines;
	off_t start;   /* of the rows of the latest input */
	uint64_t head; /* and its first row */
};

static size_t *newest_with(struct ledger *ledger, uint64_t head, bool adds)
{
	char padded[sizeof head + PADDING] = "";
	const struct span key = { memcpy(padded, &head, sizeof head), sizeof head };
	const size_t id = adds ? keymap_add(&ledger->newest_by_head, key) : keymap_find(&ledger->newest_by_head, key);
	return id == NO_KEY ? NULL : keymap_value(&ledger->newest_by_head, id);
}

/* Lines keep their LF, so that reading a number always stops. */
static void add_entries(struct ledger *ledger, struct span lines, size_t file)
{
	struct span rest = arena_copy(&ledger->lines, lines), line;
	while (span_split(&rest, '\n', &line) && rest.ptr) {
		size_t *const newest = newest_with(ledger, strtoull(line.ptr, NULL, 16), true);
		LIST_ADD(ledger->entries, (struct entry){ { line.ptr, line.len + 1 }, file, *newest, false });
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

/* The way through an input from some line on. The owner frees the trail. */
struct walk {
	struct offer *offer;
	off_t start, last_mark;
	size_t marks;
	struct checksum checksum;
	struct buf trail;
};

static struct walk walk_from(struct offer *offer, off_t start)
{
	return (struct walk){ offer, start, .last_mark = start };
}

static off_t walk_offset(const struct walk *walk)
{
	return walk->start + (off_t)walk->checksum.bytes;
}

static void walk_to(struct walk *walk, off_t end)
{
	for (off_t at; (at = walk_offset(walk)) < end;) {
		const struct span bytes = offer_bytes(walk->offer, at, 1);
		checksum_add(&walk->checksum, (struct span){ bytes.ptr, MIN(bytes.len, (size_t)(end - at)) });
	}
}

/* False if the next mark is past the limit. */
static bool walk_to_mark(struct walk *walk, off_t limit)
{
	const off_t step = walk->marks < LINES_MARKED_EACH ? 0 : (walk->last_mark - walk->start) / STEP_DIVISOR;
	const off_t mark = offer_next_line(walk->offer, walk->last_mark + step);
	if (mark > limit)
		return false;
	walk_to(walk, mark);
	walk->last_mark = mark;
	walk->marks++;
	buf_printf(&walk->trail, "%08" PRIx32, (uint32_t)checksum_value(&walk->checksum));
	return true;
}

enum likeness { DIFFERS, ENDS_SOONER, HOLDS_IT };

/* Where the input holds all of the entry, the walk ends just past that. */
static enum likeness compare(struct walk *walk, const struct entry *entry)
{
	char *at;
	(void)strtoull(entry->line.ptr, &at, 16);
	const off_t end = walk->start + (off_t)strtoull(at, &at, 10);
	const uint64_t checksum = strtoull(at, &at, 16);
	const struct span trail = span_between(at + 1, span_end(entry->line));
	while (walk_to_mark(walk, MIN(end, walk->offer->size)))
		if (!span_starts(trail, buf_span(&walk->trail)))
			return DIFFERS;
	if (end > walk->offer->size)
		return ENDS_SOONER;
	walk_to(walk, end);
	return checksum_value(&walk->checksum) == checksum ? HOLDS_IT : DIFFERS;
}

/* A log may repeat its own beginning, so the entry that it has grown from does not count. */
static void refuse_earlier_inputs(struct ledger *ledger, struct offer *offer, off_t from, const struct entry *own)
{
	for (off_t at = from; ledger->entries.count > (own != NULL) && at < offer->size;
	     at = offer_next_line(offer, at)) {
		const uint64_t head = checksum_of(offer_line_head(offer, &at));
		for (const struct entry *entry = NULL; (entry = next_with(ledger, head, entry));) {
			struct walk walk = walk_from(offer, at);
			if (entry != own && compare(&walk, entry) == HOLDS_IT)
				fail(EXIT_DATA,
				     "%s: from \"%s\" on it holds an input that was put before (put each file by "
				     "itself)",
				     offer->name.text, show(offer_line_head(offer, &at)).text);
			buf_free(&walk.trail);
		}
	}
}

static off_t find_first_row(struct offer *offer, struct span row)
{
	for (off_t at = 0; at < offer->size; at = offer_next_line(offer, at))
		if (span_equal(offer_line_head(offer, &at), line_head(without_debris(row))))
			return at;
	return 0; /* line ends of several kinds hide it, and so the input counts from its start */
}

static bool ends_line(struct offer *offer, off_t offset)
{
	return is_line_end(offer_bytes(offer, offset - 1, 1).ptr[0]);
}

/* The line that an earlier input ended in has been stored, even if it has grown since. */
static off_t past_stored_line(struct offer *offer, off_t known)
{
	if (ends_line(offer, known))
		return known;
	if (!ends_line(offer, known + 1))
		note("%s: left out \"%s\", the rest of a line that was put while it was unfinished", offer->name.text,
		     show(offer_line_head(offer, &known)).text);
	const off_t next = offer_next_line(offer, known);
	return MIN(next, offer->size);
}

static void add_walked(struct ledger *ledger, struct walk *walk)
{
	while (walk_to_mark(walk, walk->offer->size))
		continue;
	walk_to(walk, walk->offer->size);
	struct buf line = { 0 };
	buf_printf(&line, "%016" PRIx64 "\t%" PRIu64 "\t%016" PRIx64 "\t%s\n", ledger->head, walk->checksum.bytes,
	           checksum_value(&walk->checksum), buf_string(&walk->trail));
	add_entries(ledger, buf_span(&line), NO_FILE);
	buf_free(&line);
}

off_t ledger_enter(struct ledger *ledger, struct offer *offer, struct span first_row)
{
	ledger->start = find_first_row(offer, first_row);
	ledger->head = checksum_of(offer_line_head(offer, &ledger->start));
	struct walk longest = walk_from(offer, ledger->start);
	struct entry *grown = NULL;
	bool is_copy = false;
	for (struct entry *entry = NULL; !is_copy && (entry = next_with(ledger, ledger->head, entry));) {
		struct walk walk = walk_from(offer, ledger->start);
		const enum likeness likeness = compare(&walk, entry);
		is_copy = likeness == ENDS_SOONER || (likeness == HOLDS_IT && walk_offset(&walk) == offer->size);
		if (likeness == ENDS_SOONER && !ends_line(offer, offer->size))
			note("%s: it ends within a line, and is taken for a cut copy of an earlier input",
			     offer->name.text);
		const bool is_longest = likeness == HOLDS_IT && walk_offset(&walk) > walk_offset(&longest);
		buf_free(is_longest ? &longest.trail : &walk.trail);
		longest = is_longest ? walk : longest;
		grown = is_longest ? entry : grown;
	}
	const off_t new_from = is_copy ? offer->size : grown ? past_stored_line(offer, walk_offset(&longest)) : 0;
	if (!is_copy) {
		refuse_earlier_inputs(ledger, offer, grown ? new_from : offer_next_line(offer, ledger->start), grown);
		if (grown)
			grown->is_replaced = true;
		add_walked(ledger, &longest);
	}
	buf_free(&longest.trail);
	return new_from;
}

void ledger_confirm(const struct ledger *ledger, struct offer *offer)
{
	off_t start = ledger->start;
	offer->window.len = 0;
	if (checksum_of(offer_line_head(offer, &start)) != ledger->head || start != ledger->start)
		fail(EXIT_DATA, "%s: the file was truncated while it was being read", offer->name.text);
}

/* The entries of one file are neighbours, and the new ones come last. So a log that grows rewrites only its own. */
bool ledger_close(struct ledger *ledger)
{
	struct shelf *const shelf = &ledger->store->ledger;
	const struct entry *const entries = ledger->entries.at;
	bool has_changed = false;
	for (size_t end = ledger->entries.count, first; end > 0; end = first) {
		const size_t file = entries[end - 1].file;
		bool is_stale = file == NO_FILE;
		for (first = end; first > 0 && entries[first - 1].file == file; first--)
			is_stale |= entries[first - 1].is_replaced;
		if (!is_stale)
			continue;
		struct draft draft = draft_start(ledger->store, shelf, window_around(instant_now(), SECOND));
		for (size_t i = first; i < end; i++)
			if (!entries[i].is_replaced)
				draft_add(&draft, entries[i].line);
		draft_finish(&draft, MIN(file, shelf->files.count), file != NO_FILE);
		has_changed = true;
	}
	if (has_changed)
		shelf_join(ledger->store, shelf, 0, shelf->files.count, false);
	free(ledger->entries.at);
	keymap_free(&ledger->newest_by_head);
	arena_free(&ledger->lines);
	free(ledger);
	return has_changed;
}
