#include "base/sort.h"

#include "base/memory.h"
#include "base/threads.h"

#include <stdlib.h>

enum { FEW_ITEMS = 24, MOST_BITS = 11, WORTH_THREADS = 1 << 15, JOBS_FOR_THREAD = 16 };

/* A stretch of the items, whose words before `depth` are equal. */
struct stretch {
	struct sort_item *items, *spare;
	size_t count, depth;
};

struct order {
	order_word *word;
	const void *context;
};

static struct stretch part_of(struct stretch whole, size_t from, size_t to)
{
	return (struct stretch){ whole.items + from, whole.spare + from, to - from, whole.depth };
}

static void fetch_words(const struct order *order, struct stretch stretch)
{
	enum { AHEAD = 16 };
	for (size_t i = 0; i < stretch.count; i++) {
		if (i + AHEAD < stretch.count)
			prefetch(stretch.items[i + AHEAD].item);
		stretch.items[i].word = order->word(order->context, stretch.items[i].item, stretch.depth);
	}
}

static void insertion_sort(struct sort_item *items, size_t count)
{
	for (size_t i = 1; i < count; i++) {
		const struct sort_item moving = items[i];
		size_t at = i;
		for (; at > 0 && items[at - 1].word > moving.word; at--)
			items[at] = items[at - 1];
		items[at] = moving;
	}
}

/* Deals the items into bins by the top bits of their words' range. Returns the bins, or 0 if already in order. */
static size_t deal(struct stretch stretch, size_t ends[1 << MOST_BITS])
{
	uint64_t lowest = UINT64_MAX, highest = 0;
	bool in_order = true;
	for (size_t i = 0; i < stretch.count; i++) {
		const uint64_t word = stretch.items[i].word;
		in_order &= word >= highest;
		lowest = MIN(lowest, word);
		highest = MAX(highest, word);
	}
	if (in_order)
		return 0;
	const int bits = MIN(MOST_BITS, 64 - __builtin_clzll(stretch.count));
	const int shift = MAX(0, 64 - __builtin_clzll(highest - lowest) - bits);
	const size_t bins = (size_t)((highest - lowest) >> shift) + 1;
	memset(ends, 0, bins * sizeof *ends);
	for (size_t i = 0; i < stretch.count; i++)
		ends[(stretch.items[i].word - lowest) >> shift]++;
	for (size_t bin = 0, start = 0; bin < bins; bin++) {
		const size_t size = ends[bin];
		ends[bin] = start;
		start += size;
	}
	for (size_t i = 0; i < stretch.count; i++)
		stretch.spare[ends[(stretch.items[i].word - lowest) >> shift]++] = stretch.items[i];
	memcpy(stretch.items, stretch.spare, stretch.count * sizeof *stretch.items);
	return bins;
}

static void sort_words(struct stretch stretch)
{
	if (stretch.count > FEW_ITEMS) {
		size_t ends[1 << MOST_BITS];
		const size_t bins = deal(stretch, ends);
		if (bins == 0)
			return;
		for (size_t bin = 0, start = 0; bin < bins; start = ends[bin++])
			if (ends[bin] - start > FEW_ITEMS)
				sort_words(part_of(stretch, start, ends[bin]));
	}
	insertion_sort(stretch.items, stretch.count); /* finishes all the small bins in one pass */
}

static size_t end_of_tie(struct stretch stretch, size_t start)
{
	size_t end = start + 1;
	while (end < stretch.count && stretch.items[end].word == stretch.items[start].word)
		end++;
	return end;
}

/* Takes a stretch with its words fetched. The largest tie is looped on, which keeps the recursion shallow. */
static void sort_stretch(const struct order *order, struct stretch stretch)
{
	while (stretch.count > 1) {
		sort_words(stretch);
		struct stretch largest = { 0 };
		for (size_t start = 0, end; start < stretch.count; start = end) {
			end = end_of_tie(stretch, start);
			if (end - start == 1 || !(stretch.items[start].word & 1))
				continue;
			struct stretch tie = part_of(stretch, start, end);
			tie.depth++;
			fetch_words(order, tie);
			if (tie.count > stretch.count / 2)
				largest = tie;
			else
				sort_stretch(order, tie);
		}
		stretch = largest;
	}
}

