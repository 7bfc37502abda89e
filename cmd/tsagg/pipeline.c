#include "pipeline.h"

#include "post/compute.h"
#include "post/total.h"

#include <stdlib.h>

static struct stage *total_stage(const struct plan *plan)
{
	LIST(size_t) columns = { 0 };
	for (size_t i = 0; i < plan->results.count; i++) {
		const struct result *const result = &plan->results.at[i];
		if (result->function && result->function->gap == GAP_RUNNING)
			LIST_ADD(columns, result->column);
	}
	struct stage *const stage = columns.count > 0 ? total_stage_new(plan->output, columns.at, columns.count) : NULL;
	free(columns.at);
	return stage;
}

static struct stage *fill_stage(const struct plan *plan, enum fill_kind kind, size_t threads)
{
	enum gap *const gaps = NEW(enum gap, plan->output->columns.count);
	for (size_t i = 0; i < plan->results.count; i++) {
		const struct result *const result = &plan->results.at[i];
		gaps[result->column] = result->function ? result->function->gap : GAP_FILLED;
	}
	const struct fill_options options = { .kind = kind,
		                              .range = plan->range,
		                              .is_incremental = plan->spec->is_incremental,
		                              .stale_after = plan->spec->stale_after,
		                              .gaps = gaps,
		                              .resolution = plan->windowing.interval };
	struct stage *const stage = fill_stage_new(plan->output, &options, threads);
	free(gaps);
	return stage;
}

struct stage *post_stages_bind(const struct plan *plan, const struct post_options *options, struct run *run)
{
	/* A condition may depend on the type of a key. */
	if (options->having.count > 0)
		run_await_all_votes(run);
	struct stage *const having = having_stages_bind(plan->output_scope, &options->having);

	struct stage *chain = total_stage(plan);
	for (size_t i = 0; i < plan->results.count; i++) {
		const struct result *const result = &plan->results.at[i];
		if (result->expr)
			stage_append(&chain, compute_stage_new((struct computation){ result->column, result->expr,
			                                                             expr_storage(result->expr) }));
	}
	if (options->fill != FILL_NONE)
		stage_append(&chain, fill_stage(plan, options->fill, run_threads(run)));
	stage_append(&chain, round_stage_new(plan->output, options->precision));
	stage_append(&chain, having);
	return chain;
}
