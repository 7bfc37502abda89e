/* The states of a group, and the results that read them. */
#include "agg/plan.h"

#include <stdlib.h>

enum type slot_type(const struct agg_slot *slot)
{
	return slot->condition == WHILE_TEXT  ? TYPE_TEXT
	       : slot->condition == IF_NUMBER ? TYPE_NUMBER
	                                      : expr_typing(slot->operand->expr)->type;
}

static struct agg_slot *slot_for(struct plan *plan, struct agg_slot wanted)
{
	struct agg_slot **const chain = wanted.operand ? &wanted.operand->slots : &plan->row_count;
	for (struct agg_slot *slot = *chain; slot; slot = slot->next)
		if (slot->ops == wanted.ops && slot->condition == wanted.condition && slot->counts == wanted.counts)
			return slot;
	wanted.offset = plan->state_size;
	wanted.next = *chain;
	*chain = memcpy(arena_alloc(&plan->result_table.memory, sizeof wanted), &wanted, sizeof wanted);
	LIST_ADD(plan->slots, *chain);
	plan->state_size += wanted.ops->size;
	plan->has_counters |= wanted.ops->takes == TAKES_STEPS;
	plan->states_grow |= wanted.ops->weight != NULL;
	plan->needs_row_time |= wanted.ops->needs_row_time;
	return *chain;
}

static struct span result_name(struct plan *plan, const struct request *request, struct span subject)
{
	if (request->name.ptr || !subject.ptr)
		return request->name.ptr ? request->name : request->typed;
	struct buf name = { 0 };
	buf_add(&name, request->typed);
	buf_add_byte(&name, '_');
	buf_add(&name, subject);
	const struct span kept = arena_copy(&plan->result_table.memory, buf_span(&name));
	buf_free(&name);
	return kept;
}

static void check_fits_spec(const struct plan *plan, const struct request *request, const struct agg_function *function)
{
	const struct agg_spec *const spec = plan->spec;
	if (spec->snapshot && !function->ops->remove && !function->ops->beats)
		fail(EXIT_USAGE, "--snapshot takes count, sum, avg, min and max, and not %s",
		     show(request->typed).text);
	if (function->gap == GAP_RUNNING && spec->grid && spec->grid->hopping)
		fail(EXIT_USAGE, "total does not go with --hop, whose windows would count a step more than once");
}

void plan_add(struct plan *plan, const struct request *request, const struct agg_function *function,
              struct operand *operand, struct operand *counts, struct span subject, bool is_bare)
{
	check_fits_spec(plan, request, function);
	struct typing *const typing = operand ? expr_typing(operand->expr) : NULL;
	const bool goes_by_type = function->ops->takes == TAKES_VALUES || function->ops->takes == TAKES_ORDERED;
	const bool is_late = typing && (goes_by_type || is_bare) && typing_await_vote(typing) == TYPE_UNKNOWN;
	struct agg_slot slot = { function->ops, operand, counts, .condition = ALWAYS };
	struct result result = { .name = result_name(plan, request, subject),
		                 .shown = request->shown,
		                 .function = function,
		                 .fraction = request->fraction,
		                 .tentative = is_late && is_bare ? typing : NULL,
		                 .suits = request->function ? function->suits : SUITS_NUMBERS };
	if (is_late)
		slot.condition = result.suits == SUITS_NUMBERS ? IF_NUMBER : UNLESS_TEXT;
	if (typing && !request->function && function->ops->takes == TAKES_ORDERED && !is_late &&
	    typing->type != TYPE_NUMBER)
		typing_declare(typing,
		               TYPE_NUMBER); /* a rollup of a named column is of numbers, whatever they look like */
	result.slot = slot_for(plan, slot);
	if (slot.condition == UNLESS_TEXT) {
		slot.condition = WHILE_TEXT;
		result.text_slot = slot_for(plan, slot);
	}
	const size_t index = table_add(&plan->result_table, result.name);
	struct column *const column = &plan->result_table.columns.at[index];
	column->inexact = function->gives == GIVES_INEXACT ||
	                  (operand && expr_is_inexact(operand->expr) && function->ops->takes != TAKES_VALUES);
	if (function->gives == GIVES_CELL)
		column->typing = typing;
	else
		typing_declare(column->typing, function->gives == GIVES_TEXT ? TYPE_TEXT : TYPE_NUMBER);
	LIST_ADD(plan->results, result);
}

void plan_merge(const struct plan *plan, char *into, const char *from)
{
	for (size_t i = 0; i < plan->slots.count; i++) {
		const struct agg_slot *const slot = plan->slots.at[i];
		slot->ops->merge(slot, into + slot->offset, from + slot->offset);
	}
}

void plan_release(const struct plan *plan, char *states)
{
	for (size_t i = 0; i < plan->slots.count; i++)
		if (plan->slots.at[i]->ops->release)
			plan->slots.at[i]->ops->release(states + plan->slots.at[i]->offset);
}

size_t plan_weight(const struct plan *plan, const char *states)
{
	size_t weight = 0;
	for (size_t i = 0; i < plan->slots.count; i++)
		if (plan->slots.at[i]->ops->weight)
			weight += plan->slots.at[i]->ops->weight(states + plan->slots.at[i]->offset);
	return weight;
}

void plan_free(struct plan *plan)
{
	scope_free(&plan->result_scope);
	scope_free(&plan->input);
	table_free(&plan->result_table);
	free(plan->keys.at);
	free(plan->series.at);
	free(plan->operands.at);
	free(plan->operand_of_column);
	free(plan->slots.at);
	free(plan->results.at);
	free(plan->left_out.at);
}
