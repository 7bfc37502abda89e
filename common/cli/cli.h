/* The options that tools share, and the way from them to a run. A process has one call. */
#pragma once

#include "cli/options.h"
#include "run/run.h"

enum output_style { STYLE_TSV, STYLE_TABLE, STYLE_CHART };

struct call {
	struct run_settings settings;
	operand_list operands;
	size_t operands_taken;
	const char *where, *keys, *origin;
	struct interval hop;
	duration delay; /* negative if it is not given */
	enum output_style style;
	bool omit_header;
};

extern struct call call;

/* Tables for struct command. */
extern const struct option_spec input_option_specs[], time_options[], range_options[], now_options[], zone_options[],
        grid_options[], window_output_options[], key_options[], live_options[], output_options[], thread_options[];

const char *option_cell_text(void *target, const char *argument); /* option_text, for what goes into a cell */
const char *option_condition(void *target, const char *argument); /* const char *; given twice, both must hold */

/* Parses the arguments, and settles what follows from the shared options. */
void cli_parse(const struct command *command, int argc, char **argv);

const char *cli_operand(const char *name); /* the next one; without it it is a usage error */
struct interval cli_interval_operand(void);
struct grid cli_grid(struct interval length); /* with --hop, --origin and -z */

void cli_use_files(void); /* the operands that are left become the sources, or standard input does */
struct output *cli_output(bool may_chart);
