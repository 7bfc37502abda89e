/* How the input spells its buckets, so that they go out as they came in. Of two spellings the first read wins. */
#pragma once

#include "base/keymap.h"
#include "run/spill.h"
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

/* For groups that are written out: moves the labels to a spill, and keeps only their decimals. */
void bucket_labels_write_out(struct bucket_labels *labels, struct spill *spill, size_t thread);

/* Reads them back for windows in rising order. *next is the spill's record at hand. */
void bucket_labels_read(struct bucket_labels *labels, instant window, struct spill *spill, const struct record **next);

static inline size_t bucket_labels_bytes(const struct bucket_labels *labels)
{
	return keymap_bytes(&labels->of_window) + labels->texts.bytes;
}

struct span bucket_labels_text(const struct bucket_labels *labels, instant window);
void bucket_labels_free(struct bucket_labels *labels); /* leaves it usable, with its decimals */
