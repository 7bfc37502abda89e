#include "agg/plan.h"

#include "agg/binder.h"

#include <stdlib.h>

enum type slot_type(const struct agg_slot *slot)
{
	if (slot->condition == WHILE_TEXT)
		return TYPE_TEXT;
	return slot->condition == IF_NUMBER ? TYPE_NUMBER : expr_typing(slot->operand->expr)->type;
}

bool slot_takes_null_words(const struct agg_slot *slot)
{
	const struct typing *const typing = expr_typing(slot->operand->expr);
	return typing->type == TYPE_TEXT && !(slot->ops->takes == TAKES_ORDERED && typing_is_of_quantities(typing));
}

const struct agg_slot *result_slot(const struct result *result)
{
	return result->text_slot && slot_takes_null_words(result->slot) ? result->text_slot : result->slot;
}

static void note_left_out(const struct plan *plan)
{
	for (size_t i = 0; i < plan->left_out.count; i++) {
		const struct typing *const typing = plan->left_out.at[i];
		const struct vote *const vote = &typing->vote;
		if (typing->type != TYPE_TEXT || vote->number_like == 0)
			continue;
		if (vote->durations > 0)
			note("column %s is left out as text, though it has durations (an aggregate such as "
			     "sum(seconds(%s)) reads them)",
			     show(typing->name).text, show(typing->name).text);
		else if (vote->numbers < vote->number_like)
			note("column %s is left out as text, though some of its cells look like numbers (see man "
			     "tstypes)",
			     show(typing->name).text);
		else
			note("column %s is left out as text, though some of its cells look like numbers (--type "
			     "%s=number insists)",
			     show(typing->name).text, show(typing->name).text);
	}
}

void refuse_unsuited(const struct plan *plan, struct span function)
{
	struct buf names = { 0 };
	schema_list_names(plan->input, &names);
	note_left_out(plan);
	fail(EXIT_USAGE, "no column suits %s (the columns are %s; name one, or see --type)", show(function).text,
	     buf_string(&names));
}

void plan_freeze_output(const struct plan *plan)
{
	for (size_t i = 0; i < plan->slots.count; i++)
		if (plan->slots.at[i]->condition != ALWAYS)
			typing_final(expr_typing(plan->slots.at[i]->operand->expr));
	const struct result *unsuited = NULL;
	bool any_shown = false;
	for (const struct result *result = plan->results.at; result < plan->results.at + plan->results.count;
	     result++) {
		struct column *const column = &plan->output->columns.at[result->column];
		if (result->tentative && !type_suits(result->tentative->type, result->suits)) {
			column->role = COLUMN_HIDDEN;
			unsuited = result;
		}
		any_shown |= column->role != COLUMN_HIDDEN;
	}
	if (unsuited && !any_shown)
		refuse_unsuited(plan, span_of(unsuited->function->name));
	note_left_out(plan);
	schema_freeze(plan->output);
}

void plan_free(const struct plan *plan)
{
	scope_free(plan->output_scope);
	schema_free(plan->output);
	free(plan->output_scope);
	free(plan->output);
	free(plan->keys.at);
	free(plan->series.at);
	free(plan->operands.at);
	free(plan->slots.at);
	free(plan->results.at);
	free(plan->left_out.at);
	free((void *)plan);
}
