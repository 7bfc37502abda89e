/* Tells a title above the header from a header above bad rows. */
#pragma once

#include "input/layout.h"

enum title_verdict { IS_HEADER, IS_TITLE, NEEDS_MORE_LINES };

/* Judges the layout's header by the lines after it. Further lines never change a verdict, and a first row with a
 * time gives one, so an ordinary stream does not wait. With `at_end` there is always one. */
enum title_verdict title_judge(const struct layout *layout, struct span rows, bool at_end,
                               const struct time_form *form);
