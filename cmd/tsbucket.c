/* tsbucket: put each row in its time window. */
#include "cli/cli.h"

#include "input/line_mark.h"
#include "output/tsv.h"
#include "run/windowing.h"

#include <stdlib.h>

static struct options options;
static bool keep;

static const struct option_spec own_options[] = {
	{ 'k', "keep", NULL, option_flag, OWN(&keep), "keep the time column too, after bucket" },
	{ 0 },
};

static const struct command command = {
	.name = "tsbucket",
	.operands = "INTERVAL [FILE...]",
	.summary = "Replace each row's time by the start of its window: 30s, 5m, 1h, 1d, week...",
	.examples = { "tsbucket 5m cpu.tsv | tsagg -g host avg", "tsbucket -k -z Europe/Berlin 1d app.log" },
	.common = { "-k", "--hop", "--origin", "-w", "--since", "--until", "-z", "-t", "-f", "-o" },
	.groups = { OPTION_GROUP("Windows", own_options, window_output_options, grid_options), &selection_group,
	            &time_group, &input_group, &output_group, &state_group, &resource_group },
};

/* What becomes of one cell. The rest of a row is copied as it is. */
struct edit {
	size_t column;
	enum { PUT_BUCKET, PUT_BUCKET_BEFORE, PUT_INTERVAL, REMOVE } kind;
};

/* Its next stage is the writer, which takes the edited lines as they are. */
struct bucketing {
	struct stage stage;
	size_t threads;
	struct windowing windowing;
	LIST(struct edit) edits; /* from left to right */
	struct time_style style;
	struct local {
		struct window_cursor cursor;
		struct time_writer *writer;
		instant listed_pane;
		LIST(struct span) buckets;
		struct arena texts;
	} * locals;
};

static void write_row(const struct bucketing *bucketing, const struct batch *batch, size_t row, struct span bucket,
                      struct buf *out)
{
	const struct span whole = batch->rows[row];
	const char *from = whole.ptr;
	const size_t start = out->len;
	char *to = buf_reserve(out, whole.len + bucket.len + INTERVAL_TEXT_MAX);
	for (size_t i = 0; i < bucketing->edits.count; i++) {
		const struct edit edit = bucketing->edits.at[i];
		const struct span cell = batch->cells[edit.column][row];
		to = copy_padded(to, span_between(from, cell.ptr));
		from = edit.kind == PUT_BUCKET_BEFORE ? cell.ptr : span_end(cell);
		if (edit.kind != REMOVE)
			to = copy_padded(to, edit.kind == PUT_INTERVAL ? bucketing->windowing.interval : bucket);
		if (edit.kind == PUT_BUCKET_BEFORE)
			*to++ = '\t';
		/* A removed cell takes one tab with it. */
		if (edit.kind == REMOVE && from < span_end(whole))
			from++;
		else if (edit.kind == REMOVE)
			to--;
	}
	to = copy_padded(to, span_between(from, span_end(whole)));
	*to++ = '\n';
	buf_commit(out, to);
	if (UNLIKELY(may_lose_start(out->ptr[start])))
		tsv_check_line(bucketing->stage.next, out, start);
}

static bool any_may_lose_start(const struct batch *batch)
{
	for (size_t row = 0; row < batch->count; row++)
		if (may_lose_start(batch->rows[row].ptr[0]))
			return true;
	return false;
}

/* write_row for the usual single edit, from `row` on while the window stays. Returns the first row of another. */
static NEVER_INLINE size_t write_replaced(const struct batch *batch, const struct span *cells, const instant *starts,
                                          size_t row, struct span bucket, struct buf *out)
{
	const struct span *const rows = batch->rows;
	const size_t count = batch->count;
	const instant start = starts[row];
	/* The rows lie in order in one piece of memory. */
	char *to = buf_reserve(out,
	                       (size_t)(span_end(rows[count - 1]) - rows[row].ptr) + (count - row) * (bucket.len + 1));
	do {
		const struct span whole = rows[row], cell = cells[row];
		if (cell.ptr > whole.ptr)
			to = copy_padded(to, span_between(whole.ptr, cell.ptr));
		to = copy_padded(copy_padded(to, bucket), span_between(span_end(cell), span_end(whole)));
		*to++ = '\n';
	} while (++row < count && starts[row] == start);
	buf_commit(out, to);
	return row;
}

/* Every row of a pane is in the same windows. */
static void list_windows(const struct grid *grid, struct local *local, instant pane)
{
	local->listed_pane = pane;
	local->buckets.count = 0;
	arena_reset(&local->texts);
	for (struct window window = grid_first(grid, pane); window.start <= pane; window = grid_next(grid, window))
		LIST_ADD(local->buckets,
		         arena_copy_padded(&local->texts, time_writer_text(local->writer, window.start)));
}

