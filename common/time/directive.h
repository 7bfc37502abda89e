/* The % directives of -F and --time-out. Both are done here, as in the C locale, since each libc has its own gaps in
 * strptime and strftime. Private to this folder. */
#pragma once

#include "base/span.h"

struct directive {
	char letter;  /* NUL if the format ends too soon */
	char padding; /* the flag -, _ or 0, or NUL */
	bool colon;   /* %:z */
	int width;    /* %3f, or 0 */
};

/* *format is just past a %, and is moved past the directive. */
static inline struct directive directive_parse(const char **format)
{
	struct directive directive = { 0 };
	const char *at = *format;
	if (*at == '-' || *at == '_' || *at == '0')
		directive.padding = *at++;
	if (is_digit(*at))
		directive.width = *at++ - '0';
	directive.colon = *at == ':';
	at += *at == ':' || *at == 'E' || *at == 'O';
	directive.letter = *at;
	*format = at + (*at != '\0');
	return directive;
}

/* The format that a letter is short for, or NULL. */
static inline const char *directive_expansion(char letter)
{
	switch (letter) {
	case 'c':
		return "%a %b %e %H:%M:%S %Y";
	case 'D':
	case 'x':
		return "%m/%d/%y";
	case 'F':
		return "%Y-%m-%d";
	case 'r':
		return "%I:%M:%S %p";
	case 'R':
		return "%H:%M";
	case 'T':
	case 'X':
		return "%H:%M:%S";
	default:
		return NULL;
	}
}
