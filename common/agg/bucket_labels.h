/* How the input spells its buckets, so that they go out as they came in. Of two spellings the first read wins. */
#pragma once

#include "base/keymap.h"
#include "table/batch.h"

/* Empty when zeroed. */
struct bucket_labels {
	struct keymap of_window;
	struct arena texts;
	int decimals; /* the most that any has */
};

/* `windows` has each row's time as read from `cells`. */
void bucket_labels_learn(struct bucket_labels *labels, const struct batch *batch, const struct span *cells,
                         const instant *windows);
void bucket_labels_merge(struct bucket_labels *into, const struct bucket_labels *from);
struct span bucket_labels_text(const struct bucket_labels *labels, instant window);
void bucket_labels_free(struct bucket_labels *labels);
