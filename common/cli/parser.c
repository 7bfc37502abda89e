#include "cli/parser.h"

#include "base/arena.h"
#include "base/fail.h"
#include "output/stdout.h"
#include "time/interval.h"

#include <stdio.h>
#include <stdlib.h>

const char *option_flag(void *target, const char *argument)
{
	(void)argument;
	*(bool *)target = true;
	return NULL;
}

const char *option_text(void *target, const char *argument)
{
	const char **const text = target;
	if (*text && strcmp(*text, argument) != 0)
		return "follows another value, and the option takes only one";
	*text = argument;
	return NULL;
}

const char *option_list(void *target, const char *argument)
{
	static struct arena joined_lists;
	const char **const list = target;
	const size_t len = *list ? strlen(*list) : 0, size = len + strlen(argument) + sizeof ",";
	char *const joined = arena_alloc(&joined_lists, size);
	(void)snprintf(joined, size, "%s%s%s", len > 0 ? *list : "", len > 0 && (*list)[len - 1] != ',' ? "," : "",
	               argument);
	*list = joined;
	return NULL;
}

const char *option_interval(void *target, const char *argument)
{
	return interval_parse(span_of(argument), false, target);
}

const char *option_duration(void *target, const char *argument)
{
	struct interval interval = { 0 };
	const char *const problem = interval_parse(span_of(argument), true, &interval);
	*(duration *)target = interval.length;
	if (problem)
		return problem;
	return interval.months != 0 ? "has no fixed length (give it in days)" : NULL;
}

size_t parse_choice(struct span text, const char *const *names, size_t count)
{
	size_t index = 0;
	while (index < count && !(names[index] && span_equal_folded(text, span_of(names[index]))))
		index++;
	return index;
}

bool parse_count(const char *text, uint64_t least, uint64_t most, uint64_t *count)
{
	char *end;
	*count = strtoull(text, &end, 10);
	return is_digit(text[0]) && *end == '\0' && *count >= least && *count <= most;
}

static _Noreturn void print_and_exit(struct buf *text)
{
	stdout_write(buf_span(text));
	stdout_close(EXIT_OK);
	buf_free(text);
	_Exit(EXIT_OK);
}

enum { OPTION_WIDTH = 26 };

static _Noreturn void print_help(const struct command *command)
{
	struct buf help = { 0 };
	buf_printf(&help, "usage: %s [options] %s\n%s\n%s", command->name, command->operands, command->summary,
	           command->details ? command->details : "");
	for (const struct option_spec *const *table = command->tables; *table; table++) {
		for (const struct option_spec *option = *table; option->name; option++) {
			char form[64];
			(void)snprintf(form, sizeof form, "%c%c%c --%s %s", option->letter ? '-' : ' ',
			               option->letter ? option->letter : ' ', option->letter ? ',' : ' ', option->name,
			               option->argument ? option->argument : "");
			buf_printf(&help, "  %-*s%s\n", OPTION_WIDTH, form, option->help);
		}
	}
	buf_printf(&help, "  %-*s%s\n  %-*s%s\nexample: %s\n", OPTION_WIDTH, "-h, --help",
	           "show this; the manual has more", OPTION_WIDTH, "    --version", "show the version",
	           command->example);
	print_and_exit(&help);
}

static _Noreturn void print_version(void)
{
	struct buf version = { 0 };
	buf_printf(&version, "%s %s\n", tool_name, VERSION);
	print_and_exit(&version);
}

/* `typed` is -x or --name. */
static const struct option_spec *find_option(const struct command *command, struct span typed)
{
	if (span_equal(typed, SPAN("-h")) || span_equal(typed, SPAN("--help")))
		print_help(command);
	if (span_equal(typed, SPAN("--version")))
		print_version();
	for (const struct option_spec *const *table = command->tables; *table; table++)
		for (const struct option_spec *option = *table; option->name; option++)
			if (typed.ptr[1] == '-' ? span_equal(span_after(typed, 2), span_of(option->name))
			                        : typed.ptr[1] == option->letter)
				return option;
	fail(EXIT_USAGE, "no option %s (--help lists them)", show(typed).text);
}

/* `attached` is what the option's own word holds for an argument, or NULL. */
static void apply(const struct option_spec *option, void *shared, const char *attached, char ***next)
{
	if (attached && !option->argument)
		fail(EXIT_USAGE, "--%s takes no argument", option->name);
	if (option->argument && !attached && !**next)
		fail(EXIT_USAGE, "--%s needs %s", option->name, option->argument);
	const char *argument = attached;
	if (!attached)
		argument = option->argument ? *(*next)++ : "";
	void *const target = option->target.own ? option->target.own : (char *)shared + option->target.offset;
	const char *const problem = option->parse(target, argument);
	if (problem)
		fail(EXIT_USAGE, "--%s \"%s\" %s", option->name, show_name(argument).text, problem);
}

static void parse_letters(const struct command *command, void *shared, const char *letters, char ***next)
{
	for (; *letters; letters++) {
		const char typed[] = { '-', *letters == '-' ? '?' : *letters };
		const struct option_spec *const option = find_option(command, (struct span){ typed, sizeof typed });
		apply(option, shared, option->argument && letters[1] ? letters + 1 : NULL, next);
		if (option->argument)
			break;
	}
}

operand_list options_parse(const struct command *command, void *shared, int argc, char **argv)
{
	operand_list operands = { 0 };
	bool options_ended = false;
	for (char **next = argv + (argc > 0); *next;) {
		const char *const word = *next++;
		if (options_ended || word[0] != '-' || word[1] == '\0') {
			LIST_ADD(operands, word);
		} else if (strcmp(word, "--") == 0) {
			options_ended = true;
		} else if (word[1] == '-') {
			const size_t len = strcspn(word, "=");
			apply(find_option(command, (struct span){ word, len }), shared,
			      word[len] ? word + len + 1 : NULL, &next);
		} else {
			parse_letters(command, shared, word + 1, &next);
		}
	}
	return operands;
}
