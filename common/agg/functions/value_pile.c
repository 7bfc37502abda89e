#include "agg/functions/value_pile.h"

#include "base/hash.h"

#include <stdlib.h>

/* A page of that many fits PAGE_BYTES, and a list that doubles from 3 is then just full. */
enum { PAGE_VALUES = 3 << 11 };

/* The values from `low` to `high`, and how many are below those. */
struct bracket {
	struct values sample; /* of all values */
	uint64_t random;
	struct number low, high;
	uint64_t below, lows, highs; /* these two count the values that equal a bound */
	struct value_pile between;
};

/* How many values are merged or searched in memory. */
static size_t most_held(const struct agg_slot *slot)
{
	enum { LEAST = 512, MOST = 1 << 19 };
	return MAX(MIN(slot->memory / (2 * sizeof(struct number)), MOST), LEAST);
}

static void write_held(struct value_pile *pile, const struct agg_slot *slot)
{
	struct buf page = { 0 };
	for (size_t first = 0; first < pile->held.count; first += PAGE_VALUES) {
		struct values part = pile->held;
		if (part.bigs)
			part.numbers += first;
		else
			part.digits += first;
		part.count = (uint32_t)MIN(part.count - first, PAGE_VALUES);
		values_save(&part, &page);
		overflow_add(&pile->overflow, slot->spool, &page, part.count);
	}
	buf_free(&page);
	values_clear(&pile->held);
}

void pile_shed(struct value_pile *pile, const struct agg_slot *slot)
{
	write_held(pile, slot);
	values_free(&pile->held);
}

void pile_make_room(struct value_pile *pile, const struct agg_slot *slot)
{
	if (pile->held.count >= MIN(PAGE_VALUES, most_held(slot)))
		write_held(pile, slot);
	values_reserve(&pile->held, 1);
}

void pile_merge(struct value_pile *pile, const struct agg_slot *slot, const struct value_pile *from)
{
	overflow_share(&pile->overflow, from->overflow);
	if (UNLIKELY(pile->held.count + from->held.count > most_held(slot)))
		write_held(pile, slot);
	values_add_all(&pile->held, &from->held);
}

void pile_free(struct value_pile *pile)
{
	if (UNLIKELY(pile->bracket)) {
		values_free(&pile->bracket->sample);
		pile_free(&pile->bracket->between);
		free(pile->bracket);
	}
	if (UNLIKELY(pile->overflow))
		overflow_free(pile->overflow);
	values_free(&pile->held);
	*pile = (struct value_pile){ 0 };
}

/* Reads a pile page by page. Empty when zeroed, but for the pile. */
struct pass {
	const struct value_pile *pile;
	size_t next_page;
	struct buf bytes;
	struct values page;
};

/* The pages, then the values in memory, then NULL, by which time the pass is freed. */
static const struct values *next_part(struct pass *pass)
{
	const size_t index = pass->next_page++, pages = overflow_pages(pass->pile->overflow);
	if (index >= pages) {
		buf_free(&pass->bytes);
		values_free(&pass->page);
		return index == pages ? &pass->pile->held : NULL;
	}
	overflow_read(pass->pile->overflow, index, &pass->bytes);
	struct decoder in = decoder_of(buf_span(&pass->bytes));
	const struct values_head head = values_load_head(&in);
	values_load(&pass->page, head, head.count, &in);
	return &pass->page;
}

void pile_save(const struct value_pile *pile, struct buf *out)
{
	if (!pile->overflow) {
		values_save(&pile->held, out);
		return;
	}
	values_save_whole_head(pile_count(pile), out);
	struct pass pass = { .pile = pile };
	for (const struct values *part = next_part(&pass); part; part = next_part(&pass))
		for (size_t i = 0; i < part->count; i++)
			encode_number(out, values_at(part, i));
}

void pile_load(struct value_pile *empty, const struct agg_slot *slot, struct decoder *in)
{
	const struct values_head head = values_load_head(in);
	size_t left = head.count;
	for (; UNLIKELY(left > most_held(slot)); left -= most_held(slot)) {
		values_load(&empty->held, head, most_held(slot), in);
		write_held(empty, slot);
	}
	values_load(&empty->held, head, left, in);
}

static void take_back(struct value_pile *pile)
{
	struct values all = { 0 };
	values_reserve(&all, pile_count(pile));
	struct pass pass = { .pile = pile };
	for (const struct values *part = next_part(&pass); part; part = next_part(&pass))
		values_add_all(&all, part);
	pile_free(pile);
	pile->held = all;
}

