/* Suggests a -F for a time that is not read without one. Each suggestion is first tried on the text. */
#include "base/buf.h"
#include "time/fields.h"

#include <pthread.h>

enum { MOST_INTERNED = 256, LONGEST_TIME = 96 };

/* The orders of a date's fields, as directives. The first group with any that fits gives the suggestions. */
static const struct order_group {
	const char *orders[3];
	enum { CLOCK_OPTIONAL, CLOCK_REQUIRED, CLOCK_FORBIDDEN } clock;
} groups[] = {
	{ { "Ymd" }, CLOCK_OPTIONAL },
	{ { "dmY", "mdY" }, CLOCK_OPTIONAL },
	{ { "dmy", "mdy", "ymd" }, CLOCK_OPTIONAL },
	{ { "dm", "md" }, CLOCK_REQUIRED },
	{ { "Yj" }, CLOCK_OPTIONAL },
	{ { "Ym", "mY" }, CLOCK_FORBIDDEN },
};

/* Turns a text into a format, from left to right. */
struct format_builder {
	struct cursor text;
	struct scan_mode mode;
	const char *date_fields, *clock_fields; /* those that are still to come */
	bool has_date, has_clock, has_zone;
	bool follows_clock;                /* nothing but AM or PM has come since */
	char *hour_letter;                 /* H, until AM or PM makes it I */
	char format[3 * LONGEST_TIME + 1]; /* no byte of the text takes more than three */
	char *end;
};

static void add_directive(struct format_builder *builder, char letter)
{
	*builder->end++ = '%';
	if (letter == 'H')
		builder->hour_letter = builder->end;
	*builder->end++ = letter;
}

/* 10:15:00.5, wherever it stands. In 01/06/26:10:15:00 the 26 is the date's. */
static bool add_clock(struct format_builder *builder)
{
	const bool continues_date = builder->end > builder->format && strchr("/.", builder->end[-1]);
	struct cursor after = builder->text;
	struct time_fields fields;
	fields_init(&fields);
	if (builder->has_clock || (continues_date && *builder->date_fields) || !scan_clock(&after, &fields))
		return false;
	for (const char *letter = "HMSf"; builder->text.at < after.at; letter++) {
		if (*letter != 'H')
			*builder->end++ = *builder->text.at++;
		consume_digits(&builder->text);
		add_directive(builder, *letter);
	}
	builder->clock_fields = "";
	builder->has_clock = builder->follows_clock = true;
	return true;
}

static bool starts_with_year(struct span digits)
{
	return digits.len >= 4 && (span_starts(digits, SPAN("19")) || span_starts(digits, SPAN("20")));
}

/* How many of the digits the field takes, or 0 if it cannot start there. */
static size_t field_width(const struct format_builder *builder, char letter, struct span digits, bool is_whole_run)
{
	switch (letter) {
	case 'Y':
		return starts_with_year(digits) ? 4 : 0;
	case 'j':
		return digits.len == 3 ? 3 : 0;
	case 'f':
		return !is_whole_run || strchr(".,", builder->end[-1]) ? digits.len : 0;
	case 'y':
		/* After the time of day, a short number starts a message. */
		if (digits.len < 2 || (builder->has_date && builder->has_clock && builder->mode.in_line))
			return 0;
		break;
	default:
		break;
	}
	if (is_whole_run && digits.len == 4 && starts_with_year(digits) && *builder->date_fields)
		return 0;
	return digits.len >= 2 || is_whole_run ? MIN(digits.len, 2) : 0;
}

/* A run of digits, which may hold several fields. */
static bool add_number(struct format_builder *builder)
{
	const struct span run = consume_digits(&builder->text);
	for (struct span digits = run; digits.len > 0;) {
		const bool in_date = *builder->date_fields != '\0';
		const char **const fields = in_date ? &builder->date_fields : &builder->clock_fields;
		const size_t width = **fields ? field_width(builder, **fields, digits, digits.len == run.len) : 0;
		if (width == 0)
			return false;
		add_directive(builder, *(*fields)++);
		builder->has_date |= in_date;
		builder->has_clock |= !in_date;
		builder->follows_clock = !in_date;
		digits = span_after(digits, width);
	}
	return true;
}

