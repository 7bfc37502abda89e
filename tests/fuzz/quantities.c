/* Input: lines, each of which is read as a number, an interval and a bound. What is read must come back the same
 * from being written, and the fast way for a column of numbers must agree with the plain one. */
#include "time/bound.h"
#include "time/grid.h"
#include "tool.h"
#include "value/arithmetic.h"
#include "value/order.h"
#include "value/type.h"

#include <stdlib.h>

enum { CELLS_MAX = 16 };
static const instant now = 1780000000 * SECOND;

static void check_number(struct number number, struct number other, struct arena *arena)
{
	struct buf text = { 0 };
	struct number again;
	number_write(&text, number);
	CHECK(!number_parse(buf_span(&text), LIMITS_OF_SUMS, arena, &again) && number_compare(again, number) == 0);
	buf_free(&text);

	const int order = number_compare(number, other);
	size_t depth = 0;
	while (number_order_word(number, depth) == number_order_word(other, depth) &&
	       number_order_word(number, depth) & 1)
		depth++;
	CHECK(COMPARE(order, 0) == COMPARE(number_order_word(number, depth), number_order_word(other, depth)));
	if (other.kind == NUMBER_SMALL || other.kind == NUMBER_BIG)
		CHECK(number_compare(number_subtract(number_add(number, other, arena), other, arena), number) == 0);
}

/* The comparison of two texts must agree with their words, and the fast respelling with the scanner. */
static void check_text(struct span text, struct span other, enum decimal_mark mark, struct arena *arena)
{
	struct order_key a, b;
	order_key_set(&a, span_trim(text), (struct collation){ .decimal = mark }, arena);
	order_key_set(&b, span_trim(other), (struct collation){ .decimal = mark }, arena);
	size_t depth = 0;
	while (order_key_word(&a, depth) == order_key_word(&b, depth) && order_key_word(&a, depth) & 1)
		depth++;
	CHECK(order_compare(&a, &b) == COMPARE(order_key_word(&a, depth), order_key_word(&b, depth)));
	(void)duration_seconds(span_trim(text), mark, arena);
	if (mark == DECIMAL_UNSTATED)
		return;
	struct amount amount;
	const bool is_bare = amount_scan(span_trim(text), mark, &amount) && amount_is_bare(&amount);
	const struct span plain = number_respell(text, mark, arena);
	CHECK(is_bare ? plain.ptr && span_equal(plain, amount_plain_text(&amount, arena)) : !plain.ptr);
}

static void check_numbers(const struct span *cells, size_t count)
{
	struct arena arena = { 0 };
	struct number numbers[CELLS_MAX];
	size_t unread = number_parse_cells(cells, count, LIMITS_OF_INPUT, &arena, numbers);
	for (size_t i = 0; i < count; i++) {
		struct number number;
		const bool is_number = !number_parse(cells[i], LIMITS_OF_INPUT, &arena, &number);
		CHECK(number_compare(number, numbers[i]) == 0);
		unread -= !is_number && cells[i].len > 0;
		if (is_number)
			check_number(number, numbers[0], &arena);
		else
			(void)number_hint(cells[i]);
		for (enum decimal_mark mark = DECIMAL_UNSTATED; mark <= DECIMAL_COMMA; mark++)
			check_text(cells[i], cells[0], mark, &arena);
		vote_cast(&(struct vote){ 0 }, cells[i], &(struct nulls){ 0 },
		          &(struct time_form){ .zone = zone_utc() });
	}
	CHECK(unread == 0);
	arena_free(&arena);
}

static void check_interval(struct span cell, const struct zone *zone)
{
	struct interval interval, again;
	if (interval_parse(cell, false, &interval))
		return;
	char text[INTERVAL_TEXT_MAX];
	CHECK(!interval_parse((struct span){ text, interval_write(interval, text) }, false, &again));
	CHECK(again.months == interval.months && again.length == interval.length);

	struct grid grid;
	if (grid_init(&grid, interval, (struct interval){ 0 }, NULL, zone, now))
		return;
	const struct window window = grid_first(&grid, now);
	CHECK(window.start <= now && now < window.end && grid_next(&grid, window).start == window.end);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const struct zone *zone;
	zone = zone ? zone : zone_open("America/New_York");
	CHECK(zone);
	struct span rest = { (const char *)data, size }, line, cells[CELLS_MAX];
	size_t count = 0;
	while (count < CELLS_MAX && span_split(&rest, '\n', &line))
		cells[count++] = (struct span){ padded_copy(line), line.len };
	check_numbers(cells, count);
	while (count-- > 0) {
		instant bound;
		check_interval(cells[count], zone);
		(void)bound_parse(cells[count].ptr, NULL, zone, now, &bound);
		free((char *)cells[count].ptr);
	}
	return 0;
}
