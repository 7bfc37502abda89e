/* Options. One table entry parses an option, prints its line of --help and so feeds the shell completions. */
#pragma once

#include "base/memory.h"
#include "base/span.h"

/* Where an option's value goes: a variable of the tool, or else a place within what options_parse is given. */
struct option_target {
	void *own;
	size_t offset;
	bool gathers; /* the option may be given again, and its values add up */
};

#define OWN(address) \
	{ \
		.own = (address) \
	}

#define OWN_LIST(address) \
	{ \
		.own = (address), .gathers = true \
	}

struct option_spec {
	char letter;          /* or 0 */
	const char *name;     /* NULL ends a table */
	const char *argument; /* its name in the help, or NULL if it takes none */
	/* Returns NULL, or what is wrong, to follow the quoted argument in a message. */
	const char *(*parse)(void *target, const char *argument);
	struct option_target target;
	const char *help;
};

/* Parsers, with what their target is. */
const char *option_flag(void *target, const char *argument);     /* bool */
const char *option_text(void *target, const char *argument);     /* const char * */
const char *option_list(void *target, const char *argument);     /* const char *; repeats are joined by commas */
const char *option_interval(void *target, const char *argument); /* struct interval */
const char *option_duration(void *target, const char *argument); /* duration: fixed, and zero is allowed */

/* The index of the name that the text spells, in any letter case, or `count`. A NULL name is passed over. */
size_t parse_choice(struct span text, const char *const *names, size_t count);

/* A whole number from `least` to `most`, or false. */
bool parse_count(const char *text, uint64_t least, uint64_t most, uint64_t *count);

/* Options that --help lists under one title. */
struct option_group {
	const char *title;
	const struct option_spec *tables[8]; /* ends with NULL */
};

#define OPTION_GROUP(title, ...) (&(const struct option_group){ title, { __VA_ARGS__ } })

struct command {
	const char *name, *operands, *summary;
	const char *details; /* lines of help below the summary, or NULL */
	const char *examples[2];
	const char *common[16];                /* the options that -h lists, as they are typed; ends with NULL */
	const struct option_group *groups[12]; /* ends with NULL */
};

/* The option that is typed as -x or --name. If there is none, that is a usage error. */
const struct option_spec *option_find(const struct command *command, struct span typed);

typedef LIST(const char *) operand_list;

struct given_option {
	const struct option_spec *option;
	const char *argument;
};
typedef LIST(struct given_option) given_list;

/* Parses argv[1] on, adds each option to `given`, and returns the operands. It answers --help and --version, and exits
 * on a usage error. */
operand_list options_parse(const struct command *command, void *shared, given_list *given, int argc, char **argv);
