/* tstier status and tstier check: the verbs that only look at a store. */
#include "files.h"
#include "verbs.h"

#include <inttypes.h>

static struct options options;

static const struct command status_command = {
	.name = "tstier status",
	.operands = "DIR",
	.summary = "List each tier's policy, range, rows and bytes.",
	.example = "tstier status db -o table",
	.tables = { output_options },
};

static const struct command check_command = {
	.name = "tstier check",
	.operands = "DIR",
	.summary = "Verify every file. Each damaged one is named, and the exit status is then 1.",
	.example = "tstier check db || echo restore it",
	.tables = { thread_options },
};

static void describe(const struct tier *tier, struct buf *line)
{
	const struct segment_list *const segments = &tier->segments;
	const struct window range = segments_range(segments);
	uint64_t rows = 0;
	for (size_t i = 0; i < segments->files.count; i++)
		rows += segments->files.at[i].rows;
	buf_printf(line, "%s\t%s\t", segments->name, tier->retention);
	buf_add_escaped(line, span_of(tier->purpose));
	if (window_is_empty(range))
		buf_add(line, SPAN("\t\t"));
	else
		buf_printf(line, "\t%s\t%s", time_text(range.start).text, time_text(range.end).text);
	buf_printf(line, "\t%" PRIu64 "\t%" PRIu64 "\t%zu\n", rows, files_bytes(segments, 0, segments->files.count),
	           segments->files.count);
}

int verb_status(int argc, char **argv)
{
	cli_parse(&options, &status_command, argc, argv);
	output_check(&options.output, false);
	const struct store *const store = store_open(sole_folder_operand(&options), TO_READ, options.settings.threads);
	struct buf lines = { 0 };
	for (size_t i = 0; i < store->tiers.count; i++)
		describe(&store->tiers.at[i], &lines);
	static const struct fixed_column columns[] = {
		{ "tier", TYPE_TEXT },    { "retention", TYPE_TEXT }, { "purpose", TYPE_TEXT },
		{ "since", TYPE_TIME },   { "until", TYPE_TIME },     { "rows", TYPE_NUMBER },
		{ "bytes", TYPE_NUMBER }, { "files", TYPE_NUMBER },   { 0 }
	};
	write_listing(columns, buf_span(&lines), &options.output);
	buf_free(&lines);
	return EXIT_OK;
}

int verb_check(int argc, char **argv)
{
	cli_parse(&options, &check_command, argc, argv);
	struct store *const store = store_open(sole_folder_operand(&options), TO_READ, options.settings.threads);
	bool is_sound = true;
	for (size_t i = 0; i < store_segment_list_count(store); i++)
		is_sound &= segments_verify(store, store_segments(store, i), ALL_TIME);
	return is_sound ? EXIT_OK : EXIT_DATA;
}
