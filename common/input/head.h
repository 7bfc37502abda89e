/* What a file's first lines decide before it is framed: its format, if no option gives that, and what the format learns
 * from them. The first file that has lines decides for the input; later ones must agree. */
#pragma once

#include "input/recognise.h"

/* For one file. Empty when zeroed. */
struct head {
	const struct format *format; /* that reads this file, once it is known */
	struct recogniser recogniser;
	size_t lines, len; /* counted so far, of the text to learn from */
	bool has_record;   /* among those */
};

/* Call it with more of the file's text until it returns true; head->format is then set. It never does for an empty
 * file whose format nothing tells. A banner is taken off *text, and problems are left in the framer. */
bool head_resolve(struct head *head, struct input_settings *settings, struct framer *framer, struct span *text,
                  bool at_end);
