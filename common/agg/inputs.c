#include "agg/inputs.h"

#include "value/arithmetic.h"

/* What has been read of one operand in this batch, so that sum, min and max read it once. */
struct reading {
	const struct span *texts, *values[2]; /* values as text, and as any other type */
	const struct number *numbers;
	const instant *times;
};

struct reader {
	struct evaluation at;
	struct reading *readings;
};

static const struct span *texts_of(const struct reader *reader, const struct operand *operand)
{
	struct reading *const reading = &reader->readings[operand->index];
	if (!reading->texts)
		reading->texts = expr_texts(operand->expr, reader->at);
	return reading->texts;
}

static const struct number *numbers_of(const struct reader *reader, const struct operand *operand)
{
	struct reading *const reading = &reader->readings[operand->index];
	if (!reading->numbers)
		reading->numbers = expr_numbers(operand->expr, reader->at);
	return reading->numbers;
}

static const struct span *values_of(const struct reader *reader, const struct operand *operand, enum type type)
{
	const struct span **const values = &reader->readings[operand->index].values[type != TYPE_TEXT];
	if (!*values)
		*values = expr_computes_number(operand->expr)
		                  ? texts_of(reader, operand)
		                  : typing_values(expr_typing(operand->expr), texts_of(reader, operand), type,
		                                  reader->at.batch);
	return *values;
}

static bool takes_part(const struct reader *reader, const struct term *term)
{
	if (term->condition == ALWAYS)
		return true;
	const enum type type =
	        typing_settle(expr_typing(term->operand->expr), texts_of(reader, term->operand), reader->at.batch);
	const bool may_be_text = type == TYPE_TEXT || type == TYPE_UNKNOWN;
	return term->condition == IF_NUMBER ? type == TYPE_NUMBER : may_be_text == (term->condition == WHILE_TEXT);
}

static void read_ordered(const struct reader *reader, const struct term *term, struct feed *feed)
{
	const struct operand *const operand = term->operand;
	const enum type type = term_type(term);
	if (type == TYPE_NUMBER) {
		feed->numbers = numbers_of(reader, operand);
		feed->texts = expr_computes_number(operand->expr) ? NULL : texts_of(reader, operand);
		return;
	}
	feed->texts = values_of(reader, operand, type);
	struct reading *const reading = &reader->readings[operand->index];
	if (type == TYPE_TIME && !reading->times)
		reading->times = expr_times(operand->expr, reader->at);
	feed->times = type == TYPE_TIME ? reading->times : NULL;
}

/* A stored cell that stands for no values was written by --fill. */
static void pass_over_uncounted(struct feed *feed, struct batch *batch)
{
	struct number *numbers = NULL;
	struct span *texts = NULL;
	for (size_t row = 0; row < batch->count; row++) {
		if (LIKELY(feed->counts[row].kind != NUMBER_SMALL || feed->counts[row].digits != 0))
			continue;
		if (feed->numbers && !numbers)
			feed->numbers = numbers = memcpy(BATCH_VECTOR(batch, struct number), feed->numbers,
			                                 batch->count * sizeof *numbers);
		if (feed->texts && !texts)
			feed->texts = texts =
			        memcpy(BATCH_VECTOR(batch, struct span), feed->texts, batch->count * sizeof *texts);
		if (numbers)
			numbers[row] = (struct number){ 0 };
		if (texts)
			texts[row] = EMPTY_SPAN;
	}
}

static void read_term(const struct reader *reader, const struct term *term, struct feed *feed)
{
	struct batch *const batch = reader->at.batch;
	*feed = (struct feed){
		.term = term, .row_times = batch->times, .position = batch->position, .scratch = &batch->scratch
	};
	const enum takes takes = term->family->takes;
	if (takes == TAKES_NUMBERS || takes == TAKES_STEPS)
		feed->numbers = numbers_of(reader, term->operand);
	else if (takes == TAKES_VALUES)
		feed->texts = values_of(reader, term->operand, term_type(term));
	else if (takes == TAKES_ORDERED)
		read_ordered(reader, term, feed);
	else if (takes == TAKES_OWN)
		feed->own = term->family->read(term, texts_of(reader, term->operand), batch);
	if (term->counts) {
		feed->counts = numbers_of(reader, term->counts);
		pass_over_uncounted(feed, batch);
	}
}

struct feed *feeds_read(const struct plan *plan, struct evaluation at)
{
	const size_t size = plan->operands.count * sizeof(struct reading);
	const struct reader reader = { at, memset(arena_take(&at.batch->scratch, size), 0, size) };
	struct feed *const feeds = arena_take(&at.batch->scratch, plan->terms.count * sizeof *feeds);
	for (size_t i = 0; i < plan->terms.count; i++) {
		feeds[i].term = NULL;
		if (takes_part(&reader, plan->terms.at[i]))
			read_term(&reader, plan->terms.at[i], &feeds[i]);
	}
	return feeds;
}

void feeds_add(const struct plan *plan, struct feed *feeds, const struct batch *batch, char *const *states,
               char *ignored)
{
	for (struct feed *feed = feeds; feed < feeds + plan->terms.count; feed++) {
		feed->count = batch->count;
		feed->states = states;
		if (feed->term && feed->term->family->add)
			feed->term->family->add(feed);
	}
	if (batch->any_dropped) {
		plan_release(plan, ignored);
		memset(ignored, 0, plan->state_size);
	}
}
