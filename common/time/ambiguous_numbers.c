#include "time/ambiguous_numbers.h"

#include "time/fields.h"

static const struct number_kind {
	const char *problem, *plural;
	const char *formats[3]; /* those that may read them, if any does */
	int64_t least, most;    /* of the whole part */
	size_t digits;          /* of a date, leading zeros included; else 0 */
} kinds[] = {
	{ "could be a year or a Unix time", "years", { "%Y" }, 1800, 2099, 0 },
	{ "could be a year with a fraction, which is not read, or a Unix time", NULL, { NULL }, 1800, 2099, 0 },
	{ "could be a month or a Unix time", "months", { "%Y%m" }, 180001, 209912, 0 },
	{ "could be a date or a Unix time", "dates", { "%y%m%d", "%d%m%y", "%m%d%y" }, 101, 991231, 6 },
	{ "could be a date or a Unix time", "dates", { "%d%m%Y", "%m%d%Y" }, 1011900, 31122099, 8 },
	{ "could be a date and hour or a Unix time", "hours", { "%Y%m%d%H" }, 1900010100, 2099123124, 0 },
	{ "could be a spreadsheet's serial day or a Unix time", "days", { "serial" }, 20000, 80000, 0 },
};

/* The format is NULL to ask only about the size. */
static bool is_of_kind(const struct number_kind *kind, const char *format, struct span cell)
{
	struct cursor cursor = cursor_over(cell);
	const struct span whole = consume_digits(&cursor);
	const int128 value = digits_value_up_to(whole, kind->most);
	if (value < kind->least || value > kind->most || !is_decimal_number(cell))
		return false;
	if (kind->digits > 0 && whole.len != kind->digits)
		return false;
	if (!format)
		return true;
	struct timestamp stamp;
	if (timestamp_parse(&(struct time_form){ .format = format, .zone = zone_utc() }, cell, &stamp))
		return false;
	const int year = calendar_date_of(stamp.time).year;
	return kind->digits == 0 || (year >= 1900 && year <= 2099);
}

static bool all_are_of_kind(const struct number_kind *kind, const char *format, const struct span *cells, size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (!is_of_kind(kind, format, span_trim(cells[i])))
			return false;
	return count > 0;
}

static struct ambiguity ambiguity_of_kind(const struct number_kind *kind, const struct span *cells, size_t count)
{
	if (!kind->formats[0] && all_are_of_kind(kind, NULL, cells, count))
		return (struct ambiguity){ kind->problem, "give -F s for seconds" };
	struct ambiguity ambiguity = { 0 };
	char *end = ambiguity.hint;
	for (size_t i = 0; i < COUNT_OF(kind->formats) && kind->formats[i]; i++) {
		if (!all_are_of_kind(kind, kind->formats[i], cells, count))
			continue;
		end = stpcpy(stpcpy(end, ambiguity.problem ? " or -F " : "give -F "), kind->formats[i]);
		ambiguity.problem = kind->problem;
	}
	if (ambiguity.problem)
		stpcpy(stpcpy(stpcpy(end, " for "), kind->plural), ", or -F s for seconds");
	return ambiguity;
}

struct ambiguity time_numbers_ambiguity(const struct span *cells, size_t count)
{
	struct ambiguity ambiguity = { 0 };
	for (size_t i = 0; i < COUNT_OF(kinds) && !ambiguity.problem; i++)
		ambiguity = ambiguity_of_kind(&kinds[i], cells, count);
	return ambiguity;
}
