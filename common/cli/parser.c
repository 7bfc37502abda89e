#include "cli/parser.h"

#include "base/arena.h"
#include "base/fail.h"
#include "cli/help.h"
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
	*(const char **)target = argument;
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

const struct option_spec *option_find(const struct command *command, struct span typed)
{
	const bool is_long = typed.ptr[1] == '-';
	for (const struct option_group *const *group = command->groups; *group; group++)
		for (const struct option_spec *const *table = (*group)->tables; *table; table++)
			for (const struct option_spec *option = *table; option->name; option++)
				if (is_long ? span_equal(span_after(typed, 2), span_of(option->name))
				            : typed.ptr[1] == option->letter)
					return option;
	fail(EXIT_USAGE, "no option %s (--help lists them)", show(typed).text);
}

struct option_parser {
	const struct command *command;
	void *shared;
	char **next; /* the words that are left */
	given_list *given;
};

static const struct option_spec *find_or_answer(const struct command *command, struct span typed)
{
	if (span_equal(typed, SPAN("-h")))
		help_print_short(command);
	if (span_equal(typed, SPAN("--help")))
		help_print_full(command);
	if (span_equal(typed, SPAN("--version")))
		help_print_version();
	return option_find(command, typed);
}

static void refuse_second_value(const struct option_parser *parser, const struct option_spec *option,
                                const char *argument)
{
	for (size_t i = 0; i < parser->given->count; i++) {
		const struct given_option earlier = parser->given->at[i];
		if (earlier.option != option)
			continue;
		if (strcmp(earlier.argument, argument) == 0)
			return;
		fail(EXIT_USAGE, "--%s is given twice, as \"%s\" and \"%s\", and takes only one value", option->name,
		     show_name(earlier.argument).text, show_name(argument).text);
	}
}

/* `attached` is what the option's own word holds for an argument, or NULL. */
static void apply(struct option_parser *parser, const struct option_spec *option, const char *attached)
{
	if (attached && !option->argument)
		fail(EXIT_USAGE, "--%s takes no argument", option->name);
	if (option->argument && !attached && !*parser->next)
		fail(EXIT_USAGE, "--%s needs %s", option->name, option->argument);
	const char *argument = attached;
	if (!attached)
		argument = option->argument ? *parser->next++ : "";
	if (!option->target.gathers)
		refuse_second_value(parser, option, argument);
	LIST_ADD(*parser->given, (struct given_option){ option, argument });
	void *const target = option->target.own ? option->target.own : (char *)parser->shared + option->target.offset;
	const char *const problem = option->parse(target, argument);
	if (problem)
		fail(EXIT_USAGE, "--%s \"%s\" %s", option->name, show_name(argument).text, problem);
}

static void parse_letters(struct option_parser *parser, const char *letters)
{
	for (; *letters; letters++) {
		const char typed[] = { '-', *letters == '-' ? '?' : *letters };
		const struct option_spec *const option =
		        find_or_answer(parser->command, (struct span){ typed, sizeof typed });
		apply(parser, option, option->argument && letters[1] ? letters + 1 : NULL);
		if (option->argument)
			break;
	}
}

operand_list options_parse(const struct command *command, void *shared, given_list *given, int argc, char **argv)
{
	struct option_parser parser = {
		.command = command, .shared = shared, .given = given, .next = argv + (argc > 0)
	};
	operand_list operands = { 0 };
	bool options_ended = false;
	while (*parser.next) {
		const char *const word = *parser.next++;
		if (options_ended || word[0] != '-' || word[1] == '\0') {
			LIST_ADD(operands, word);
		} else if (strcmp(word, "--") == 0) {
			options_ended = true;
		} else if (word[1] == '-') {
			const size_t len = strcspn(word, "=");
			apply(&parser, find_or_answer(command, (struct span){ word, len }),
			      word[len] ? word + len + 1 : NULL);
		} else {
			parse_letters(&parser, word + 1);
		}
	}
	return operands;
}
