/* tstier: keep raw rows for days, and bins of them for months and years. */
#include "verbs.h"

#include <stdlib.h>

static const struct {
	const char *name;
	int (*run)(int argc, char **argv);
} verbs[] = {
	{ "init", verb_init }, { "put", verb_put },       { "roll", verb_roll },
	{ "get", verb_get },   { "status", verb_status }, { "check", verb_check },
};

static const struct command command = {
	.name = "tstier",
	.operands = "VERB DIR ...",
	.summary = "Keep raw rows for days, and bins of them for months and years, in the folder DIR.",
	.details = "  init DIR TIER...          make a store, or change its retentions\n"
	           "  put DIR [FILE...]         store the rows that it does not have yet\n"
	           "  roll DIR                  roll up what is due, and drop what has expired\n"
	           "  get DIR                   write the bins of a range, or the rows\n"
	           "  status DIR                list each tier's policy, range, rows and bytes\n"
	           "  check DIR                 verify every file\n"
	           "tstier VERB --help lists the options of a verb.\n",
	.example = "tstier init db -g host raw:14d 1h:forever; tstier put db cpu.tsv; tstier roll db",
};

const char *sole_folder_operand(struct options *options)
{
	const char *const folder = cli_operand(options, "DIR");
	if (options->operands_taken < options->operands.count)
		fail(EXIT_USAGE, "\"%s\" is one operand too many (--help shows the usage)",
		     show_name(cli_operand(options, "")).text);
	return folder;
}

void listing_add(struct listing *listing, struct span name, enum type type)
{
	const size_t column = schema_add(&listing->schema, name);
	typing_declare(listing->schema.columns.at[column].typing, type);
}

struct sink listing_open(struct listing *listing, const struct output_options *options)
{
	schema_freeze(&listing->schema);
	listing->writer = writer_new(options, &listing->schema, 1);
	stage_open(listing->writer);
	return writer_sink(listing->writer);
}

void listing_close(struct listing *listing)
{
	stage_finish(listing->writer);
	stage_free(listing->writer);
	schema_free(&listing->schema);
}

void write_listing(const struct fixed_column *columns, struct span lines, const struct output_options *options)
{
	struct listing listing = { 0 };
	for (; columns->name; columns++)
		listing_add(&listing, span_of(columns->name), columns->type);
	const struct sink sink = listing_open(&listing, options);
	sink.write(sink.target, lines);
	listing_close(&listing);
}

int main(int argc, char **argv)
{
	static struct options options;
	tool_name = command.name;
	for (size_t i = 0; argc > 1 && i < COUNT_OF(verbs); i++)
		if (strcmp(argv[1], verbs[i].name) == 0)
			return verbs[i].run(argc - 1, argv + 1);
	cli_parse(&options, &command, MIN(argc, 2), (char *[]){ argv[0], argc > 1 ? argv[1] : NULL, NULL });
	fail(EXIT_USAGE, "\"%s\" is no verb (they are init, put, roll, get, status and check)",
	     show_name(cli_operand(&options, "VERB")).text);
}
