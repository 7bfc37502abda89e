/* hist, and percentiles from stored histograms. The boundaries and the cell are a stored format: never change them.
 *
 * A bin is a reading rounded to three significant digits if the first is below 5, else to two. Its code orders as
 * its value does: 0 for zero, else a sign times (BIAS + exponent) * 1000 + three digits. */
#include "agg/aggregate.h"
#include "base/sort.h"
#include "value/arithmetic.h"

#include <stdlib.h>

enum { BIAS = 1000000, INFINITE_CODE = INT32_MAX };

struct bin {
	int32_t code;
	uint64_t count; /* 0 in a free slot */
};

/* A hash table, which finishing turns into a sorted array. */
struct histogram {
	struct bin *bins;
	uint32_t used, size;
	bool sorted;
};

static int32_t code_of(struct number number, struct arena *arena)
{
	if (UNLIKELY(number.kind == NUMBER_BIG))
		number = number_round(number, number_first_digit(number) < 5 ? 3 : 2, INT32_MAX, arena);
	if (number.digits == 0 || number.kind == NUMBER_INFINITE)
		return (int32_t)number.digits * INFINITE_CODE;
	const int64_t size = (int64_t)magnitude_of(number.digits);
	const int32_t length = digit_count((uint64_t)size);
	const int64_t lead = size * powers_of_ten[MAX(4 - length, 0)] / powers_of_ten[MAX(length - 4, 0)];
	const int64_t digits = lead < 5000 ? (lead + 5) / 10 : (lead + 50) / 100 * 10;
	const int64_t exponent = MAX(1 - BIAS, MIN((int64_t)length - 3 - number.scale, BIAS));
	const int32_t code = (int32_t)((BIAS + exponent) * 1000 + (digits == 1000 ? 1100 : digits));
	return number.digits < 0 ? -code : code;
}

static struct number value_of(int32_t code)
{
	const int32_t sign = COMPARE(code, 0), size = abs(code);
	if (size == INFINITE_CODE)
		return number_infinite(sign);
	return number_small(sign * (size % 1000), code == 0 ? 0 : BIAS - size / 1000);
}

static struct bin *slot_for(const struct histogram *histogram, int32_t code)
{
	const uint32_t mask = histogram->size - 1;
	uint32_t slot = hash_finish((uint64_t)code);
	while (histogram->bins[slot & mask].code != code && histogram->bins[slot & mask].count != 0)
		slot++;
	return &histogram->bins[slot & mask];
}

static NEVER_INLINE void grow(struct histogram *histogram)
{
	const uint32_t size = MAX(histogram->size * 4, 4);
	const struct histogram grown = { NEW(struct bin, size), histogram->used, size, false };
	for (size_t i = 0; i < histogram->size; i++)
		if (histogram->bins[i].count != 0)
			*slot_for(&grown, histogram->bins[i].code) = histogram->bins[i];
	free(histogram->bins);
	*histogram = grown;
}

ALWAYS_INLINE void add_bin(struct histogram *histogram, struct bin bin)
{
	if (UNLIKELY(histogram->used >= histogram->size / 4 * 3))
		grow(histogram);
	struct bin *const slot = slot_for(histogram, bin.code);
	histogram->used += slot->count == 0;
	*slot = (struct bin){ bin.code, slot->count + bin.count };
}

static void add_numbers(const struct agg_input *input)
{
	FOR_INPUT (input)
		if (input->numbers[row].kind != NUMBER_NULL)
			add_bin(ROW_STATE(input), (struct bin){ code_of(input->numbers[row], input->scratch), 1 });
}

static void merge(const struct agg_slot *slot, void *into, const void *from)
{
	(void)slot;
	const struct histogram *const other = from;
	for (size_t i = 0; i < other->size; i++)
		if (other->bins[i].count != 0)
			add_bin(into, other->bins[i]);
}

static void release(void *state)
{
	free(((struct histogram *)state)->bins);
}

static size_t heap_bytes(const void *state)
{
	return ((const struct histogram *)state)->size * sizeof(struct bin);
}

static void save(const struct agg_slot *slot, const void *state, struct buf *out)
{
	(void)slot;
	const struct histogram *const histogram = state;
	encode_uint(out, histogram->used);
	for (size_t i = 0; i < histogram->size; i++) {
		if (histogram->bins[i].count == 0)
			continue;
		encode_int(out, histogram->bins[i].code);
		encode_uint(out, histogram->bins[i].count);
	}
}

static void load(const struct agg_slot *slot, void *state, struct decoder *in)
{
	(void)slot;
	for (size_t left = decode_count(in); left > 0; left--) {
		const int32_t code = (int32_t)decode_int(in);
		add_bin(state, (struct bin){ code, decode_uint(in) });
	}
}

