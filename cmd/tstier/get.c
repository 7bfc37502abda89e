/* tstier get: cuts a range into stretches, each of which one tier answers for. */
#include "listing.h"
#include "query.h"
#include "verbs.h"

#include <stdlib.h>

static struct options options;

static const char *tier_name;
static struct interval interval;
static bool raw_rows;

static const struct option_spec own_options[] = {
	{ 0, "tier", "RESOLUTION", option_text, OWN(&tier_name), "read this tier" },
	{ 'i', "interval", "INTERVAL", option_interval, OWN(&interval), "roll up to windows of this length" },
	{ 0, "raw", NULL, option_flag, OWN(&raw_rows), "write the stored rows" },
	{ 0 },
};

static const struct command command = {
	.name = "tstier get",
	.operands = "DIR",
	.summary = "Write the bins that start in a range, from the finest tier that has it all.",
	.examples = { "tstier get db --since 30d@1d -i 1d | tsagg -m -g host avg", "tstier get db --raw --since 2h" },
	.common = { "-i", "--raw", "--tier", "--since", "--until", "-o" },
	.groups = { OPTION_GROUP("What to read", own_options, range_options, now_options), &output_group,
	            &resource_group },
};

struct stretch {
	size_t tier;
	struct window range;
};

typedef LIST(struct stretch) stretch_list;

static size_t named_tier(const struct store *store)
{
	struct interval resolution = { 0 };
	const bool is_read = strcmp(tier_name, "raw") == 0 || !option_interval(&resolution, tier_name);
	struct buf names = { 0 };
	for (size_t i = 0; i < store->tiers.count; i++)
		if (is_read && resolution.months == 0 && resolution.length == store->tiers.at[i].resolution.length)
			return i;
	for (size_t i = 0; i < store->tiers.count; i++)
		buf_printf(&names, "%s%s", i > 0 ? ", " : "", store->tiers.at[i].folder.name);
	fail(EXIT_USAGE, "no tier \"%s\" (the tiers are %s; -i makes other windows)", show_name(tier_name).text,
	     buf_string(&names));
}

/* Months and weeks start at midnight, as a bin of every tier does. */
static bool can_roll_up(const struct tier *tier)
{
	return interval_is_set(interval) &&
	       (tier->resolution.length == 0 || interval.length % tier->resolution.length == 0);
}

static size_t choose_tier(const struct store *store, struct window range)
{
	if (tier_name)
		return named_tier(store);
	size_t tier = 0;
	while (tier + 1 < store->tiers.count &&
	       (interval_is_set(interval) ? can_roll_up(&store->tiers.at[tier + 1])
	                                  : ranges_overlap(&store->tiers.at[tier].dropped, range)))
		tier++;
	return tier;
}

/* Whether the stretch starts within the set. It is cut short where that would change. */
static bool starts_within(const range_set *set, struct window *stretch)
{
	const struct window part = ranges_first_in(set, *stretch);
	const bool is_within = !window_is_empty(part) && part.start == stretch->start;
	if (!window_is_empty(part))
		stretch->end = is_within ? part.end : part.start;
	return is_within;
}

/* The first stretch of the range. What the tier has yet to roll up is in a finer one. What it has dropped comes
 * from the nearest finer one that has not, else from the nearest coarser. */
static struct stretch first_stretch(const struct store *store, size_t tier, struct window range)
{
	while (tier > 0 && starts_within(&store->tiers.at[tier].pending, &range))
		tier--;
	for (size_t tried = 0; !tier_name && tried < store->tiers.count; tried++) {
		const size_t other = tried <= tier ? tier - tried : tried;
		if (!starts_within(&store->tiers.at[other].dropped, &range))
			return (struct stretch){ other, range };
	}
	return (struct stretch){ tier, range };
}

/* The start of the first window of -i that starts at this time or later. */
static instant next_boundary(instant time)
{
	if (!interval_is_set(interval) || time == NO_TIME || time == END_OF_TIME)
		return time;
	const struct grid grid = cli_grid(&options, interval);
	return grid_pane(&grid, time - 1).end;
}

