/* agree A B: exit 0 if two TSV files hold the same rows in the same order, else show the first difference.
 * Numbers may differ by a relative 1e-9, and ISO 8601 times in their spelling. */
#include <ctype.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define TOLERANCE 1e-9

struct instant {
	long long seconds;
	double fraction;
};

/* Takes two digits, after one of the separators if there is one. A missing part counts as 0. */
static int take_part(const char **text, const char *separators)
{
	const char *p = *text + (**text && strchr(separators, **text));
	if (!isdigit((unsigned char)p[0]) || !isdigit((unsigned char)p[1]))
		return 0;
	*text = p + 2;
	return (p[0] - '0') * 10 + p[1] - '0';
}

/* Days since a fixed date. Years start in March here, which puts the leap day last. */
static long long day_number(long long year, int month, int day)
{
	year -= month < 3;
	return year * 365 + year / 4 - year / 100 + year / 400 + (153 * ((month + 9) % 12) + 2) / 5 + day;
}

static bool read_time(const char *text, struct instant *time)
{
	if (strspn(text, "0123456789") != 4 || text[4] != '-')
		return false;
	const char *p = text + 4;
	int month = take_part(&p, "-");
	int day = take_part(&p, "-");
	long long hours = day_number(strtol(text, NULL, 10), month, day) * 24 + take_part(&p, "T ");
	long long minutes = hours * 60 + take_part(&p, ":");
	time->seconds = minutes * 60 + take_part(&p, ":");
	time->fraction = 0;
	if (*p == '.') {
		char *end;
		time->fraction = strtod(p, &end);
		p = end;
	}
	int sign = *p == '-' ? -1 : 1;
	int offset_hours = take_part(&p, "+-");
	time->seconds -= sign * (offset_hours * 3600 + take_part(&p, ":") * 60);
	return p[*p == 'Z'] == '\0';
}

static bool read_number(const char *text, double *number)
{
	char *end;
	*number = strtod(text, &end);
	return end != text && *end == '\0' && isfinite(*number);
}

static bool cells_agree(const char *a, const char *b)
{
	if (strcmp(a, b) == 0)
		return true;
	struct instant s, t;
	if (read_time(a, &s) && read_time(b, &t))
		return s.seconds == t.seconds && s.fraction == t.fraction;
	double x, y;
	return read_number(a, &x) && read_number(b, &y) && fabs(x - y) <= TOLERANCE * fabs(x);
}

/* Cuts the next cell off a line, and leaves NULL after the last. */
static char *take_cell(char **line)
{
	char *cell = *line, *end = cell + strcspn(cell, "\t\n");
	*line = *end == '\t' ? end + 1 : NULL;
	*end = '\0';
	return cell;
}

static bool rows_agree(char *a, char *b, size_t row)
{
	for (int column = 1; a && b; column++) {
		const char *left = take_cell(&a), *right = take_cell(&b);
		if (!cells_agree(left, right)) {
			fprintf(stderr, "row %zu, column %d: \"%.80s\" against \"%.80s\"\n", row, column, left, right);
			return false;
		}
	}
	if (a || b)
		fprintf(stderr, "row %zu: the %s answer has more cells\n", row, a ? "first" : "second");
	return !a && !b;
}

int main(int argc, char **argv)
{
	FILE *first, *second;
	if (argc != 3 || !(first = fopen(argv[1], "r")) || !(second = fopen(argv[2], "r"))) {
		fputs("usage: agree FILE FILE, both readable\n", stderr);
		return 2;
	}
	static char *a, *b;
	size_t a_size = 0, b_size = 0;
	for (size_t row = 1;; row++) {
		bool more_a = getline(&a, &a_size, first) > 0, more_b = getline(&b, &b_size, second) > 0;
		if (more_a != more_b) {
			fprintf(stderr, "row %zu: only the %s answer has it\n", row, more_a ? "first" : "second");
			return 1;
		}
		if (!more_a)
			return ferror(first) || ferror(second);
		if (!rows_agree(a, b, row))
			return 1;
	}
}
