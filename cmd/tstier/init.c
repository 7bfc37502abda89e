/* tstier init: a store's policy. */
#include "agg/aggregate.h"
#include "tier.h"
#include "verbs.h"

#include <stdlib.h>

static struct options options;

static struct query_text query;
static duration delay = -1;
static bool is_unique;

static const struct option_spec own_options[] = {
	{ 't', "time", "COL", option_text, OWN(&query.time), "the time column; date,time joins two" },
	{ 'g', "group", "KEYS", option_list, OWN_LIST(&query.keys), "a bin for each key: host, or name=EXPR" },
	{ 0, "series", "COLS", option_list, OWN_LIST(&query.series),
	  "the columns that tell a counter's sources apart" },
	{ 'a', "aggregates", "LIST", option_list, OWN_LIST(&query.aggregates),
	  "of count sum min max increase integral hist rollup" },
	{ 0, "unique", NULL, option_flag, OWN(&is_unique), "a row replaces one of equal time, keys and series" },
	{ 0, "delay", "D", option_duration, OWN(&delay), "how long a bin waits for late rows; 5m if not given" },
	{ 0 },
};

static const struct command command = {
	.name = "tstier init",
	.operands = "DIR TIER...",
	.summary = "Make a store, or change its retentions and purposes.",
	.details = "A TIER is RESOLUTION:RETENTION[:PURPOSE]. The first is raw, and each resolution\n"
	           "divides the next and a day. RETENTION is an interval, a size (20GB) or forever.\n",
	.examples = { "tstier init db -g host raw:14d:incidents 5m:13mo 1h:forever",
	              "tstier init web -g status -a count raw:20GB 1h:forever" },
	.common = { "-t", "-g", "-a", "--series", "--unique", "--delay" },
	.groups = { OPTION_GROUP("What the store keeps", own_options) },
};

/* Whole days are dropped, so less is a slip: most likely m for mo. */
static void refuse_short_retention(const struct tier *tier, const char *text)
{
	if (tier->keeps_for.length == 0 || tier->keeps_for.length >= DAY)
		return;
	const struct shown retention = show_name(tier->retention);
	if (strcmp(tier->retention + strspn(tier->retention, "0123456789"), "m") == 0)
		fail(EXIT_USAGE, "the tier \"%s\" has a retention under a day (%s is minutes; for months write %so)",
		     show_name(text).text, retention.text, retention.text);
	fail(EXIT_USAGE, "the tier \"%s\" has a retention under a day (the least is 1d)", show_name(text).text);
}

static struct tier *parse_tiers(struct arena *arena, size_t *count)
{
	struct tier *const tiers = arena_alloc(arena, options.operands.count * sizeof *tiers);
	*count = 0;
	do {
		const char *const text = cli_operand(&options, "TIER");
		struct span rest = span_of(text), resolution, retention = EMPTY_SPAN;
		span_split(&rest, ':', &resolution);
		span_split(&rest, ':', &retention);
		const char *problem =
		        tier_parse(&tiers[*count], resolution, keep_text(retention), rest.ptr ? rest.ptr : "");
		if (!problem) {
			refuse_short_retention(&tiers[*count], text);
			problem = tier_misfit(tiers, (*count)++);
		}
		if (problem)
			fail(EXIT_USAGE, "the tier \"%s\" %s", show_name(text).text, problem);
	} while (options.operands_taken < options.operands.count);
	return tiers;
}

/* No input has named the columns yet, so any text that holds no call, list or assignment might be one. */
static bool may_be_name(const void *context, struct span text)
{
	(void)context;
	for (size_t i = 0; i < text.len; i++)
		if (strchr("(),=\"'`", text.ptr[i]))
			return false;
	return text.len > 0;
}

static syntax_list parse_list(const char *option, const char *text, bool of_columns, struct arena *arena)
{
	return syntax_parse_list(
	        &(struct syntax_source){ option, text ? text : "", arena, may_be_name, NULL, of_columns });
}

