/* Private: the rows that the stage holds, as parts of some thousand rows each, in input order. */
#pragma once

#include "post/series/walk.h"

typedef LIST(struct page) page_list;

struct part {
	uint64_t first_row;
	size_t row_count;
	size_t first_page, page_count; /* of its rows, in the stage's list */
	struct page readings; /* for each row, the step in time from the one before or from 0, and the payload */
};

typedef LIST(struct part) part_list;

/* What is needed to walk readings that did not come in the order of time. */
struct resorting {
	const struct series_spec *spec;
	struct walk *walk;
	bool is_crowded; /* the walk can take only some of the keys at a time */
	struct spool *spool;
	size_t threads, memory;
};

/* Uses up the readings of the parts, and returns a page of complete results for each part. */
page_list results_by_sorting(const struct resorting *how, const part_list *parts);

/* Replaces each page by its complete form, where the walk says that this is needed. */
void results_complete(struct walk *walk, struct spool *spool, const page_list *results);
