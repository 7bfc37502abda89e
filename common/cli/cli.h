/* The options that tools share, and the way from them to the settings of a run. */
#pragma once

#include "cli/parser.h"
#include "output/writer.h"
#include "run/run.h"

struct options {
	struct run_settings settings;
	struct output_options output;
	operand_list operands;
	size_t operands_taken;
	const char *keys, *origin;
	struct interval hop;
	duration delay; /* negative if it is not given */

	/* Arguments that can be read only once all options are known. */
	const char *zone, *input_zone, *now, *since, *until, *bucket;
	LIST(struct span) nulls;
	LIST(struct source) sources;
	given_list given;
	struct buf command;
	struct arena copies;
};

/* Targets for a table: a member of struct options, of its settings, or all of it. */
#define SHARED(member) \
	{ \
		.offset = offsetof(struct options, member) \
	}
#define SHARED_LIST(member) \
	{ \
		.offset = offsetof(struct options, member), .gathers = true \
	}
#define SETTING(member) SHARED(settings.member)
#define ALL_OPTIONS \
	{ \
		.offset = 0, .gathers = true \
	}

/* Tables for an option group. */
extern const struct option_spec input_option_specs[], type_options[], condition_options[], bad_row_options[],
        time_form_options[], time_options[], range_options[], now_options[], zone_options[], grid_options[],
        window_output_options[], key_options[], live_options[], order_options[], state_options[], output_options[],
        resource_options[];

/* The groups of those tables that most tools have. */
extern const struct option_group selection_group, time_group, input_group, output_group, state_group, resource_group;

const char *option_cell_text(void *target, const char *argument); /* option_text, for what goes into a cell */
const char *option_condition(void *target, const char *argument); /* condition_list */
const char *option_precision(void *target, const char *argument); /* int32_t */

/* Parses the arguments, and resolves what follows from the shared options. They last until the process ends, so
 * give them static storage. */
void cli_parse(struct options *options, const struct command *command, int argc, char **argv);

const char *cli_operand(struct options *options, const char *name); /* the next one; without it, a usage error */
struct interval cli_interval_operand(struct options *options);
struct grid cli_grid(const struct options *options, struct interval length); /* with --hop, --origin and -z */

void cli_use_files(struct options *options); /* the operands that are left become the sources, or standard input does */

/* The last step of binding: has the columns voted on if the output needs their types. */
struct stage *cli_writer(const struct options *options, struct run *run, const struct schema *schema);

/* For the files of cli/. */
void resolve_time_options(struct options *options);
void resolve_input_options(struct options *options);
void resolve_state_options(const struct options *options);
void describe_command(struct options *options); /* sets settings.command; call it before the files are taken */
