/* How the input spells its buckets, so that they go out as they came in. Of two spellings the first read wins. */
#pragma once

#include "base/keymap.h"
#include "table/batch.h"

/* Empty when zeroed. */
struct spellings {
	struct keymap of_window;
	struct arena texts;
	int decimals; /* the most that any has */
};

/* `windows` has each row's time as read from `cells`. */
void spellings_learn(struct spellings *spellings, const struct batch *batch, const struct span *cells,
                     const instant *windows);
void spellings_merge(struct spellings *into, const struct spellings *from);
struct span spellings_text(const struct spellings *spellings, instant window);
void spellings_free(struct spellings *spellings);
