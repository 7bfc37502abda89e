#include "manifest.h"

#include "base/checksum.h"
#include "files.h"
#include "tier.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static const char *const type_names[] = {
	[TYPE_UNKNOWN] = "open",  [TYPE_NUMBER] = "number", [TYPE_TIME] = "time",
	[TYPE_NESTED] = "nested", [TYPE_TEXT] = "text",
};
static const char *const role_names[] = {
	[ROLE_VALUE] = "value",     [ROLE_TIME] = "time", [ROLE_JOINED] = "joined", [ROLE_KEY] = "key",
	[ROLE_COUNTER] = "counter", [ROLE_HOLD] = "hold", [ROLE_COUNT] = "count",
};
static const char *const option_names[] = { "time", "group", "series", "aggregates" };
static const char *const flag_names[] = { "unique", "old-keys", "old-keys-listed" };
static const char *const mark_names[] = { "rolled", "unrecorded", "unchecked" };

static const char **option_in(struct query_text *query, size_t index)
{
	const char **const options[] = { &query->time, &query->keys, &query->series, &query->aggregates };
	return options[index];
}

static bool *flag_in(struct store *store, size_t index)
{
	bool *const flags[] = { &store->is_unique, &store->has_old_keys, &store->has_listed_old_keys };
	return flags[index];
}

static instant *mark_in(struct store *store, size_t index)
{
	instant *const marks[] = { &store->last_roll, &store->unrecorded_before, &store->unchecked_before };
	return marks[index];
}

static void write_query(struct buf *text, const char *word, struct query_text *query)
{
	for (size_t i = 0; i < COUNT_OF(option_names); i++)
		if (*option_in(query, i))
			buf_printf(text, "%s\t%s\t%s\n", word, option_names[i], *option_in(query, i));
}

static void write_field(struct buf *text, const char *word, struct field field)
{
	buf_printf(text, "%s\t%s\t%s\t%s", word, field.name, type_names[field.type], role_names[field.role]);
}

static void write_fields(struct buf *text, const char *word, const field_list *fields)
{
	for (size_t i = 0; i < fields->count; i++) {
		write_field(text, word, fields->at[i]);
		buf_add_byte(text, '\n');
	}
}

static void write_ranges(struct buf *text, const char *word, const struct folder *folder, const range_set *ranges)
{
	for (size_t i = 0; i < ranges->count; i++)
		buf_printf(text, "%s\t%s\t%s\t%s\n", word, folder->name, time_text(ranges->at[i].start).text,
		           time_text(ranges->at[i].end).text);
}

static void write_files(struct buf *text, const struct folder *folder)
{
	for (size_t i = 0; i < folder->files.count; i++) {
		const struct file *const file = &folder->files.at[i];
		buf_printf(text, "file\t%s\t%s\t%s\t%" PRIu64 "\t%" PRIu64 "\t%" PRIu64 "\t%016" PRIx64 "%s%s\n",
		           folder->name, time_text(file->range.start).text, time_text(file->range.end).text,
		           file->serial, file->rows, file->bytes, file->checksum, *file->source ? "\t" : "",
		           file->source);
	}
}

enum { LAST_LINE_BYTES = sizeof "checksum\t0123456789abcdef\n" - 1 };

static void spell_last_line(struct span above, char line[LAST_LINE_BYTES + 1])
{
	(void)snprintf(line, LAST_LINE_BYTES + 1, "checksum\t%016" PRIx64 "\n", checksum_of(above));
}

void manifest_write_intent(const struct store *store, struct buf *text)
{
	buf_printf(text, "version\t%d\nintent\t%" PRIu64 "\n", STORE_VERSION, store->first_new_serial);
}

void manifest_write(struct store *store, struct buf *text)
{
	char delay[INTERVAL_TEXT_MAX], last_line[LAST_LINE_BYTES + 1];
	manifest_write_intent(store, text);
	for (const struct tier *tier = store->tiers.at; tier < store->tiers.at + store->tiers.count; tier++)
		buf_printf(text, "tier\t%s\t%s\t%s\n", tier->folder.name, tier->retention, tier->purpose);
	buf_printf(text, "delay\t%.*s\n", (int)interval_write(store->delay, delay), delay);
	for (size_t i = 0; i < COUNT_OF(flag_names); i++)
		if (*flag_in(store, i))
			buf_printf(text, "flag\t%s\n", flag_names[i]);
	write_query(text, "given", &store->given);
	write_query(text, "fixed", &store->fixed);
	write_fields(text, "column", &store->columns);
	write_fields(text, "binned", &store->binned);
	for (size_t i = 0; i < store->deferred.count; i++) {
		write_field(text, "deferred", store->deferred.at[i].field);
		buf_printf(text, "\t%s\t%s\n", store->deferred.at[i].column, store->deferred.at[i].aggregate);
	}
	for (size_t i = 0; i < store->old_keys.keys.count; i++) {
		buf_add(text, SPAN("old-key\t"));
		buf_add(text, store->old_keys.keys.at[i]);
		buf_add_byte(text, '\n');
	}
	buf_printf(text, "next\t%" PRIu64 "\n", store->next_serial);
	for (size_t i = 0; i < COUNT_OF(mark_names); i++)
		if (*mark_in(store, i) != NO_TIME)
			buf_printf(text, "mark\t%s\t%s\n", mark_names[i], time_text(*mark_in(store, i)).text);
	for (const struct tier *tier = store->tiers.at; tier < store->tiers.at + store->tiers.count; tier++) {
		write_ranges(text, "pending", &tier->folder, &tier->pending);
		write_ranges(text, "dropped", &tier->folder, &tier->dropped);
	}
	for (size_t i = 0; i < store_folder_count(store); i++)
		write_files(text, store_folder(store, i));
	spell_last_line(buf_span(text), last_line);
	buf_add(text, span_of(last_line));
}

