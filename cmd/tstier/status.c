/* tstier status and tstier check: the verbs that only look at a store. */
#include "files.h"
#include "listing.h"
#include "verbs.h"

#include <inttypes.h>

static struct options options;

static const struct command status_command = {
	.name = "tstier status",
	.operands = "DIR",
	.summary = "List each tier's policy, range, rows and bytes.",
	.examples = { "tstier status db -o table", "tstier status db | tsagg 'sum(bytes)'" },
	.common = { "-o" },
	.groups = { &output_group },
};

static const struct command check_command = {
	.name = "tstier check",
	.operands = "DIR",
	.summary = "Verify every file. Each damaged one is named, and the exit status is then 1.",
	.examples = { "tstier check db", "tstier check db || tstier repair db" },
	.common = { "-j" },
	.groups = { &resource_group },
};

static void describe(const struct folder *folder, const char *retention, const char *purpose, struct buf *line)
{
	const struct window range = folder_range(folder);
	buf_printf(line, "%s\t%s\t", folder->name, retention);
	buf_add_escaped(line, span_of(purpose));
	buf_add_range(line, range);
	buf_printf(line, "\t%" PRIu64 "\t%" PRIu64 "\t%zu\n", folder_rows(folder),
	           folder_bytes(folder, 0, folder->files.count), folder->files.count);
}

int verb_status(int argc, char **argv)
{
	cli_parse(&options, &status_command, argc, argv);
	output_check(&options.output, false);
	const struct store *const store = store_open(sole_folder_operand(&options), TO_READ, &options.settings);
	struct buf lines = { 0 };
	for (const struct tier *tier = store->tiers.at; tier < store->tiers.at + store->tiers.count; tier++)
		describe(&tier->folder, tier->retention, tier->purpose, &lines);
	if (store->aside.files.count > 0)
		describe(&store->aside, "forever", "rows for dropped days", &lines);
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
	struct store *const store = store_find(sole_folder_operand(&options), TO_CHECK, &options.settings);
	bool is_sound = store_load(store, TO_CHECK);
	for (size_t i = 0; i < store_folder_count(store); i++)
		is_sound &= folder_verify(store, store_folder(store, i), ALL_TIME);
	return is_sound ? EXIT_OK : EXIT_DATA;
}