static void write_hopping(const struct bucketing *bucketing, const struct batch *batch, size_t row, instant pane)
{
	struct local *const local = &bucketing->locals[batch->worker->index];
	if (pane != local->listed_pane)
		list_windows(bucketing->windowing.grid, local, pane);
	for (size_t i = 0; i < local->buckets.count; i++) {
		write_row(bucketing, batch, row, local->buckets.at[i],
		          writer_lines(bucketing->stage.next, batch->worker));
		writer_commit_lines(bucketing->stage.next, batch->worker);
	}
}

static void push(struct stage *stage, struct batch *batch)
{
	const struct bucketing *const bucketing = (struct bucketing *)stage;
	struct local *const local = &bucketing->locals[batch->worker->index];
	struct buf *const out = writer_lines(stage->next, batch->worker);
	if (!local->writer)
		*local = (struct local){ .writer = time_writer_new(bucketing->style), .listed_pane = NO_TIME };
	const instant *const starts = windowing_panes(&bucketing->windowing, &local->cursor, batch);
	const struct edit first = bucketing->edits.at[0];
	const bool only_replaces = bucketing->edits.count == 1 && first.kind == PUT_BUCKET && !batch->any_dropped &&
	                           (first.column == 0 || !any_may_lose_start(batch));
	for (size_t row = 0, end; row < batch->count; row = end) {
		end = row + 1;
		if (batch->dropped[row])
			continue;
		if (bucketing->windowing.grid->hopping) {
			write_hopping(bucketing, batch, row, starts[row]);
		} else if (only_replaces) {
			end = write_replaced(batch, batch->cells[first.column], starts, row,
			                     time_writer_text(local->writer, starts[row]), out);
		} else {
			write_row(bucketing, batch, row, time_writer_text(local->writer, starts[row]), out);
		}
	}
	writer_commit_lines(stage->next, batch->worker);
}

static void release(struct stage *stage)
{
	struct bucketing *const bucketing = (struct bucketing *)stage;
	for (size_t thread = 0; thread < bucketing->threads; thread++) {
		time_writer_free(bucketing->locals[thread].writer);
		free(bucketing->locals[thread].buckets.at);
		arena_free(&bucketing->locals[thread].texts);
	}
	free(bucketing->locals);
	free(bucketing->edits.at);
}

/* Chooses the edits, and adds the columns that they give to the output. */
static void plan_edits(struct bucketing *bucketing, const struct schema *input, struct schema *output)
{
	const struct time_column *const time = &bucketing->windowing.time;
	const struct span bucket = options.settings.bucket;
	if (keep && schema_exact(input, bucket) != NO_COLUMN)
		fail(EXIT_USAGE, "-k would give two columns the name %s (--bucket names the new one)",
		     show(bucket).text);
	for (size_t column = 0; column < input->columns.count; column++) {
		const bool is_removed = time_column_has(time, column) && !keep;
		if (column == time->columns[0]) {
			LIST_ADD(bucketing->edits, (struct edit){ column, keep ? PUT_BUCKET_BEFORE : PUT_BUCKET });
			const size_t added =
			        schema_add_column(output, (struct column){ bucket, .role = COLUMN_WINDOW });
			typing_declare(output->columns.at[added].typing, TYPE_TIME);
		} else if (is_removed || column == bucketing->windowing.resolution_column) {
			LIST_ADD(bucketing->edits, (struct edit){ column, is_removed ? REMOVE : PUT_INTERVAL });
		}
		if (!is_removed)
			schema_add_column(output, input->columns.at[column]);
	}
	schema_freeze(output);
}

static struct stage *bucketing_bind(struct run *run, const struct grid *grid, struct schema *output)
{
	static const struct stage_ops ops = { .push = push, .release = release };
	struct bucketing *const bucketing = STAGE_NEW(struct bucketing, &ops);
	bucketing->threads = run_threads(run);
	bucketing->locals = NEW(struct local, bucketing->threads);
	run_projection(run)->whole_rows = true;
	windowing_init(&bucketing->windowing, run, grid);
	windowing_replace_bucket(&bucketing->windowing, run, (struct interval){ 0 });
	bucketing->style = windowing_style(&bucketing->windowing, run);
	run_bind_where(run);
	plan_edits(bucketing, run_schema(run), output);
	return &bucketing->stage;
}

int main(int argc, char **argv)
{
	tool_name = command.name;
	cli_parse(&options, &command, argc, argv);
	const struct grid grid = cli_grid(&options, cli_interval_operand(&options));
	output_check(&options.output, false);
	cli_use_files(&options);
	options.settings.streams = true;

	struct run *const run = run_open(&options.settings);
	struct schema output = { 0 };
	struct stage *chain = bucketing_bind(run, &grid, &output);
	stage_append(&chain, cli_writer(&options, run, &output));
	run_rows(run, chain);

	stage_free(chain);
	schema_free(&output);
	return run_exit(run);
}
