/* Runs a tool's own main within the fuzzer's process. The linker sends its exits, its heap and its standard streams
 * here, and each run starts as a new process would, so the tools need no switch for fuzzing. */
#pragma once

#include "base/span.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

typedef int tool_main(int argc, char **argv);
tool_main tsbucket_main, tsagg_main, tssuppress_main, tstop_main, tscalc_main, tstier_main;

enum { WORDS_MAX = 24, OUTPUT_KEPT = 1 << 16 };

struct tool_call {
	tool_main *main;
	const char *words[WORDS_MAX]; /* the arguments */
};

struct outcome {
	int status;
	size_t len;
	char output[OUTPUT_KEPT]; /* a tool that writes more is stopped, with the status TOO_MUCH_OUTPUT */
};
enum { TOO_MUCH_OUTPUT = -1 };

/* Standard input gives at most `piece` bytes for each read. A failure must come with a message, and no message may
 * hold a control character. No other code of the tools may be in use, since their variables are reset. */
void tool_run(const struct tool_call *call, struct span input, size_t piece, struct outcome *outcome);

static inline struct span output_of(const struct outcome *outcome)
{
	return (struct span){ outcome->output, outcome->len };
}

/* A copy that ends with a NUL, and then with no more than a cell's padding, so that ASan sees a read past that. */
char *padded_copy(struct span text); /* the caller frees it */

#define CHECK(claim) ((claim) ? (void)0 : refuted(#claim))
_Noreturn void refuted(const char *claim);