/* What is left of a line. A cell that is missing or cannot be read gives some harmless value, and clears `is_sound`. */
struct line {
	struct span rest;
	bool is_sound;
};

static struct span parse_cell(struct line *line)
{
	struct span cell = EMPTY_SPAN;
	line->is_sound &= span_split(&line->rest, '\t', &cell);
	return cell;
}

static const char *parse_text(struct line *line)
{
	return keep_text(parse_cell(line));
}

static uint64_t parse_number(struct line *line, int base)
{
	return span_split_number(&line->rest, base, &line->is_sound);
}

static size_t parse_choice(struct line *line, const char *const *names, size_t count)
{
	const struct span cell = parse_cell(line);
	for (size_t i = 0; i < count; i++)
		if (span_equal(cell, span_of(names[i])))
			return i;
	line->is_sound = false;
	return 0;
}

static instant parse_time(struct line *line)
{
	struct timestamp stamp = { 0 };
	line->is_sound &= !timestamp_parse(&(struct time_form){ .zone = zone_utc() }, parse_cell(line), &stamp);
	return stamp.time;
}

static struct window parse_range(struct line *line)
{
	const instant start = parse_time(line);
	const struct window range = { start, parse_time(line) };
	line->is_sound &= !window_is_empty(range);
	return range;
}

/* The index of a folder among the first `count`. */
static size_t parse_folder(struct line *line, struct store *store, size_t count)
{
	const struct span cell = parse_cell(line);
	for (size_t i = 0; i < count; i++)
		if (span_equal(cell, span_of(store_folder(store, i)->name)))
			return i;
	line->is_sound = false;
	return 0;
}

static struct field parse_field(struct line *line)
{
	struct field field = { .name = parse_text(line) };
	field.type = (enum type)parse_choice(line, type_names, COUNT_OF(type_names));
	field.role = (enum role)parse_choice(line, role_names, COUNT_OF(role_names));
	return field;
}

static void read_tier(struct store *store, struct line *line)
{
	struct tier tier;
	const struct span resolution = parse_cell(line);
	const char *const retention = parse_text(line);
	const bool is_read = !tier_parse(&tier, resolution, retention, parse_text(line));
	line->is_sound &= is_read && interval_is_set(tier.resolution) == (store->tiers.count > 0);
	LIST_ADD(store->tiers, tier);
}

static void read_option(struct line *line, struct query_text *query)
{
	const char **const option = option_in(query, parse_choice(line, option_names, COUNT_OF(option_names)));
	*option = parse_text(line);
}

static void read_mark(struct store *store, struct line *line)
{
	instant *const mark = mark_in(store, parse_choice(line, mark_names, COUNT_OF(mark_names)));
	*mark = parse_time(line);
}

static void read_deferred(struct store *store, struct line *line)
{
	struct deferred_statistic statistic = { .field = parse_field(line) };
	statistic.column = parse_text(line);
	statistic.aggregate = parse_text(line);
	LIST_ADD(store->deferred, statistic);
}

static void read_range(struct store *store, struct line *line, bool is_pending)
{
	const size_t tier = parse_folder(line, store, store->tiers.count);
	const struct window range = parse_range(line);
	if (line->is_sound)
		ranges_add(is_pending ? &store->tiers.at[tier].pending : &store->tiers.at[tier].dropped, range);
}

static void read_file(struct store *store, struct line *line)
{
	struct folder *const folder = store_folder(store, parse_folder(line, store, store_folder_count(store)));
	struct file file = { .range = parse_range(line) };
	file.serial = parse_number(line, 10);
	file.rows = parse_number(line, 10);
	file.bytes = parse_number(line, 10);
	file.checksum = parse_number(line, 16);
	file.source = line->rest.ptr ? parse_text(line) : "";
	line->is_sound &= file.serial > 0 && file.serial < store->next_serial && file.rows <= file.bytes;
	LIST_ADD(folder->files, file);
}

