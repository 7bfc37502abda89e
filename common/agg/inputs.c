#include "agg/inputs.h"

#include "value/arithmetic.h"

/* What has been read of one operand in this batch, so that sum, min and max read it once. */
struct operand_values {
	const struct span *texts, *values[2]; /* values as text, and as any other type */
	const struct number *numbers;
	const instant *times;
	const struct order_key *keys;
	bool signs_are_checked, all_positive;
};

struct reader {
	const struct agg_spec *spec;
	struct evaluation at;
	struct operand_values *read;
};

static const struct span *texts_of(const struct reader *reader, const struct operand *operand)
{
	struct operand_values *const read = &reader->read[operand->index];
	if (!read->texts)
		read->texts = expr_cells(operand->expr, reader->at);
	return read->texts;
}

static const struct number *numbers_of(const struct reader *reader, const struct operand *operand)
{
	struct operand_values *const read = &reader->read[operand->index];
	if (!read->numbers)
		read->numbers = expr_numbers(operand->expr, reader->at);
	return read->numbers;
}

static const struct span *values_of(const struct reader *reader, const struct operand *operand, enum type type)
{
	const struct span **const values = &reader->read[operand->index].values[type != TYPE_TEXT];
	if (!*values)
		*values = expr_computes_number(operand->expr)
		                  ? texts_of(reader, operand)
		                  : typing_values(expr_typing(operand->expr), texts_of(reader, operand), type,
		                                  reader->at.batch);
	return *values;
}

static bool takes_part(const struct reader *reader, const struct agg_slot *slot)
{
	if (slot->condition == ALWAYS)
		return true;
	const enum type type =
	        typing_await_type(expr_typing(slot->operand->expr), texts_of(reader, slot->operand), reader->at.batch);
	if (slot->condition == IF_NUMBER)
		return type == TYPE_NUMBER;
	const bool may_be_text = type == TYPE_UNKNOWN || slot_takes_null_words(slot);
	return may_be_text == (slot->condition == WHILE_TEXT);
}

/* The extremes of a text column may happen to be mostly numbers, and a word among them is then no fault.
 * Returns NULL if the batch has one. */
static const struct number *stored_extremes(const struct reader *reader, const struct operand *operand)
{
	struct batch *const batch = reader->at.batch;
	const struct number *const numbers =
	        expr_numbers(operand->expr, (struct evaluation){ batch, batch_no_rows(batch) });
	const struct span *const cells = texts_of(reader, operand);
	for (size_t row = 0, count = batch->count; row < count; row++)
		if (UNLIKELY(numbers[row].kind == NUMBER_NULL) &&
		    !is_null(expr_typing(operand->expr)->nulls, cells[row], TYPE_NUMBER))
			return NULL;
	return numbers;
}

static void read_ordered(const struct reader *reader, const struct agg_slot *slot, struct agg_input *input)
{
	const struct operand *const operand = slot->operand;
	const enum type type = slot_type(slot);
	if (type == TYPE_NUMBER) {
		input->numbers = reader->spec->merge ? stored_extremes(reader, operand) : numbers_of(reader, operand);
		input->texts = expr_computes_number(operand->expr) ? NULL : texts_of(reader, operand);
		if (input->numbers)
			return;
	}
	input->texts = values_of(reader, operand, type);
	struct operand_values *const read = &reader->read[operand->index];
	const struct typing *const typing = expr_typing(operand->expr);
	if (type == TYPE_TIME && !read->times)
		read->times = expr_times(operand->expr, reader->at);
	if (type != TYPE_TIME && !read->keys)
		read->keys = typing_order_keys(typing, input->texts, typing->collation, reader->at.batch);
	input->times = read->times;
	input->keys = read->keys;
}

bool reject_negatives(const struct expr *expr, const struct number *numbers, const char *problem, struct evaluation at)
{
	bool all_positive = true;
	for (size_t row = 0, count = at.batch->count; row < count; row++)
		all_positive &= (numbers[row].kind == NUMBER_SMALL) & (numbers[row].digits > 0);
	if (all_positive)
		return true;
	const struct span *cells = NULL;
	for (size_t row = 0, count = at.batch->count; row < count; row++) {
		if (LIKELY(!number_is_negative(numbers[row])))
			continue;
		if (!cells)
			cells = expr_cells(expr, at);
		batch_reject(
		        at.batch, row,
		        (struct bad_row){ .column = expr_typing(expr)->name, .text = cells[row], .problem = problem });
	}
	return false;
}

