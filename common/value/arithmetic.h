/* Arithmetic on numbers. NULL in, division by zero, inf - inf, 0 * inf and inf / inf give NULL.
 * A product or quotient with over 50,000 digits on either side of the point ends the program with a message. */
#pragma once

#include "value/number.h"

/* An inexact result is written with SHOWN_DIGITS. It is computed to WORKING_DIGITS and cut off there, towards
 * zero, so that rounding it afterwards gives what rounding the true value would. */
enum { SHOWN_DIGITS = 15, WORKING_DIGITS = 18 };

struct number number_add(struct number a, struct number b, struct arena *arena);
struct number number_subtract(struct number a, struct number b, struct arena *arena);
struct number number_multiply(struct number a, struct number b, struct arena *arena);
struct number number_divide(struct number a, struct number b, struct arena *arena);        /* inexact */
struct number number_root_of_ratio(struct number a, struct number b, struct arena *arena); /* sqrt(a / b), inexact */
struct number number_negate(struct number number, struct arena *arena);
struct number number_floor(struct number number, struct arena *arena);
int number_sign(struct number number); /* 0 for NULL too */

static inline bool number_is_negative(struct number number)
{
	return UNLIKELY(number.kind == NUMBER_BIG) ? number_sign(number) < 0
	                                           : number.kind != NUMBER_NULL && number.digits < 0;
}

/* Rounds once, half away from zero, to meet both limits. INT32_MAX is no limit. */
struct number number_round(struct number number, int32_t most_digits, int32_t most_decimals, struct arena *arena);

int number_first_digit(struct number number); /* the first that is not 0; 0 for zero, NULL and infinity */

/* floor(number * 10^scale). False for NULL, infinity, or a result past 10^36 either way. */
bool number_to_fixed(struct number number, int32_t scale, int128 *fixed);
