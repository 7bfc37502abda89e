#include "run/state.h"

#include "base/platform.h"
#include "input/rotation.h"
#include "run/internal.h"
#include "run/state_file.h"
#include "run/unseen.h"
#include "table/saved_types.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

/* For how long after a file was changed its last line may still be growing; or --delay, if that is more. */
#define LINE_FINISHED_WITHIN (5 * 60 * SECOND)

struct state {
	const struct run_settings *settings;
	struct state_file *file;
	int output_fd; /* standard output if it is a regular file, or -1 */
	struct unseen unseen;
	struct source no_input;
	bool has_had_rows; /* in an earlier run. Until then only the command is kept */
	struct input_shape shape;
	struct saved_types *types;
	struct buf section;
};

static void add_section(struct state *state, const char *name)
{
	state_file_add(state->file, name, buf_span(&state->section));
	buf_free(&state->section);
}

static struct decoder required_section(const struct state *state, const char *name)
{
	struct decoder in;
	if (!state_file_find(state->file, name, &in))
		state_file_check(state->file, &(struct decoder){ .failed = true });
	return in;
}

static void check_command(const struct state *state)
{
	if (state_file_is_new(state->file))
		return;
	const struct decoder in = required_section(state, "command");
	const struct span saved = span_between(in.at, in.end);
	if (span_equal(saved, span_of(state->settings->command)))
		return;
	struct buf command = { 0 };
	buf_add(&command, saved);
	fail(EXIT_USAGE, "--state %s belongs to another command (give each its own file, or remove it): %s",
	     show_name(state->settings->state_path).text, show_name(buf_string(&command)).text);
}

/* Every input with new rows stays open, and the first run may have thousands. */
static void allow_many_files(void)
{
	struct rlimit limit;
	if (getrlimit(RLIMIT_NOFILE, &limit) != 0)
		return;
	limit.rlim_cur = limit.rlim_max;
	(void)setrlimit(RLIMIT_NOFILE, &limit);
}

static void find_new_input(struct state *state, struct input_options *input)
{
	if (state->has_had_rows) {
		struct decoder in = required_section(state, "inputs");
		unseen_restore(&state->unseen, &in);
		state_file_check(state->file, &in);
	}
	state->unseen.format = state->has_had_rows ? format_named(state->shape.format) : input->settings.format;
	state->unseen.options = input;
	allow_many_files();
	const size_t count = input->source_count;
	struct source *const sources = memcpy(NEW(struct source, count), input->sources, count * sizeof *sources);
	rotation_sort(sources, count);
	const instant fresh_after = instant_now() - MAX(LINE_FINISHED_WITHIN, state->settings->delay);
	for (size_t i = 0; i < count; i++) {
		/* A pattern such as app.log* may match the state too. */
		struct stat status;
		if (!source_stat(&sources[i], &status) || !state_file_is(state->file, &status))
			unseen_add(&state->unseen, sources[i].path, fresh_after, input->form.now);
	}
	free(sources);
	state->no_input = (struct source){ .path = state->settings->state_path, .text = EMPTY_SPAN };
	input->sources = state->unseen.sources.count > 0 ? state->unseen.sources.at : &state->no_input;
	input->source_count = MAX(state->unseen.sources.count, 1);
}

static int regular_output(void)
{
	struct stat status;
	const bool is_regular = fstat(STDOUT_FILENO, &status) == 0 && S_ISREG(status.st_mode);
	return is_regular ? fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0) : -1;
}

struct state *state_open(const struct run_settings *settings, struct input_options *input)
{
	struct state *const state = NEW(struct state, 1);
	state->settings = settings;
	state->file = state_file_open(settings->state_path);
	state->output_fd = regular_output();
	check_command(state);
	state->types = input->saved_types = saved_types_new();
	input->shape = &state->shape;
	input->decimal_shown = &state->shape.decimal;
	struct decoder in;
	state->has_had_rows = state_file_find(state->file, "shape", &in);
	if (state->has_had_rows) {
		input_shape_decode(&state->shape, &in);
		state_file_check(state->file, &in);
		in = required_section(state, "types");
		saved_types_decode(state->types, &in);
		state_file_check(state->file, &in);
	}
	find_new_input(state, input);
	return state;
}

void state_restore_time(const struct state *state, struct run *run)
{
	if (!state->has_had_rows)
		return;
	struct decoder in = required_section(state, "time");
	run->earlier_watermark = decode_wide(&in);
	run->blocks_before = run->blocks_with_rows = decode_uint(&in);
	run->is_resumed = true;
	run->time_was_typed = decode_uint(&in) != 0;
	run->guessed_time.count = decode_choice(&in, COUNT_OF(run->guessed_time.columns) + 1);
	for (size_t i = 0; i < run->guessed_time.count; i++)
		run->guessed_time.columns[i] = decode_choice(&in, run->schema->columns.count);
	state_file_check(state->file, &in);
}

static void encode_time(const struct run *run, instant watermark, struct buf *out)
{
	encode_wide(out, watermark);
	encode_uint(out, run->blocks_with_rows);
	encode_uint(out, run->time_was_typed);
	encode_uint(out, run->guessed_time.count);
	for (size_t i = 0; i < run->guessed_time.count; i++)
		encode_uint(out, run->guessed_time.columns[i]);
}

void state_restore(struct state *state, struct run *run)
{
	if (!state->has_had_rows)
		return;
	saved_types_apply_late(state->types);
	for (struct stage *stage = run->first_stage; stage; stage = stage->next) {
		if (!stage->ops->restore)
			continue;
		struct decoder in = required_section(state, stage->ops->section);
		stage->ops->restore(stage, &in);
		state_file_check(state->file, &in);
	}
}

void state_save(struct state *state, struct run *run)
{
	const instant now = state->settings->input.form.now;
	buf_add(&state->section, span_of(state->settings->command));
	add_section(state, "command");
	/* A lone line that passed for a header may turn out to be a row, once more lines tell the format. */
	if (!state->has_had_rows && run->report.good_rows == 0)
		return;
	unseen_save(&state->unseen, now, &state->section);
	add_section(state, "inputs");
	/* A clock that was set back must not open a window again. */
	const instant watermark = MAX(run->earlier_watermark, now - state->settings->delay);
	encode_time(run, watermark, &state->section);
	add_section(state, "time");
	input_shape_encode(&state->shape, &state->section);
	add_section(state, "shape");
	saved_types_encode(state->types, &state->section);
	add_section(state, "types");
	for (struct stage *stage = run->first_stage; stage; stage = stage->next) {
		if (!stage->ops->save)
			continue;
		stage->ops->save(stage, watermark, &state->section);
		add_section(state, stage->ops->section);
	}
}

void state_commit(struct state *state)
{
	/* After a power cut, the state must not tell of rows that the output has lost. */
	if (state->output_fd >= 0 && platform_sync(state->output_fd) != 0 && errno != EINVAL)
		fail(EXIT_DATA, "cannot write to standard output: %s", strerror(errno));
	state_file_commit(state->file);
}

void state_close(struct state *state)
{
	if (!state)
		return;
	if (state->output_fd >= 0)
		(void)close(state->output_fd);
	unseen_free(&state->unseen);
	input_shape_free(&state->shape);
	saved_types_free(state->types);
	state_file_close(state->file);
	free(state);
}
