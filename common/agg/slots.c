/* The states of a group, and the results that read them. */
#include "agg/plan.h"

#include <stdlib.h>

enum type term_type(const struct term *term)
{
	return term->condition == WHILE_TEXT  ? TYPE_TEXT
	       : term->condition == IF_NUMBER ? TYPE_NUMBER
	                                      : expr_typing(term->operand->expr)->type;
}

static struct term *term_for(struct plan *plan, struct term wanted)
{
	struct term **const chain = wanted.operand ? &wanted.operand->terms : &plan->row_count;
	for (struct term *term = *chain; term; term = term->next)
		if (term->family == wanted.family && term->condition == wanted.condition &&
		    term->counts == wanted.counts)
			return term;
	wanted.offset = plan->state_size;
	wanted.next = *chain;
	*chain = memcpy(arena_take(&plan->result_table.memory, sizeof wanted), &wanted, sizeof wanted);
	LIST_ADD(plan->terms, *chain);
	plan->state_size += wanted.family->size;
	plan->has_counters |= wanted.family->takes == TAKES_STEPS;
	plan->states_grow |= wanted.family->weight != NULL;
	plan->needs_row_time |= wanted.family->needs_row_time;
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

static void check_fits_call(const struct plan *plan, const struct request *request, const struct function *function)
{
	const struct agg_call *const call = plan->call;
	if (call->snapshot && !function->family->remove && !function->family->beats)
		fail(EXIT_CALL, "--snapshot takes count, sum, avg, min and max, and not %s", show(request->typed).text);
	if (function->gap == GAP_RUNNING && call->grid && call->grid->hopping)
		fail(EXIT_CALL, "total does not go with --hop, whose windows would count a step more than once");
}

void plan_add(struct plan *plan, const struct request *request, const struct function *function,
              struct operand *operand, struct operand *counts, struct span subject, bool is_bare)
{
	check_fits_call(plan, request, function);
	struct typing *const typing = operand ? expr_typing(operand->expr) : NULL;
	const bool goes_by_type = function->family->takes == TAKES_VALUES || function->family->takes == TAKES_ORDERED;
	const bool is_late = typing && (goes_by_type || is_bare) && typing_vote(typing) == TYPE_UNKNOWN;
	struct term term = { function->family, operand, counts, .condition = ALWAYS };
	struct result result = { .name = result_name(plan, request, subject),
		                 .shown = request->shown,
		                 .function = function,
		                 .fraction = request->fraction,
		                 .tentative = is_late && is_bare ? typing : NULL,
		                 .suits = request->function ? function->suits : SUITS_NUMBERS };
	if (is_late)
		term.condition = result.suits == SUITS_NUMBERS ? IF_NUMBER : UNLESS_TEXT;
	if (typing && !request->function && function->family->takes == TAKES_ORDERED && !is_late &&
	    typing->type != TYPE_NUMBER)
		typing_declare(typing,
		               TYPE_NUMBER); /* a rollup of a named column is of numbers, whatever they look like */
	result.term = term_for(plan, term);
	if (term.condition == UNLESS_TEXT) {
		term.condition = WHILE_TEXT;
		result.text_term = term_for(plan, term);
	}
	const size_t index = table_add(&plan->result_table, result.name);
	struct column *const column = &plan->result_table.columns.at[index];
	column->inexact = function->gives == GIVES_INEXACT ||
	                  (operand && expr_is_inexact(operand->expr) && function->family->takes != TAKES_VALUES);
	if (function->gives == GIVES_CELL)
		column->typing = typing;
	else
		typing_declare(column->typing, function->gives == GIVES_TEXT ? TYPE_TEXT : TYPE_NUMBER);
	LIST_ADD(plan->results, result);
}

void plan_merge(const struct plan *plan, char *into, const char *from)
{
	for (size_t i = 0; i < plan->terms.count; i++) {
		const struct term *const term = plan->terms.at[i];
		term->family->merge(term, into + term->offset, from + term->offset);
	}
}

void plan_release(const struct plan *plan, char *states)
{
	for (size_t i = 0; i < plan->terms.count; i++)
		if (plan->terms.at[i]->family->release)
			plan->terms.at[i]->family->release(states + plan->terms.at[i]->offset);
}

size_t plan_weight(const struct plan *plan, const char *states)
{
	size_t weight = 0;
	for (size_t i = 0; i < plan->terms.count; i++)
		if (plan->terms.at[i]->family->weight)
			weight += plan->terms.at[i]->family->weight(states + plan->terms.at[i]->offset);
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
	free(plan->terms.at);
	free(plan->results.at);
	free(plan->left_out.at);
}