static instant window_start(instant time)
{
	const struct grid grid = cli_grid(&options, interval);
	return grid_pane(&grid, time).start;
}

/* The last readings hold up to the newest row, and with --until on to that or now, whichever is earlier. */
static instant end_of_holds(const struct store *store)
{
	const instant newest = folder_range(store_raw(store)).end - SECOND, until = options.settings.until;
	return until == END_OF_TIME ? newest : MAX(newest, MIN(until, options.settings.input.form.now));
}

/* The whole days in which a tier can give any bins. */
static struct window days_with_bins(const struct store *store, size_t tier)
{
	struct window range = folder_range(&store->tiers.at[tier].folder);
	const range_set *const dropped = &store->tiers.at[tier].dropped;
	if (tier == 0 && !raw_rows && store_has_holds(store)) {
		range.start = dropped->count > 0 ? MIN(range.start, dropped->at[0].end) : range.start;
		range.end = MAX(range.end, end_of_holds(store));
	}
	return window_is_empty(range) ? NO_RANGE : window_widened(range, DAY);
}

static stretch_list cut_stretches(const struct store *store, size_t tier, struct window range)
{
	const struct window windows = { next_boundary(range.start), next_boundary(range.end) };
	stretch_list stretches = { 0 };
	for (struct window rest = window_hull(range, windows); !window_is_empty(rest);) {
		struct stretch stretch = first_stretch(store, tier, rest);
		const struct tier *const source = &store->tiers.at[stretch.tier];
		rest.start = stretch.range.end;
		stretch.range = window_overlap(stretch.range, can_roll_up(source) ? windows : range);
		stretch.range = window_overlap(stretch.range, days_with_bins(store, stretch.tier));
		if (!window_is_empty(stretch.range))
			LIST_ADD(stretches, stretch);
	}
	return stretches;
}

/* Raw rows give a bin for each time, so they go a day at a time, which bounds the memory. */
static void write_stretch(struct query query)
{
	const struct tier *const tier = &query.store->tiers.at[query.tier];
	const struct window range = query.range;
	if (window_is_empty(range))
		return;
	if (can_roll_up(tier) && (interval.months != 0 || interval.length != tier->resolution.length)) {
		query_bins(&query);
		return;
	}
	if (query.tier > 0 || raw_rows) {
		query_copy(&query);
		return;
	}
	/* What a reading holds needs bins with a length. */
	if (store_has_holds(query.store)) {
		query.interval = (struct interval){ .length = 60 * SECOND };
		if (query.store->tiers.count > 1)
			query.interval = query.store->tiers.at[1].resolution;
		query.range = (struct window){ window_around(range.start - 1, query.interval.length).end,
			                       window_around(range.end - 1, query.interval.length).end };
		if (!window_is_empty(query.range))
			query_bins(&query);
		return;
	}
	for (size_t first = 0, end; first < tier->folder.files.count; first = end) {
		query.range = window_overlap(range, folder_partition(&tier->folder, first, &end));
		if (!window_is_empty(query.range))
			query_bins(&query);
	}
}

/* The parts of a window of -i that lies in several stretches, after a header. */
struct window_parts {
	struct buf table;
	size_t header_len;
};

static void write_parts(struct store *store, struct window_parts *parts, struct sink sink)
{
	if (parts->table.len > parts->header_len)
		bins_combine(store, buf_span(&parts->table), sink);
	parts->table.len = parts->header_len;
}

/* The windows of -i that lie wholly within the stretch go straight to the sink, and those at its ends are held. */
static void write_in_windows(struct query query, struct window_parts *parts)
{
	const struct window range = query.range;
	const struct window whole = { next_boundary(range.start), window_start(range.end) };
	const struct sink sink = query.sink, to_parts = sink_to_buf(&parts->table);
	query.sink = to_parts;
	if (window_is_empty(whole)) {
		write_stretch(query);
		return;
	}
	query.range = (struct window){ range.start, whole.start };
	write_stretch(query);
	write_parts(query.store, parts, sink);
	query.range = whole;
	query.sink = sink;
	write_stretch(query);
	query.range = (struct window){ whole.end, range.end };
	query.sink = to_parts;
	write_stretch(query);
}