/* AM, PM or a zone. */
static bool add_suffix(struct format_builder *builder)
{
	struct time_fields fields;
	fields_init(&fields);
	fields.hour = 1;
	struct cursor space = builder->text;
	const bool spaced = consume_any_space(&space);
	/* In 10-15-00 the dashes are no offset's. */
	const bool within_clock =
	        peek(&builder->text, 0) == '-' && (builder->clock_fields[0] == 'M' || builder->clock_fields[0] == 'S');
	char letter;
	if (consume_half_day(&builder->text, &fields))
		letter = 'p';
	else if (!within_clock && consume_zone(&builder->text, builder->mode, &fields))
		letter = 'z';
	else
		return false;
	if (spaced)
		*builder->end++ = ' ';
	add_directive(builder, letter);
	if (letter == 'p')
		*builder->hour_letter = 'I';
	builder->has_zone |= letter == 'z';
	builder->follows_clock &= letter == 'p';
	builder->clock_fields = "";
	return true;
}

/* Any other word might be a month, a zone or PM in some language, and must not be passed over. */
static bool add_word(struct format_builder *builder)
{
	int ignored;
	if (*builder->date_fields == 'm' && consume_month_name(&builder->text, &ignored)) {
		builder->date_fields++;
		builder->follows_clock = false;
		add_directive(builder, 'b');
		return true;
	}
	if (consume_weekday_name(&builder->text, &ignored)) {
		add_directive(builder, 'a');
		return true;
	}
	static const char *const fillers[] = { "T", "h", "m", "s", "at", "um", "Uhr" };
	const struct span word = consume_letters(&builder->text);
	for (size_t i = 0; i < COUNT_OF(fillers); i++) {
		if (span_equal(word, span_of(fillers[i]))) {
			builder->end = stpcpy(builder->end, fillers[i]);
			return true;
		}
	}
	return false;
}

static bool add_next(struct format_builder *builder)
{
	const char byte = *builder->text.at;
	if (is_digit(byte))
		return add_clock(builder) || add_number(builder);
	/* A zone may also come last, as in 10:15 03/04/2026 +0200, but the dash in 03-04-2026 starts no offset. */
	const bool ends_all = builder->has_clock && !*builder->date_fields && !builder->has_zone && byte != '-';
	if ((builder->follows_clock || ends_all) && add_suffix(builder))
		return true;
	if (is_letter(byte))
		return add_word(builder);
	/* Only what is safe in a message, and between a shell's single quotes. */
	if (!byte_is_among(byte, " -/.,:;_@|()[]"))
		return false;
	*builder->end++ = *builder->text.at++;
	return true;
}

static bool build_format(struct format_builder *builder, struct span text, struct scan_mode mode, const char *order,
                         const struct order_group *group)
{
	*builder = (struct format_builder){ cursor_over(text), mode, order, "HMSf", .end = builder->format };
	while (!cursor_at_end(&builder->text))
		if (!add_next(builder))
			return false;
	*builder->end = '\0';
	const bool has_minute = builder->has_clock && builder->clock_fields[0] != 'M';
	if (*builder->date_fields || (mode.in_line && !has_minute))
		return false;
	if (group->clock == CLOCK_REQUIRED)
		return has_minute && memchr(text.ptr, ':', text.len);
	return group->clock == CLOCK_OPTIONAL || !builder->has_clock;
}

