/* The text of the manifest, which tstier.5 describes: lines of cells between tabs, named by their first. */
#include "store.h"

#include "base/checksum.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static const char *const type_names[] = { [TYPE_UNKNOWN] = "",
	                                  [TYPE_NUMBER] = "number",
	                                  [TYPE_TIME] = "time",
	                                  [TYPE_NESTED] = "nested",
	                                  [TYPE_TEXT] = "text" };
static const char *const role_names[] = { [ROLE_VALUE] = "value",
	                                  [ROLE_TIME] = "time",
	                                  [ROLE_JOINED] = "joined",
	                                  [ROLE_KEY] = "key",
	                                  [ROLE_COUNTER] = "counter" };
static const char *const option_names[] = { "time", "group", "series", "aggregates" };

static const char **option_in(struct recipe *recipe, size_t index)
{
	const char **const options[] = { &recipe->time, &recipe->keys, &recipe->series, &recipe->aggregates };
	return options[index];
}

static void write_recipe(struct buf *text, const char *word, struct recipe *recipe)
{
	for (size_t i = 0; i < COUNT_OF(option_names); i++)
		if (*option_in(recipe, i))
			buf_printf(text, "%s\t%s\t%s\n", word, option_names[i], *option_in(recipe, i));
}

static void write_fields(struct buf *text, const char *word, const field_list *fields)
{
	for (size_t i = 0; i < fields->count; i++)
		buf_printf(text, "%s\t%s\t%s\t%s\n", word, fields->at[i].name, type_names[fields->at[i].type],
		           role_names[fields->at[i].role]);
}

static void write_ranges(struct buf *text, const char *word, const struct segment_list *segments,
                         const range_set *ranges)
{
	for (size_t i = 0; i < ranges->count; i++)
		buf_printf(text, "%s\t%s\t%s\t%s\n", word, segments->name, time_text(ranges->at[i].start).text,
		           time_text(ranges->at[i].end).text);
}

static void write_files(struct buf *text, const struct segment_list *segments)
{
	for (size_t i = 0; i < segments->files.count; i++) {
		const struct file *const file = &segments->files.at[i];
		buf_printf(text, "file\t%s\t%s\t%s\t%" PRIu64 "\t%" PRIu64 "\t%" PRIu64 "\t%016" PRIx64 "\n",
		           segments->name, time_text(file->range.start).text, time_text(file->range.end).text,
		           file->serial, file->rows, file->bytes, file->checksum);
	}
}

enum { LAST_LINE_BYTES = sizeof "checksum\t0123456789abcdef\n" - 1 };

static void spell_last_line(struct span above, char line[LAST_LINE_BYTES + 1])
{
	(void)snprintf(line, LAST_LINE_BYTES + 1, "checksum\t%016" PRIx64 "\n", checksum_of(above));
}

void manifest_write(struct store *store, struct buf *text)
{
	char delay[INTERVAL_TEXT_MAX], last_line[LAST_LINE_BYTES + 1];
	buf_printf(text, "version\t%d\n", STORE_VERSION);
	for (const struct tier *tier = store->tiers.at; tier < store->tiers.at + store->tiers.count; tier++)
		buf_printf(text, "tier\t%s\t%s\t%s\n", tier->segments.name, tier->retention, tier->purpose);
	buf_printf(text, "delay\t%.*s\n", (int)interval_write(store->delay, delay), delay);
	write_recipe(text, "given", &store->given);
	write_recipe(text, "fixed", &store->fixed);
	write_fields(text, "column", &store->columns);
	write_fields(text, "binned", &store->binned);
	buf_printf(text, "next\t%" PRIu64 "\n", store->next_serial);
	for (const struct tier *tier = store->tiers.at; tier < store->tiers.at + store->tiers.count; tier++) {
		write_ranges(text, "pending", &tier->segments, &tier->pending);
		write_ranges(text, "dropped", &tier->segments, &tier->dropped);
	}
	for (size_t i = 0; i < store_segment_list_count(store); i++)
		write_files(text, store_segments(store, i));
	spell_last_line(buf_span(text), last_line);
	buf_add(text, span_of(last_line));
}

/* What is left of a line. A cell that is missing or cannot be read gives some harmless value, and clears `is_sound`. */
struct line {
	struct span rest;
	bool is_sound;
};

static struct span take_cell(struct line *line)
{
	struct span cell = EMPTY_SPAN;
	line->is_sound &= span_split(&line->rest, '\t', &cell);
	return cell;
}

static uint64_t take_number(struct line *line, int base)
{
	const struct span cell = take_cell(line);
	char *end = NULL;
	const uint64_t number = cell.len > 0 ? strtoull(cell.ptr, &end, base) : 0;
	line->is_sound &= end == span_end(cell);
	return number;
}

static size_t take_choice(struct line *line, const char *const *names, size_t count)
{
	const struct span cell = take_cell(line);
	for (size_t i = 0; i < count; i++)
		if (span_equal(cell, span_of(names[i])))
			return i;
	line->is_sound = false;
	return 0;
}

