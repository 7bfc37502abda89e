/* tstier get: cuts a range into stretches, each of which one tier answers for. */
#include "bins.h"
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
	.summary = "Write the bins that start in a range, from the finest tier that still has it all.",
	.example = "tstier get db --since 30d@1d -i 1d | tsagg -m -g host avg",
	.tables = { own_options, range_options, now_options, output_options, thread_options },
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
		buf_printf(&names, "%s%s", i > 0 ? ", " : "", store->tiers.at[i].segments.name);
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

static stretch_list cut_stretches(const struct store *store, struct window range)
{
	const struct window windows = { next_boundary(range.start), next_boundary(range.end) };
	const size_t tier = choose_tier(store, range);
	stretch_list stretches = { 0 };
	for (struct window rest = window_hull(range, windows); !window_is_empty(rest);) {
		struct stretch stretch = first_stretch(store, tier, rest);
		const struct tier *const source = &store->tiers.at[stretch.tier];
		rest.start = stretch.range.end;
		stretch.range = window_overlap(stretch.range, can_roll_up(source) ? windows : range);
		stretch.range = window_overlap(stretch.range, window_widened(segments_range(&source->segments), DAY));
		if (source->segments.files.count > 0 && !window_is_empty(stretch.range))
			LIST_ADD(stretches, stretch);
	}
	return stretches;
}

/* Raw rows give a bin for each time, so they go a day at a time, which bounds the memory. */
static void write_stretch(struct query query)
{
	const struct tier *const tier = &query.store->tiers.at[query.tier];
	const struct window range = query.range;
	if (can_roll_up(tier) && (interval.months != 0 || interval.length != tier->resolution.length)) {
		query_bins(&query);
		return;
	}
	if (query.tier > 0 || raw_rows) {
		query_copy(&query);
		return;
	}
	for (size_t first = 0, end; first < tier->segments.files.count; first = end) {
		query.range = window_overlap(range, segments_partition(&tier->segments, first, &end));
		if (!window_is_empty(query.range))
			query_bins(&query);
	}
}

static void write_stretches(struct store *store, const stretch_list *stretches, struct sink to_output)
{
	/* A window of -i may have parts in several stretches. */
	const bool combines = interval_is_set(interval) && stretches->count > 1;
	struct buf parts = { 0 };
	struct counter_bases bases = { 0 };
	bins_header(store, &parts);
	for (size_t i = 0; i < stretches->count; i++)
		write_stretch((struct query){ store, stretches->at[i].tier, stretches->at[i].range, interval, &bases,
		                              .sink = combines ? sink_to_buf(&parts) : to_output });
	if (combines)
		bins_combine(store, buf_span(&parts), to_output);
	buf_free(&bases.lines);
	buf_free(&parts);
}

static void list_raw_columns(const struct store *store, struct listing *listing)
{
	if (store->columns.count == 0)
		listing_add(listing, SPAN("time"), TYPE_TIME);
	for (size_t i = 0; i < store->columns.count; i++)
		if (store->columns.at[i].role != ROLE_JOINED)
			listing_add(listing, span_of(store->columns.at[i].name), store->columns.at[i].type);
}

static void list_bin_columns(const struct store *store, struct listing *listing)
{
	size_t i = 0;
	for (; i < store->binned.count && store->binned.at[i].role == ROLE_KEY; i++)
		listing_add(listing, span_of(store->binned.at[i].name), store->binned.at[i].type);
	listing_add(listing, SPAN("bucket"), TYPE_TIME);
	listing_add(listing, SPAN("resolution"), TYPE_TEXT);
	if (store->columns.count == 0)
		listing_add(listing, SPAN("count"), TYPE_NUMBER);
	for (; i < store->binned.count; i++)
		listing_add(listing, span_of(store->binned.at[i].name), store->binned.at[i].type);
}

int verb_get(int argc, char **argv)
{
	cli_parse(&options, &command, argc, argv);
	const char *const path = sole_folder_operand(&options);
	if ((tier_name != NULL) + interval_is_set(interval) + raw_rows > 1)
		fail(EXIT_USAGE, "--tier, -i and --raw do not go together");
	tier_name = raw_rows ? "raw" : tier_name;
	output_check(&options.output, false);
	struct store *const store = store_open(path, TO_READ, options.settings.threads);
	const stretch_list stretches =
	        cut_stretches(store, (struct window){ options.settings.since, options.settings.until });
	struct listing listing = { 0 };
	if (raw_rows)
		list_raw_columns(store, &listing);
	else
		list_bin_columns(store, &listing);
	write_stretches(store, &stretches, listing_open(&listing, &options.output));
	free(stretches.at);
	listing_close(&listing);
	return EXIT_OK;
}