static const struct number *non_negative_numbers_of(const struct reader *reader, const struct operand *operand,
                                                    const char *problem)
{
	struct operand_values *const read = &reader->read[operand->index];
	if (!read->signs_are_checked)
		read->all_positive = reject_negatives(operand->expr, numbers_of(reader, operand), problem, reader->at);
	read->signs_are_checked = true;
	return read->numbers;
}

/* A stored cell that stands for no values was written by --fill. */
static void pass_over_uncounted(struct agg_input *input, struct batch *batch)
{
	struct number *numbers = NULL;
	struct span *texts = NULL;
	for (size_t row = 0; row < batch->count; row++) {
		if (LIKELY(input->counts[row].kind != NUMBER_SMALL || input->counts[row].digits != 0))
			continue;
		if (input->numbers && !numbers)
			input->numbers = numbers = memcpy(BATCH_VECTOR(batch, struct number), input->numbers,
			                                  batch->count * sizeof *numbers);
		if (input->texts && !texts)
			input->texts = texts =
			        memcpy(BATCH_VECTOR(batch, struct span), input->texts, batch->count * sizeof *texts);
		if (numbers)
			numbers[row] = (struct number){ 0 };
		if (texts)
			texts[row] = EMPTY_SPAN;
	}
}

static void read_slot(const struct reader *reader, const struct agg_slot *slot, struct agg_input *input)
{
	struct batch *const batch = reader->at.batch;
	*input = (struct agg_input){
		.slot = slot, .row_times = batch->times, .position = batch->position, .scratch = &batch->scratch
	};
	const enum takes takes = slot->ops->takes;
	if (takes == TAKES_NUMBERS || slot->ops->add_steps)
		input->numbers = numbers_of(reader, slot->operand);
	else if (takes == TAKES_VALUES)
		input->texts = values_of(reader, slot->operand, slot_type(slot));
	else if (takes == TAKES_ORDERED)
		read_ordered(reader, slot, input);
	else if (takes == TAKES_OWN) {
		input->texts = texts_of(reader, slot->operand);
		input->own = slot->ops->read(slot, input->texts, batch);
	}
	if (slot->ops->if_negative && !(takes == TAKES_STEPS && reader->spec->tolerant))
		non_negative_numbers_of(reader, slot->operand, slot->ops->if_negative);
	if (slot->counts) {
		input->counts = non_negative_numbers_of(reader, slot->counts, NEGATIVE_COUNT);
		if (!reader->read[slot->counts->index].all_positive)
			pass_over_uncounted(input, batch);
	}
}

struct agg_input *agg_inputs_read(const struct plan *plan, struct evaluation at)
{
	const size_t size = plan->operands.count * sizeof(struct operand_values);
	const struct reader reader = { plan->spec, at, memset(arena_alloc(&at.batch->scratch, size), 0, size) };
	struct agg_input *const inputs = arena_alloc(&at.batch->scratch, plan->slots.count * sizeof *inputs);
	for (size_t i = 0; i < plan->slots.count; i++) {
		inputs[i].slot = NULL;
		if (takes_part(&reader, plan->slots.at[i]))
			read_slot(&reader, plan->slots.at[i], &inputs[i]);
	}
	return inputs;
}

/* Lists and tables double, so a value may cost twice its room. */
static size_t most_growth(const struct agg_input *input)
{
	enum { BYTES_FOR_VALUE = 32 };
	const struct agg_ops *const ops = input->slot->ops;
	if (!ops->heap_bytes || (!ops->grows && input->numbers))
		return 0;
	size_t bytes = ops->grows ? input->count * BYTES_FOR_VALUE : 0;
	for (size_t row = 0; input->texts && row < input->count; row++)
		bytes += input->texts[row].len;
	return bytes;
}

size_t agg_inputs_add(const struct plan *plan, struct agg_input *inputs, const struct batch *batch, char *const *states,
                      char *ignored)
{
	size_t grown = 0;
	for (struct agg_input *input = inputs; input < inputs + plan->slots.count; input++) {
		input->count = batch->count;
		input->states = states;
		if (!input->slot || !input->slot->ops->add)
			continue;
		input->slot->ops->add(input);
		grown += most_growth(input);
	}
	if (batch->any_dropped) {
		plan_release(plan, ignored);
		memset(ignored, 0, plan->state_size);
	}
	return grown;
}