struct shared_sort {
	struct order order;
	size_t job_size;
	LIST(struct stretch) jobs;
	struct stretch fetching;
};

static void fetch_job(void *context, size_t index, size_t thread)
{
	(void)thread;
	const struct shared_sort *const sort = context;
	const size_t from = index * sort->job_size;
	fetch_words(&sort->order, part_of(sort->fetching, from, MIN(from + sort->job_size, sort->fetching.count)));
}

static void sort_job(void *context, size_t index, size_t thread)
{
	(void)thread;
	const struct shared_sort *const sort = context;
	sort_stretch(&sort->order, sort->jobs.at[index]);
}

static void fetch_shared(struct shared_sort *sort, struct stretch stretch, size_t threads)
{
	sort->fetching = stretch;
	parallel_for(threads, (stretch.count + sort->job_size - 1) / sort->job_size, fetch_job, sort);
}

/* Cuts a stretch, with its words fetched, into jobs that can be sorted apart. */
static void divide(struct shared_sort *sort, struct stretch stretch, size_t threads, int levels_left)
{
	if (stretch.count <= sort->job_size * JOBS_FOR_THREAD / 4 || levels_left == 0) {
		if (stretch.count > 1)
			LIST_ADD(sort->jobs, stretch);
		return;
	}
	size_t ends[1 << MOST_BITS];
	const size_t bins = deal(stretch, ends);
	if (bins > 0) {
		for (size_t bin = 0, start = 0; bin < bins; start = ends[bin++])
			divide(sort, part_of(stretch, start, ends[bin]), threads, levels_left - 1);
	} else if (stretch.items[0].word != stretch.items[stretch.count - 1].word) {
		for (size_t start = 0, end; start < stretch.count; start = end) {
			end = end_of_tie(stretch, MIN(start + sort->job_size, stretch.count) - 1);
			divide(sort, part_of(stretch, start, end), threads, levels_left - 1);
		}
	} else if (stretch.items[0].word & 1) {
		stretch.depth++;
		fetch_shared(sort, stretch, threads);
		divide(sort, stretch, threads, levels_left - 1);
	}
}

void sort_items(struct sort_item *items, size_t count, order_word *word, const void *context, size_t threads)
{
	enum { DIVIDING_LEVELS = 12 };
	if (count < 2)
		return;
	struct shared_sort sort = { .order = { word, context }, .job_size = count / threads / JOBS_FOR_THREAD + 1 };
	struct sort_item few[FEW_ITEMS];
	const struct stretch all = { items, count > FEW_ITEMS ? reallocate(NULL, count, sizeof *items) : few, count,
		                     0 };
	if (threads == 1 || count < WORTH_THREADS) {
		fetch_words(&sort.order, all);
		sort_stretch(&sort.order, all);
	} else {
		fetch_shared(&sort, all, threads);
		divide(&sort, all, threads, DIVIDING_LEVELS);
		parallel_for(threads, sort.jobs.count, sort_job, &sort);
		free(sort.jobs.at);
	}
	if (all.spare != few)
		free(all.spare);
}

void reverse_items(struct sort_item *items, size_t count)
{
	for (size_t i = 0; i < count / 2; i++) {
		const struct sort_item swapped = items[i];
		items[i] = items[count - 1 - i];
		items[count - 1 - i] = swapped;
	}
}

uint64_t text_order_word(struct span text, size_t depth)
{
	enum { BYTES = 7 };
	const uint64_t ones = EACH_BYTE(1);
	const size_t left = text.len - depth * BYTES, taken = MIN(left, BYTES);
	uint64_t word = load_first(text.ptr + depth * BYTES, taken);
	/* Moves the tab to 0, and the bytes below it one up. */
	const uint64_t high = ones << 7, present = taken ? high >> (64 - 8 * taken) : 0;
	const uint64_t below_ten = ~((word | high) - 10 * ones) & ~word & present;
	const uint64_t tabs = below_ten & ((word | high) - 9 * ones);
	word += (below_ten >> 7) - (tabs >> 7) * 10;
	return __builtin_bswap64(word) | taken << 1 | (left > BYTES);
}

uint64_t span_order_word(const void *context, const void *item, size_t depth)
{
	(void)context;
	return text_order_word(*(const struct span *)item, depth);
}