static _Noreturn void refuse_aggregate(const struct syntax *item, const struct agg_function *function)
{
	struct buf hint = { 0 };
	if (function && function->stored) {
		const struct shown columns = show(span_after(item->source, item->text.len));
		buf_printf(&hint, "%s%s", function->stored, columns.text);
		if (function->merge_needs_counts)
			buf_printf(&hint, " and count%s", item->argument_count > 0 ? columns.text : "(COL), or rollup");
		buf_add(&hint, SPAN(", from which tstier get | tsagg -m gives it"));
	} else {
		buf_add(&hint, SPAN("count, sum, min, max, increase, integral, hist or rollup; tsagg -m makes ratios "
		                    "of those"));
	}
	fail(EXIT_USAGE, "--aggregates: \"%s\" cannot be combined from bins (store %s)", show(item->source).text,
	     buf_string(&hint));
}

/* A bin holds only what gives the same again when it is merged with others. */
static void check_aggregates(const char *text, struct arena *arena)
{
	const syntax_list items = parse_list("--aggregates", text, false, arena);
	if (items.count == 0)
		fail(EXIT_USAGE, "--aggregates is empty (the default is rollup)");
	for (size_t i = 0; i < items.count; i++) {
		const struct syntax *const item = items.at[i].syntax;
		struct number fraction;
		const bool is_call = item->kind == SYNTAX_CALL || (item->kind == SYNTAX_NAME && !item->quoted);
		const struct agg_function *const function =
		        is_call ? agg_function_named(item->text, arena, &fraction) : NULL;
		const char *const stored = function && function->stored ? function->stored : "rollup";
		if (!is_call || !span_equal_folded(item->text, span_of(stored)))
			refuse_aggregate(item, function);
	}
	free(items.at);
}

/* In the manifest an option takes one cell. */
static const char *on_one_line(const char *text)
{
	if (!text)
		return NULL;
	char *const copy = keep_text(span_of(text));
	for (char *at = copy; (at = strpbrk(at, "\t\r\n"));)
		*at = ' ';
	return copy;
}

static void check_query(struct arena *arena)
{
	query = (struct query_text){ on_one_line(query.time), on_one_line(query.keys), on_one_line(query.series),
		                     on_one_line(query.aggregates) };
	free(parse_list("--group", query.keys, true, arena).at);
	free(parse_list("--series", query.series, true, arena).at);
	if (query.aggregates)
		check_aggregates(query.aggregates, arena);
}

static bool differs(const char *asked, const char *kept)
{
	return asked && (!kept || strcmp(asked, kept) != 0);
}

/* What the call would change that it cannot, or NULL. An option that is left out stays as it is. */
static const char *forbidden_change(const struct store *store, const struct tier *tiers, size_t count)
{
	if (differs(query.time, store->given.time))
		return "--time";
	if (differs(query.keys, store->given.keys))
		return "--group";
	if (differs(query.series, store->given.series))
		return "--series";
	if (differs(query.aggregates, store->given.aggregates))
		return "--aggregates";
	if (delay >= 0 && delay != store->delay.length)
		return "--delay";
	if (is_unique && !store->is_unique)
		return "--unique";
	for (size_t i = 0; i < count; i++)
		if (count != store->tiers.count || tiers[i].resolution.length != store->tiers.at[i].resolution.length)
			return "the resolutions";
	return NULL;
}

static void change_retentions(struct store *store, const struct tier *tiers, size_t count)
{
	const char *const change = forbidden_change(store, tiers, count);
	if (change)
		fail(EXIT_USAGE, "%s is a store already, so init can change its retentions and purposes, but not %s",
		     show_name(store->path).text, change);
	for (size_t i = 0; i < count; i++) {
		store->tiers.at[i].retention = tiers[i].retention;
		store->tiers.at[i].purpose = tiers[i].purpose;
	}
}

int verb_init(int argc, char **argv)
{
	struct arena arena = { 0 };
	cli_parse(&options, &command, argc, argv);
	const char *const path = cli_operand(&options, "DIR");
	size_t count;
	const struct tier *const tiers = parse_tiers(&arena, &count);
	check_query(&arena);

	struct store *const store = store_open(path, TO_CREATE, &options.settings);
	if (store->tiers.count > 0) {
		change_retentions(store, tiers, count);
	} else {
		store->given = query;
		store->is_unique = is_unique;
		store->given.aggregates = query.aggregates ? query.aggregates : "rollup";
		store->delay.length = delay >= 0 ? delay : 5 * 60 * SECOND;
		for (size_t i = 0; i < count; i++)
			LIST_ADD(store->tiers, tiers[i]);
	}
	store_commit(store);
	arena_free(&arena);
	return EXIT_OK;
}