/* About `size` values, at random steps. */
static void draw_sample(const struct value_pile *pile, size_t size)
{
	struct bracket *const bracket = pile->bracket;
	struct values *const sample = &bracket->sample;
	const size_t stride = pile_count(pile) / size;
	size_t next = 0;
	values_clear(sample);
	struct pass pass = { .pile = pile };
	for (const struct values *part = next_part(&pass); part; part = next_part(&pass)) {
		for (; next < part->count; next += 1 + random_below(&bracket->random, 2 * stride - 1)) {
			values_reserve(sample, 1);
			values_add(sample, values_at(part, next));
		}
		next -= part->count;
	}
}

/* The rank's place in the sample has a standard deviation of half the root of its size at most. The bounds lie four
 * of those to either side. */
static void choose_bounds(struct bracket *bracket, uint64_t rank, uint64_t count)
{
	const size_t size = bracket->sample.count, place = (size_t)((uint128)rank * size / count);
	size_t margin = 1;
	while (margin * margin < 4 * size)
		margin++;
	bracket->low = place >= margin ? values_select(&bracket->sample, place - margin) : number_infinite(-1);
	bracket->high = place + margin < size ? values_select(&bracket->sample, place + margin) : number_infinite(1);
}

static NEVER_INLINE void add_within(struct bracket *bracket, const struct agg_slot *slot, struct number value)
{
	if (number_compare(value, bracket->low) == 0)
		bracket->lows++;
	else if (number_compare(value, bracket->high) == 0)
		bracket->highs++;
	else
		pile_add(&bracket->between, slot, value);
}

/* A bound as bare digits at a part's scale, or `farthest` where it has none. */
static int64_t digits_of_bound(struct number bound, int32_t scale, int64_t farthest)
{
	int64_t digits;
	const bool fits = bound.kind == NUMBER_SMALL && scale_up(bound.digits, (int64_t)scale - bound.scale, &digits);
	return fits ? digits : farthest;
}

static void count_against_bounds(struct bracket *bracket, const struct agg_slot *slot, const struct values *part)
{
	const int64_t low = digits_of_bound(bracket->low, part->scale, INT64_MIN);
	const int64_t high = digits_of_bound(bracket->high, part->scale, INT64_MAX);
	uint64_t below = 0;
	for (size_t i = 0; i < part->count; i++) {
		if (!part->bigs && LIKELY((uint64_t)part->digits[i] - (uint64_t)low > (uint64_t)high - (uint64_t)low)) {
			below += part->digits[i] < low;
			continue;
		}
		const struct number value = values_at(part, i);
		if (number_compare(value, bracket->low) < 0)
			below++;
		else if (number_compare(value, bracket->high) <= 0)
			add_within(bracket, slot, value);
	}
	bracket->below += below;
}

static bool holds_rank(const struct bracket *bracket, uint64_t rank)
{
	return rank >= bracket->below &&
	       rank - bracket->below < bracket->lows + pile_count(&bracket->between) + bracket->highs;
}

/* One sample serves all the ranks of a pile, unless it misleads. */
static void narrow(struct value_pile *pile, const struct agg_slot *slot, uint64_t rank)
{
	enum { SHARE_OF_HELD = 8 };
	struct bracket *const bracket = pile->bracket;
	for (bool has_missed = false; !holds_rank(bracket, rank); has_missed = true) {
		if (has_missed || bracket->sample.count == 0)
			draw_sample(pile, most_held(slot) / SHARE_OF_HELD);
		pile_free(&bracket->between);
		bracket->below = bracket->lows = bracket->highs = 0;
		choose_bounds(bracket, rank, pile_count(pile));
		struct pass pass = { .pile = pile };
		for (const struct values *part = next_part(&pass); part; part = next_part(&pass))
			count_against_bounds(bracket, slot, part);
	}
}

struct number pile_select(struct value_pile *pile, const struct agg_slot *slot, uint64_t rank)
{
	if (UNLIKELY(pile->overflow) && pile_count(pile) <= most_held(slot))
		take_back(pile);
	if (LIKELY(!pile->overflow))
		return values_select(&pile->held, rank);
	if (!pile->bracket) {
		pile->bracket = NEW(struct bracket, 1);
		pile->bracket->random = hash_seed().word[0];
	}
	narrow(pile, slot, rank);
	struct bracket *const bracket = pile->bracket;
	rank -= bracket->below;
	if (rank < bracket->lows)
		return bracket->low;
	rank -= bracket->lows;
	return rank < pile_count(&bracket->between) ? pile_select(&bracket->between, slot, rank) : bracket->high;
}
