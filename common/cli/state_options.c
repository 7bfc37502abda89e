/* --state, and the text by which its file knows its command again. */
#include "cli/cli.h"
#include "time/bound.h"

const struct option_spec state_options[] = {
	{ 0, "state", "FILE", option_text, SETTING(state_path), "go on where the last run with this FILE stopped" },
	{ 0 },
};

void resolve_state_options(const struct options *options)
{
	const struct run_settings *const settings = &options->settings;
	if (!settings->state_path)
		return;
	if (!settings->state_path[0] || strcmp(settings->state_path, "-") == 0)
		fail(EXIT_USAGE, "--state needs the name of a file");
	if (settings->live)
		fail(EXIT_USAGE, "--state does not go with --live");
	if (options->until && bound_is_relative(options->until, settings->zone, settings->input.form.now))
		fail(EXIT_USAGE, "--state would skip the rows after --until \"%s\" for good (--delay waits for rows)",
		     show_name(options->until).text);
}

static bool changes_results(const struct option_spec *option)
{
	static const char *const harmless[] = { "delay",  "empty",  "exit-status", "memory", "now",   "omit-header",
		                                "output", "reject", "skip-bad",    "sorted", "state", "threads" };
	return parse_choice(span_of(option->name), harmless, COUNT_OF(harmless)) == COUNT_OF(harmless);
}

/* As a shell would take it. */
static void add_word(struct buf *text, const char *word)
{
	bool is_plain = word[0] != '\0';
	for (const char *at = word; *at; at++)
		is_plain &= is_letter_or_digit(*at) || strchr("+,-./:=@_", *at);
	buf_add(text, is_plain ? SPAN(" ") : SPAN(" '"));
	for (const char *at = word; *at; at++)
		buf_add(text, *at == '\'' ? SPAN("'\\''") : (struct span){ at, 1 });
	if (!is_plain)
		buf_add_byte(text, '\'');
}

/* Repeats of one option keep their order, which may matter. */
static void sort_by_name(given_list *given)
{
	for (size_t sorted = 1; sorted < given->count; sorted++) {
		const struct given_option next = given->at[sorted];
		size_t place = sorted;
		for (; place > 0 && strcmp(given->at[place - 1].option->name, next.option->name) > 0; place--)
			given->at[place] = given->at[place - 1];
		given->at[place] = next;
	}
}

void describe_command(struct options *options)
{
	struct buf *const text = &options->command;
	buf_add(text, span_of(tool_name));
	sort_by_name(&options->given);
	for (size_t i = 0; i < options->given.count; i++) {
		const struct given_option given = options->given.at[i];
		if (!changes_results(given.option))
			continue;
		buf_printf(text, " --%s", given.option->name);
		if (given.option->argument)
			add_word(text, given.argument);
	}
	for (size_t i = 0; i < options->operands_taken; i++)
		add_word(text, options->operands.at[i]);
	options->settings.command = buf_string(text);
}
