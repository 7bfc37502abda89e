#include "cli/help.h"

#include "base/fail.h"
#include "output/stdout.h"

#include <stdio.h>
#include <stdlib.h>

static _Noreturn void print_and_exit(struct buf *text)
{
	stdout_write(buf_span(text));
	stdout_close(EXIT_OK);
	buf_free(text);
	_Exit(EXIT_OK);
}

/* cmd/completions.awk reads these lines, by column. */
static void add_option(struct buf *help, const struct option_spec *option)
{
	enum { FORM_WIDTH = 26 };
	char letter[sizeof "-x,"] = "", form[64];
	if (option->letter)
		(void)snprintf(letter, sizeof letter, "-%c,", option->letter);
	(void)snprintf(form, sizeof form, "%3s --%s %s", letter, option->name,
	               option->argument ? option->argument : "");
	buf_printf(help, "  %-*s%s\n", FORM_WIDTH, form, option->help);
}

static void add_usage(struct buf *help, const struct command *command)
{
	buf_printf(help, "usage: %s [options] %s\n%s\n%s", command->name, command->operands, command->summary,
	           command->details ? command->details : "");
}

static void add_examples(struct buf *help, const struct command *command)
{
	buf_printf(help, "\nExamples:\n");
	for (size_t i = 0; i < COUNT_OF(command->examples); i++)
		buf_printf(help, "  $ %s\n", command->examples[i]);
}

static int length_of_page_name(const struct command *command)
{
	return (int)strcspn(command->name, " ");
}

void help_print_short(const struct command *command)
{
	struct buf help = { 0 };
	add_usage(&help, command);
	if (command->common[0])
		buf_printf(&help, "\n");
	for (const char *const *name = command->common; *name; name++)
		add_option(&help, option_find(command, span_of(*name)));
	add_examples(&help, command);
	buf_printf(&help, "--help lists every option, and man %.*s explains them.\n", length_of_page_name(command),
	           command->name);
	print_and_exit(&help);
}

void help_print_full(const struct command *command)
{
	static const struct option_spec about[] = {
		{ .letter = 'h', .name = "help", .help = "-h shows the common options, --help all" },
		{ .name = "version", .help = "show the version" },
	};
	struct buf help = { 0 };
	add_usage(&help, command);
	for (const struct option_group *const *group = command->groups; *group; group++) {
		buf_printf(&help, "\n%s:\n", (*group)->title);
		for (const struct option_spec *const *table = (*group)->tables; *table; table++)
			for (const struct option_spec *option = *table; option->name; option++)
				add_option(&help, option);
	}
	buf_printf(&help, "\nHelp:\n");
	for (size_t i = 0; i < COUNT_OF(about); i++)
		add_option(&help, &about[i]);
	add_examples(&help, command);
	buf_printf(&help, "man %.*s explains more.\n", length_of_page_name(command), command->name);
	print_and_exit(&help);
}

void help_print_version(void)
{
	struct buf version = { 0 };
	buf_printf(&version, "%s %s\n", tool_name, VERSION);
	print_and_exit(&version);
}