static void write_range(struct store *store, size_t tier, struct window range, struct sink sink)
{
	const stretch_list stretches = cut_stretches(store, tier, range);
	const field_list columns = folder_columns(store, HOLDS_BINS);
	struct window_parts parts = { 0 };
	header_write(&columns, &parts.table);
	parts.header_len = parts.table.len;
	struct counter_bases bases = { 0 };
	for (const struct stretch *stretch = stretches.at; stretch < stretches.at + stretches.count; stretch++) {
		const struct query query = { store,       stretch->tier, stretch->range,
			                     interval,    &bases,        .now = end_of_holds(store),
			                     .sink = sink };
		if (interval_is_set(interval) && stretches.count > 1)
			write_in_windows(query, &parts);
		else
			write_stretch(query);
	}
	write_parts(store, &parts, sink);
	buf_free(&bases.lines);
	buf_free(&parts.table);
	free(columns.at);
	free(stretches.at);
}

/* Passes lines on, and knows whether there were any. */
struct watched_sink {
	struct sink sink;
	bool has_lines;
};

static void write_watched(void *target, struct span lines)
{
	struct watched_sink *const watched = target;
	watched->has_lines |= lines.len > 0;
	watched->sink.write(watched->sink.target, lines);
}

/* For a range in which no bin starts: no output would pass for no rows. */
static void note_bins_around(struct store *store, size_t tier, struct window range)
{
	const struct tier *const source = &store->tiers.at[first_stretch(store, tier, range).tier];
	const bool is_of_windows = can_roll_up(source);
	const struct interval resolution = is_of_windows ? interval : source->resolution;
	if (range.start == NO_TIME || !interval_is_set(resolution))
		return;
	const instant start =
	        is_of_windows ? window_start(range.start) : window_around(range.start, resolution.length).start;
	struct watched_sink earlier = { sink_to_nothing(), false };
	write_range(store, tier, (struct window){ start, range.start }, (struct sink){ write_watched, &earlier });
	char text[INTERVAL_TEXT_MAX];
	if (earlier.has_lines)
		note("no bin starts in the range, which begins within the %.*s bins of %s (--since that time gives "
		     "them)",
		     (int)interval_write(resolution, text), text, time_text(start).text);
}

static void list_columns(const struct store *store, struct listing *listing)
{
	const field_list columns = folder_columns(store, raw_rows ? HOLDS_ROWS : HOLDS_BINS);
	for (size_t i = 0; i < columns.count; i++)
		listing_add(listing, span_of(columns.at[i].name),
		            columns.at[i].type == TYPE_UNKNOWN ? TYPE_TEXT : columns.at[i].type);
	free(columns.at);
	if (store->columns.count == 0 && raw_rows)
		listing_add(listing, SPAN("time"), TYPE_TIME);
	else if (store->columns.count == 0)
		listing_add(listing, SPAN("count"), TYPE_NUMBER);
}

int verb_get(int argc, char **argv)
{
	cli_parse(&options, &command, argc, argv);
	const char *const path = sole_folder_operand(&options);
	if ((tier_name != NULL) + interval_is_set(interval) + raw_rows > 1)
		fail(EXIT_USAGE, "--tier, -i and --raw do not go together");
	tier_name = raw_rows ? "raw" : tier_name;
	output_check(&options.output, false);
	struct store *const store = store_open(path, TO_READ, &options.settings);
	const struct window range = { options.settings.since, options.settings.until };
	const size_t tier = choose_tier(store, range);
	struct listing listing = { 0 };
	list_columns(store, &listing);
	struct watched_sink output = { listing_open(&listing, &options.output), false };
	write_range(store, tier, range, (struct sink){ write_watched, &output });
	if (!output.has_lines && !window_is_empty(range))
		note_bins_around(store, tier, range);
	listing_close(&listing);
	return EXIT_OK;
}