static struct window take_range(struct line *line)
{
	const struct time_form form = { .zone = zone_utc() };
	struct timestamp start = { 0 }, end = { 0 };
	const bool is_read =
	        !timestamp_parse(&form, take_cell(line), &start) && !timestamp_parse(&form, take_cell(line), &end);
	line->is_sound &= is_read && start.time < end.time;
	return (struct window){ start.time, end.time };
}

/* The index of a shelf among the first `count`. */
static size_t take_shelf(struct line *line, struct store *store, size_t count)
{
	const struct span cell = take_cell(line);
	for (size_t i = 0; i < count; i++)
		if (span_equal(cell, span_of(store_segments(store, i)->name)))
			return i;
	line->is_sound = false;
	return 0;
}

static void read_tier(struct store *store, struct line *line)
{
	struct tier tier;
	const struct span resolution = take_cell(line);
	const char *const retention = keep_text(take_cell(line));
	const bool is_read = !tier_parse(&tier, resolution, retention, keep_text(take_cell(line)));
	line->is_sound &= is_read && interval_is_set(tier.resolution) == (store->tiers.count > 0);
	LIST_ADD(store->tiers, tier);
}

static void read_option(struct line *line, struct recipe *recipe)
{
	const char **const option = option_in(recipe, take_choice(line, option_names, COUNT_OF(option_names)));
	*option = keep_text(take_cell(line));
}

static void read_field(struct line *line, field_list *fields)
{
	struct field field = { .name = keep_text(take_cell(line)) };
	field.type = (enum type)take_choice(line, type_names, COUNT_OF(type_names));
	field.role = (enum role)take_choice(line, role_names, COUNT_OF(role_names));
	LIST_ADD(*fields, field);
}

static void read_range(struct store *store, struct line *line, bool is_pending)
{
	const size_t tier = take_shelf(line, store, store->tiers.count);
	const struct window range = take_range(line);
	if (line->is_sound)
		ranges_add(is_pending ? &store->tiers.at[tier].pending : &store->tiers.at[tier].dropped, range);
}

static void read_file(struct store *store, struct line *line)
{
	struct segment_list *const segments =
	        store_segments(store, take_shelf(line, store, store_segment_list_count(store)));
	struct file file = { .range = take_range(line) };
	file.serial = take_number(line, 10);
	file.rows = take_number(line, 10);
	file.bytes = take_number(line, 10);
	file.checksum = take_number(line, 16);
	line->is_sound &= file.serial > 0 && file.serial < store->next_serial;
	LIST_ADD(segments->files, file);
}

static bool read_line(struct store *store, struct span text)
{
	enum word { FILE_, PENDING, DROPPED, TIER, DELAY, GIVEN, FIXED, COLUMN, BINNED, NEXT };
	static const char *const words[] = { "file",  "pending", "dropped", "tier",   "delay",
		                             "given", "fixed",   "column",  "binned", "next" };
	struct line line = { text, true };
	const enum word word = (enum word)take_choice(&line, words, COUNT_OF(words));
	if (word == FILE_)
		read_file(store, &line);
	else if (word == PENDING || word == DROPPED)
		read_range(store, &line, word == PENDING);
	else if (word == TIER)
		read_tier(store, &line);
	else if (word == GIVEN || word == FIXED)
		read_option(&line, word == GIVEN ? &store->given : &store->fixed);
	else if (word == COLUMN || word == BINNED)
		read_field(&line, word == COLUMN ? &store->columns : &store->binned);
	else if (word == NEXT)
		store->next_serial = take_number(&line, 10);
	else if (interval_parse(take_cell(&line), true, &store->delay))
		return false;
	return line.is_sound && !line.rest.ptr;
}

static _Noreturn void refuse(const struct store *store, const char *problem)
{
	fail(EXIT_DATA, "%s/manifest is damaged: %s (restore it from a backup)", show_name(store->path).text, problem);
}

/* Comes before all else, since a later version may be laid out in any way below its first line. */
static void check_version(const struct store *store, struct span *text)
{
	struct line line = { EMPTY_SPAN, true };
	span_split(text, '\n', &line.rest);
	if (!text->ptr || !span_equal(take_cell(&line), SPAN("version")))
		refuse(store, "it does not start with a version");
	const uint64_t version = take_number(&line, 10);
	if (version > STORE_VERSION)
		fail(EXIT_DATA,
		     "%s is a store of format version %" PRIu64 ", and needs a newer tstier: this one reads version %d",
		     show_name(store->path).text, version, STORE_VERSION);
}

void manifest_read(struct store *store, struct span text)
{
	struct span rest = text, line;
	check_version(store, &rest);
	char last_line[LAST_LINE_BYTES + 1];
	const struct span above = { text.ptr, text.len - MIN(rest.len, LAST_LINE_BYTES) };
	spell_last_line(above, last_line);
	if (!span_equal(span_after(text, above.len), span_of(last_line)))
		refuse(store, "its checksum does not match");
	for (rest.len -= LAST_LINE_BYTES; rest.len > 0 && span_split(&rest, '\n', &line);)
		if (!rest.ptr || !read_line(store, line))
			refuse(store, "it has a line that cannot be read");
	if (store->tiers.count == 0 || !store->given.aggregates ||
	    (store->columns.count > 0 && (!store->fixed.aggregates || !store->fixed.time)))
		refuse(store, "it lacks a line");
}
