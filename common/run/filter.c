#include "run/filter.h"

struct filter {
	struct stage stage;
	const struct expr *condition;
};

static void push(struct stage *stage, struct batch *batch)
{
	expr_filter(((const struct filter *)stage)->condition, batch);
	batch_remove_dropped(batch);
	stage_push(stage->next, batch);
}

struct stage *filter_stages_bind(struct scope *scope, const char *option, const condition_list *conditions)
{
	static const struct stage_ops ops = { .push = push };
	struct stage *chain = NULL;
	for (size_t i = 0; i < conditions->count; i++) {
		const struct expr *const condition = expr_bind_condition(scope, option, conditions->at[i]);
		struct filter *const filter = STAGE_NEW(struct filter, &ops);
		filter->condition = condition;
		stage_append(&chain, &filter->stage);
	}
	return chain;
}