/* Reads {value:count,...} as an unhashed histogram. False if the cell is not one that hist could have written. */
static bool read_cell(struct span cell, struct arena *arena, struct histogram *read)
{
	const int64_t count_max = 1000000000000000;
	if (cell.len < 2 || cell.ptr[0] != '{' || span_end(cell)[-1] != '}')
		return false;
	/* Values and counts take turns, and are read as one column. */
	struct span *const parts = arena_alloc(arena, cell.len * sizeof *parts);
	size_t part_count = 0;
	for (const char *start = cell.ptr + 1, *at = start; at < span_end(cell) && cell.len > 2; at++) {
		if (*at != ':' && *at != ',' && at + 1 < span_end(cell))
			continue;
		if ((*at == ':') != (part_count % 2 == 0))
			return false;
		parts[part_count++] = span_between(start, at);
		start = at + 1;
	}
	struct number *const numbers = arena_alloc(arena, part_count * sizeof *numbers);
	number_parse_cells(parts, part_count, LIMITS_OF_SUMS, arena, numbers);
	read->bins = arena_alloc(arena, part_count / 2 * sizeof *read->bins);
	for (const struct number *pair = numbers; pair < numbers + part_count; pair += 2) {
		if (pair[0].kind == NUMBER_NULL || pair[1].kind != NUMBER_SMALL || pair[1].scale != 0 ||
		    pair[1].digits < 1 || pair[1].digits > count_max)
			return false;
		const int32_t code = code_of(pair[0], arena);
		if (number_compare(value_of(code), pair[0]) != 0)
			return false;
		read->bins[read->size++] = (struct bin){ code, (uint64_t)pair[1].digits };
	}
	return true;
}

static const void *read_cells(const struct agg_slot *slot, const struct span *texts, struct batch *batch)
{
	const struct typing *const typing = expr_typing(slot->operand->expr);
	struct histogram *const read = BATCH_VECTOR(batch, struct histogram);
	for (size_t row = 0; row < batch->count; row++) {
		read[row] = (struct histogram){ 0 };
		if (!is_null(typing->nulls, texts[row], TYPE_NESTED) &&
		    !read_cell(span_trim(texts[row]), &batch->scratch, &read[row]))
			batch_reject(batch, row,
			             (struct bad_row){ .column = typing->name,
			                               .text = texts[row],
			                               .problem = "is not a histogram from hist" });
	}
	return read;
}

static void add_stored(const struct agg_input *input)
{
	FOR_INPUT (input)
		merge(input->slot, ROW_STATE(input), (const struct histogram *)input->own + row);
}

static uint64_t code_word(const void *context, const void *bin, size_t depth)
{
	(void)context;
	(void)depth;
	return (uint64_t)((int64_t)((const struct bin *)bin)->code - INT32_MIN) << 1;
}

static void sort_bins(struct histogram *histogram, struct arena *arena)
{
	if (histogram->sorted)
		return;
	struct sort_item *const items = arena_alloc(arena, histogram->used * sizeof *items);
	for (size_t i = 0, found = 0; i < histogram->size; i++)
		if (histogram->bins[i].count != 0)
			items[found++].item = &histogram->bins[i];
	sort_items(items, histogram->used, code_word, NULL, 1);
	struct bin *const bins = reallocate(NULL, histogram->used, sizeof *bins);
	for (size_t i = 0; i < histogram->used; i++)
		bins[i] = *(const struct bin *)items[i].item;
	free(histogram->bins);
	*histogram = (struct histogram){ bins, histogram->used, histogram->used, true };
}

static struct value finish_cell(void *state, const struct finish_context *context)
{
	struct histogram *const histogram = state;
	if (histogram->used == 0)
		return (struct value){ 0 };
	sort_bins(histogram, context->arena);
	struct buf cell = { 0 };
	buf_reserve(&cell, (size_t)histogram->used * 12);
	for (size_t i = 0; i < histogram->used; i++) {
		buf_add_byte(&cell, i == 0 ? '{' : ',');
		number_write(&cell, value_of(histogram->bins[i].code));
		buf_add_byte(&cell, ':');
		number_write(&cell, number_wide(histogram->bins[i].count, 0, context->arena));
	}
	buf_add_byte(&cell, '}');
	const struct value value = { .text = arena_copy(context->arena, buf_span(&cell)) };
	buf_free(&cell);
	return value;
}

static struct number value_at_rank(void *state, uint64_t rank)
{
	const struct bin *bin = ((const struct histogram *)state)->bins;
	for (; rank >= bin->count; bin++)
		rank -= bin->count;
	return value_of(bin->code);
}

static struct value finish_percentile(void *state, const struct finish_context *context)
{
	struct histogram *const histogram = state;
	sort_bins(histogram, context->arena);
	int64_t count = 0;
	for (size_t i = 0; i < histogram->used; i++)
		if (__builtin_add_overflow(count, histogram->bins[i].count, &count))
			fail(EXIT_DATA, "the histograms of one group count more than 2^63 readings");
	return (struct value){ .number = interpolate_rank((uint64_t)count, context, value_at_rank, state) };
}

#define HISTOGRAM \
	.size = sizeof(struct histogram), .merge = merge, .release = release, .heap_bytes = heap_bytes, .grows = true, \
	.save = save, .load = load
static const struct agg_ops of_numbers = { HISTOGRAM, .takes = TAKES_NUMBERS, .add = add_numbers };
static const struct agg_ops of_cells = { HISTOGRAM, .takes = TAKES_OWN, .read = read_cells, .add = add_stored };

static const struct agg_function stored_hist = { "hist", &of_cells, finish_cell, .gives = GIVES_TEXT, .gap = GAP_NULL };

const struct agg_function hist_percentile_function = { .name = "median",
	                                               .ops = &of_cells,
	                                               .finish = finish_percentile };
const struct agg_function hist_function = {
	"hist", &of_numbers, finish_cell, .gives = GIVES_TEXT, .gap = GAP_NULL, .stored = "hist", .merged = &stored_hist
};