/* Writes the hint, if any format reads the text. Else returns the fault of the first one that fits, or NULL. */
static const struct time_fault *suggest(const struct time_form *form, struct span text, struct scan_mode mode,
                                        struct buf *hint)
{
	const struct time_fault *first_fault = NULL;
	if (text.len > LONGEST_TIME)
		return NULL;
	for (const struct order_group *group = groups; group < groups + COUNT_OF(groups); group++) {
		for (size_t i = 0; i < COUNT_OF(group->orders) && group->orders[i]; i++) {
			struct format_builder builder;
			if (!build_format(&builder, text, mode, group->orders[i], group))
				continue;
			struct time_form trial = *form;
			trial.format = builder.format;
			struct timestamp stamp;
			const struct time_fault *const fault = timestamp_parse(&trial, text, &stamp);
			if (!fault)
				buf_printf(hint, "%s -F '%s'", hint->len > 0 ? " or" : "give", builder.format);
			else if (!first_fault || first_fault == &time_no_such_date)
				first_fault = fault;
		}
		if (hint->len > 0)
			return NULL;
	}
	return first_fault;
}

/* A fault with that problem and hint, which lasts until exit; or NULL if there are too many. Frees the buf. */
static const struct time_fault *intern_fault(const char *problem, struct buf *hint)
{
	static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
	static struct time_fault interned[MOST_INTERNED];
	static size_t count;
	const char *const text = buf_string(hint);
	pthread_mutex_lock(&lock);
	size_t i = 0;
	while (i < count && (interned[i].problem != problem || strcmp(interned[i].hint, text) != 0))
		i++;
	if (i == count && count < MOST_INTERNED)
		interned[count++] = (struct time_fault){ problem, text };
	else
		buf_free(hint);
	pthread_mutex_unlock(&lock);
	return i < MOST_INTERNED ? &interned[i] : NULL;
}

const struct time_fault *timestamp_diagnose(const struct time_form *form, struct span text)
{
	struct timestamp stamp;
	struct time_fields fields;
	const struct time_fault *const fault = timestamp_parse_fields(form, text, &stamp, &fields);
	if (!fault)
		return &time_not_a_time;
	text = span_trim(text);
	if (form->format || is_decimal_number(text))
		return fault;
	struct buf hint = { 0 };
	const struct time_fault *const deeper = suggest(form, text, WHOLE_CELL, &hint);
	if (hint.len > 0) {
		const struct time_fault *const with_hint = intern_fault(fault->problem, &hint);
		return with_hint ? with_hint : fault;
	}
	const bool says_more = deeper == &time_zone_not_used || deeper == &time_zone_unknown ||
	                       (deeper == &time_no_such_date && fault == &time_ambiguous_date);
	return says_more ? deeper : fault;
}

const char *time_line_hint(const struct time_form *form, struct span line)
{
	if (line.len > 0 && line.ptr[0] == '[')
		line = span_after(line, 1);
	/* The longest start of the line that ends a word and is a time. */
	for (size_t len = MIN(line.len, LONGEST_TIME); len > 0; len--) {
		const char last = line.ptr[len - 1];
		if (!is_letter_or_digit(last) || (len < line.len && !strchr(" \t]|,;:", line.ptr[len])))
			continue;
		struct buf hint = { 0 };
		suggest(form, (struct span){ line.ptr, len }, (struct scan_mode){ .in_line = true }, &hint);
		if (hint.len > 0) {
			const struct time_fault *const fault = intern_fault(time_not_a_time.problem, &hint);
			return fault ? fault->hint : NULL;
		}
	}
	return NULL;
}

const char *time_hint_format(const char *hint, size_t index)
{
	struct span rest = span_of(hint), piece = EMPTY_SPAN;
	/* Every second piece is between quotes. */
	for (size_t i = 0; i < 2 * (index + 1); i++)
		if (!span_split(&rest, '\'', &piece))
			return NULL;
	struct buf format = { 0 };
	buf_add(&format, piece);
	const struct time_fault *const interned = intern_fault(NULL, &format);
	return interned ? interned->hint : NULL;
}
