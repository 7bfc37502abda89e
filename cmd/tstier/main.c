/* tstier: keep raw rows for days, and bins of them for months and years. */
#include "output/stdout.h"
#include "verbs.h"

static const struct {
	const char *name;
	int (*run)(int argc, char **argv);
} verbs[] = {
	{ "init", verb_init },     { "put", verb_put },     { "roll", verb_roll },     { "get", verb_get },
	{ "status", verb_status }, { "check", verb_check }, { "repair", verb_repair },
};

static const struct command command = {
	.name = "tstier",
	.operands = "VERB DIR ...",
	.summary = "Keep raw rows for days, and bins of them for years, in the folder DIR.",
	.details = "  init DIR TIER...          make a store, or change its retentions\n"
	           "  put DIR [FILE...]         store the rows that it does not have yet\n"
	           "  roll DIR                  roll up what is due, and drop what has expired\n"
	           "  get DIR                   write the bins of a range, or the rows\n"
	           "  status DIR                list each tier's policy, range, rows and bytes\n"
	           "  check DIR                 verify every file\n"
	           "  repair DIR                mend a damaged store, and list what is lost\n"
	           "tstier VERB -h shows the options of a verb.\n",
	.examples = { "tstier init db -g host raw:14d 1h:forever", "tstier put db cpu.tsv && tstier roll db" },
};

const char *sole_folder_operand(struct options *options)
{
	const char *const folder = cli_operand(options, "DIR");
	if (options->operands_taken < options->operands.count)
		fail(EXIT_USAGE, "\"%s\" is one operand too many (-h shows the usage)",
		     show_name(cli_operand(options, "")).text);
	return folder;
}

int main(int argc, char **argv)
{
	static struct options options;
	tool_name = command.name;
	for (size_t i = 0; argc > 1 && i < COUNT_OF(verbs); i++)
		if (strcmp(argv[1], verbs[i].name) == 0)
			return stdout_status(verbs[i].run(argc - 1, argv + 1));
	cli_parse(&options, &command, MIN(argc, 2), (char *[]){ argv[0], argc > 1 ? argv[1] : NULL, NULL });
	fail(EXIT_USAGE, "\"%s\" is no verb (they are init, put, roll, get, status, check and repair)",
	     show_name(cli_operand(&options, "VERB")).text);
}
