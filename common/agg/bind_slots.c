/* The states of a group, and the results that read them. */
#include "agg/binder.h"

static struct agg_slot *slot_for(struct binder *binder, struct agg_slot wanted)
{
	struct plan *const plan = binder->plan;
	struct agg_slot **const chain = wanted.operand ? &wanted.operand->slots : &binder->row_count;
	for (struct agg_slot *slot = *chain; slot; slot = slot->next)
		if (slot->ops == wanted.ops && slot->condition == wanted.condition && slot->counts == wanted.counts)
			return slot;
	wanted.offset = plan->state_size;
	wanted.next = *chain;
	*chain = memcpy(arena_alloc(&plan->output->memory, sizeof wanted), &wanted, sizeof wanted);
	LIST_ADD(plan->slots, *chain);
	plan->state_size += wanted.ops->size;
	plan->has_series |= wanted.ops->add_steps != NULL;
	plan->states_grow |= wanted.ops->grows;
	plan->states_have_heap |= wanted.ops->heap_bytes != NULL;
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
	const struct span kept = arena_copy(&plan->output->memory, buf_span(&name));
	buf_free(&name);
	return kept;
}

static void check_fits_spec(const struct plan *plan, const struct request *request, const struct agg_function *function)
{
	const struct agg_spec *const spec = plan->spec;
	if (spec->snapshot && !function->ops->apply_saved && !function->ops->beats)
		fail(EXIT_USAGE, "--snapshot takes count, sum, avg, min and max, and not %s",
		     show(request->typed).text);
	const bool holds = function->ops->takes == TAKES_HOLDS;
	if (holds && spec->session_gap > 0)
		fail(EXIT_USAGE,
		     "%s holds each reading until the next, across any gap, so it does not go with --session",
		     show(request->typed).text);
	if (holds && plan->has_windows && !spec->grid)
		fail(EXIT_USAGE, "%s must know where each window ends, so it needs -i, or no windows",
		     show(request->typed).text);
	if (holds && plan->ending)
		fail(EXIT_USAGE, "%s holds each reading from its time on, so it does not go with --ending",
		     show(request->typed).text);
	if (function->gap == GAP_RUNNING && spec->grid && spec->grid->hopping)
		fail(EXIT_USAGE, "total does not go with --hop, whose windows would count a step more than once");
}

size_t bind_output_column(struct binder *binder, struct column column)
{
	struct schema *const output = binder->plan->output;
	if (column.role != COLUMN_HIDDEN && schema_exact(output, column.name) != NO_COLUMN)
		fail(EXIT_USAGE, "two outputs have the name %s (NAME=... gives one another)", show(column.name).text);
	return schema_add_column(output, column);
}

static size_t add_function_column(struct binder *binder, const struct request *request,
                                  const struct agg_function *function, const struct operand *operand,
                                  struct span subject)
{
	const bool is_of_values = function->ops->takes == TAKES_VALUES;
	struct column column = { .name = result_name(binder->plan, request, subject),
		                 .role = request->shown ? COLUMN_VALUE : COLUMN_HIDDEN,
		                 .storage = AS_NUMBERS,
		                 .inexact = function->gives == GIVES_INEXACT ||
		                            (operand && expr_is_inexact(operand->expr) && !is_of_values) };
	if (function->gives == GIVES_CELL && operand) {
		column.is_minimum = function->ops->takes_lowest && !is_of_values;
		column.typing = expr_typing(operand->expr);
		if (is_of_values || !expr_computes_number(operand->expr))
			column.storage = AS_CELLS;
		return bind_output_column(binder, column);
	}
	column.typing = schema_new_typing(binder->plan->output, column.name);
	if (function->gives == GIVES_TIME) {
		typing_declare(column.typing, TYPE_TIME);
		column.storage = AS_TIMES;
		column.inexact = false;
		return bind_output_column(binder, column);
	}
	typing_declare(column.typing, function->gives == GIVES_TEXT ? TYPE_TEXT : TYPE_NUMBER);
	if (function->gives == GIVES_TEXT)
		column.storage = AS_CELLS;
	return bind_output_column(binder, column);
}

void bind_function(struct binder *binder, const struct request *request, const struct agg_function *function,
                   struct operand *operand, struct operand *counts, struct span subject, bool is_bare)
{
	struct plan *const plan = binder->plan;
	check_fits_spec(plan, request, function);
	struct typing *const typing = operand ? expr_typing(operand->expr) : NULL;
	const bool goes_by_type = function->ops->takes == TAKES_VALUES || function->ops->takes == TAKES_ORDERED;
	const bool is_late = typing && (goes_by_type || is_bare) && expr_await_vote(operand->expr) == TYPE_UNKNOWN;
	struct agg_slot slot = { function->ops, operand, counts, .condition = ALWAYS };
	struct result result = { .column = add_function_column(binder, request, function, operand, subject),
		                 .function = function,
		                 .fraction = request->fraction,
		                 .tentative = is_late && is_bare ? typing : NULL,
		                 .suits = request->function ? function->suits : SUITS_NUMBERS };
	if (is_late)
		slot.condition = result.suits == SUITS_NUMBERS ? IF_NUMBER : UNLESS_TEXT;
	/* A rollup of a named column is of numbers, whatever they look like. */
	const bool is_rollup_extreme = !request->function && function->ops->takes == TAKES_ORDERED;
	if (typing && is_rollup_extreme && !is_late && typing->type != TYPE_NUMBER)
		typing_declare(typing, TYPE_NUMBER);
	result.slot = slot_for(binder, slot);
	if (slot.condition == UNLESS_TEXT) {
		slot.condition = WHILE_TEXT;
		result.text_slot = slot_for(binder, slot);
	}
	LIST_ADD(plan->results, result);
}