static bool read_line(struct store *store, struct span text)
{
	struct line line = { text, true };
	const struct span word = parse_cell(&line);
	if (span_equal(word, SPAN("file")))
		read_file(store, &line);
	else if (span_equal(word, SPAN("pending")))
		read_range(store, &line, true);
	else if (span_equal(word, SPAN("dropped")))
		read_range(store, &line, false);
	else if (span_equal(word, SPAN("tier")))
		read_tier(store, &line);
	else if (span_equal(word, SPAN("delay")))
		line.is_sound &= !interval_parse(parse_cell(&line), true, &store->delay);
	else if (span_equal(word, SPAN("flag")))
		*flag_in(store, parse_choice(&line, flag_names, COUNT_OF(flag_names))) = true;
	else if (span_equal(word, SPAN("given")))
		read_option(&line, &store->given);
	else if (span_equal(word, SPAN("fixed")))
		read_option(&line, &store->fixed);
	else if (span_equal(word, SPAN("column")))
		LIST_ADD(store->columns, parse_field(&line));
	else if (span_equal(word, SPAN("binned")))
		LIST_ADD(store->binned, parse_field(&line));
	else if (span_equal(word, SPAN("deferred")))
		read_deferred(store, &line);
	else if (span_equal(word, SPAN("next")))
		store->next_serial = parse_number(&line, 10);
	else if (span_equal(word, SPAN("old-key")))
		keymap_add(&store->old_keys, parse_cell(&line));
	else if (span_equal(word, SPAN("mark")))
		read_mark(store, &line);
	else if (span_equal(word, SPAN("intent")))
		parse_number(&line, 10);
	else
		return false;
	return line.is_sound && !line.rest.ptr;
}

/* The number in a whole line that starts with this word, which is cut off the text; or 0. */
static uint64_t parse_numbered_line(struct span *text, struct span word)
{
	struct line line = { EMPTY_SPAN, true };
	span_split(text, '\n', &line.rest);
	if (!text->ptr || !span_equal(parse_cell(&line), word))
		return 0;
	const uint64_t number = parse_number(&line, 10);
	return line.is_sound ? number : 0;
}

uint64_t manifest_intent(struct span text)
{
	const bool is_ours = parse_numbered_line(&text, SPAN("version")) == STORE_VERSION;
	const uint64_t first_serial = is_ours ? parse_numbered_line(&text, SPAN("intent")) : 0;
	return first_serial > 0 ? first_serial : UINT64_MAX;
}

/* The version comes before all else, since a later one may be laid out in any way below its first line. */
static const char *find_damage(const struct store *store, struct span text)
{
	struct span rest = text;
	const uint64_t version = parse_numbered_line(&rest, SPAN("version"));
	if (version == 0)
		return "it does not start with a version";
	if (version > STORE_VERSION)
		fail(EXIT_DATA,
		     "%s is a store of format version %" PRIu64
		     ", and needs a newer tstier: this one reads up to version %d",
		     show_name(store->path).text, version, STORE_VERSION);
	char last_line[LAST_LINE_BYTES + 1];
	const struct span above = { text.ptr, text.len - MIN(rest.len, LAST_LINE_BYTES) };
	spell_last_line(above, last_line);
	return span_equal(span_after(text, above.len), span_of(last_line)) ? NULL : "its checksum does not match";
}

uint64_t manifest_next_serial(const struct store *store, struct span text)
{
	const char *const found = find_damage(store, text) ? NULL : span_find(text, SPAN("\nnext\t"));
	if (!found)
		return 0;
	struct span rest = span_between(found + 1, span_end(text));
	return parse_numbered_line(&rest, SPAN("next"));
}

/* All that version 1 lists means the same in version 2, so the next commit completes the change. */
static void migrate_from_version_1(struct store *store)
{
	store->has_old_keys = store->columns.count > 0;
	store->unchecked_before = folder_range(store_raw(store)).end;
}

static _Noreturn void refuse(const struct store *store, const char *problem)
{
	fail(EXIT_DATA, "%s/manifest is damaged: %s " REPAIR_HINT, show_name(store->path).text, problem);
}

void manifest_read(struct store *store, struct span text)
{
	const char *const damage = find_damage(store, text);
	if (damage)
		refuse(store, damage);
	const uint64_t version = parse_numbered_line(&text, SPAN("version"));
	text.len -= LAST_LINE_BYTES;
	for (struct span line; text.len > 0 && span_split(&text, '\n', &line);)
		if (!text.ptr || !read_line(store, line))
			refuse(store, "it has a line that cannot be read");
	if (store->tiers.count == 0 || !store->given.aggregates ||
	    (store->columns.count > 0 && (!store->fixed.aggregates || !store->fixed.time)))
		refuse(store, "it lacks a line");
	if (version == 1)
		migrate_from_version_1(store);
}
