#include "agg/aggregate.h"

#include "value/arithmetic.h"

#define EACH_FUNCTION(X) \
	X(count) \
	X(sum) \
	X(avg) \
	X(stddev) \
	X(min) \
	X(max) \
	X(argmin) \
	X(argmax) \
	X(first) \
	X(last) \
	X(distinct) \
	X(median) \
	X(increase) \
	X(rate) \
	X(total) \
	X(integral) \
	X(twavg) \
	X(hist)

#define DECLARE(name) extern const struct agg_function name##_function;
EACH_FUNCTION(DECLARE)

#define ADDRESS(name) &name##_function,
static const struct agg_function *const functions[] = { EACH_FUNCTION(ADDRESS) };

static bool is_percentile(struct span name, struct arena *arena, struct number *fraction)
{
	if (name.len < 2 || lower_case(name.ptr[0]) != 'p')
		return false;
	for (size_t i = 1; i < name.len; i++)
		if (!is_digit(name.ptr[i]) && (name.ptr[i] != '.' || i == 1))
			return false;
	struct number percent;
	if (number_parse(span_after(name, 1), LIMITS_OF_INPUT, arena, &percent) ||
	    number_compare(percent, number_small(100, 0)) > 0)
		return false;
	*fraction = number_multiply(percent, number_small(1, 2), arena);
	return true;
}

const struct agg_function *agg_function_named(struct span name, struct arena *arena, struct number *fraction)
{
	*fraction = number_small(5, 1);
	for (size_t i = 0; i < COUNT_OF(functions); i++)
		if (span_equal_folded(name, span_of(functions[i]->name)))
			return functions[i];
	return is_percentile(name, arena, fraction) ? &median_function : NULL;
}

void agg_function_list_names(struct buf *list)
{
	for (size_t i = 0; i < COUNT_OF(functions); i++)
		buf_printf(list, "%s, ", functions[i]->name);
	buf_printf(list, "p0 to p100 and rollup");
}
