#include "base/sort.h"

#include "base/memory.h"
#include "base/threads.h"

#include <stdlib.h>

enum { FEW_ITEMS = 24, MOST_BITS = 11, WORTH_THREADS = 1 << 15, JOBS_FOR_THREAD = 16 };

/* A range of the items, whose words before `depth` are equal. */
struct range {
	struct sort_item *items, *spare;
	size_t count, depth;
};

struct order {
	order_word *word;
	const void *context;
};

static struct range subrange(struct range whole, size_t from, size_t to)
{
	return (struct range){ whole.items + from, whole.spare + from, to - from, whole.depth };
}

static void fetch_words(const struct order *order, struct range range)
{
	enum { AHEAD = 16 };
	for (size_t i = 0; i < range.count; i++) {
		if (i + AHEAD < range.count)
			prefetch(range.items[i + AHEAD].item);
		range.items[i].word = order->word(order->context, range.items[i].item, range.depth);
	}
}

static void insertion_sort(struct sort_item *items, size_t count)
{
	for (size_t i = 1; i < count; i++) {
		const struct sort_item moving = items[i];
		size_t at = i;
		while (at > 0 && items[at - 1].word > moving.word) {
			items[at] = items[at - 1];
			at--;
		}
		items[at] = moving;
	}
}

/* One radix pass, on the top bits in which the words differ. Returns the number of buckets, or 0 if already sorted. */
static size_t distribute(struct range range, size_t ends[1 << MOST_BITS])
{
	uint64_t lowest = UINT64_MAX, highest = 0;
	bool in_order = true;
	for (size_t i = 0; i < range.count; i++) {
		const uint64_t word = range.items[i].word;
		in_order &= word >= highest;
		lowest = MIN(lowest, word);
		highest = MAX(highest, word);
	}
	if (in_order)
		return 0;
	const int bits = MIN(MOST_BITS, 64 - __builtin_clzll(range.count));
	const int shift = MAX(0, 64 - __builtin_clzll(highest - lowest) - bits);
	const size_t buckets = (size_t)((highest - lowest) >> shift) + 1;
	memset(ends, 0, buckets * sizeof *ends);
	for (size_t i = 0; i < range.count; i++)
		ends[(range.items[i].word - lowest) >> shift]++;
	for (size_t bucket = 0, start = 0; bucket < buckets; bucket++) {
		const size_t size = ends[bucket];
		ends[bucket] = start;
		start += size;
	}
	for (size_t i = 0; i < range.count; i++)
		range.spare[ends[(range.items[i].word - lowest) >> shift]++] = range.items[i];
	memcpy(range.items, range.spare, range.count * sizeof *range.items);
	return buckets;
}

static void sort_words(struct range range)
{
	if (range.count > FEW_ITEMS) {
		size_t ends[1 << MOST_BITS];
		const size_t buckets = distribute(range, ends);
		if (buckets == 0)
			return;
		for (size_t bucket = 0, start = 0; bucket < buckets; start = ends[bucket++])
			if (ends[bucket] - start > FEW_ITEMS)
				sort_words(subrange(range, start, ends[bucket]));
	}
	insertion_sort(range.items, range.count); /* finishes all the small buckets in one pass */
}

static size_t end_of_tie(struct range range, size_t start)
{
	size_t end = start + 1;
	while (end < range.count && range.items[end].word == range.items[start].word)
		end++;
	return end;
}

/* Puts the next word of each item that needs one into its spare. Most ties are short, so fetching them one by one would
 * leave the cache misses no time to overlap. */
static void fetch_words_of_ties(const struct order *order, struct range range)
{
	enum { AT_ONCE = 64 };
	const struct sort_item *const items = range.items;
	for (size_t first = 0; first < range.count; first += AT_ONCE) {
		size_t tied[AT_ONCE], count = 0;
		for (size_t i = first; i < MIN(first + AT_ONCE, range.count); i++) {
			const bool like_previous = i > 0 && items[i - 1].word == items[i].word;
			const bool like_next = i + 1 < range.count && items[i + 1].word == items[i].word;
			tied[count] = i;
			count += items[i].word & (like_previous | like_next);
		}
		for (size_t i = 0; i < count; i++)
			prefetch(items[tied[i]].item);
		for (size_t i = 0; i < count; i++)
			range.spare[tied[i]].word = order->word(order->context, items[tied[i]].item, range.depth + 1);
	}
}

/* The words of the range must be fetched. A run of ties that is over half of it is sorted by the loop and not by a
 * call, which keeps the recursion shallow. */
static void sort_range(const struct order *order, struct range range)
{
	while (range.count > 1) {
		sort_words(range);
		fetch_words_of_ties(order, range);
		struct range largest = { 0 };
		for (size_t start = 0, end; start < range.count; start = end) {
			end = end_of_tie(range, start);
			if (end - start == 1 || !(range.items[start].word & 1))
				continue;
			struct range tie = subrange(range, start, end);
			tie.depth++;
			for (size_t i = 0; i < tie.count; i++)
				// NOLINTNEXTLINE(clang-analyzer-core.uninitialized.Assign): fetch_words_of_ties set it
				tie.items[i].word = tie.spare[i].word;
			if (tie.count > range.count / 2)
				largest = tie;
			else
				sort_range(order, tie);
		}
		range = largest;
	}
}

struct parallel_sort {
	struct order order;
	size_t job_size;
	LIST(struct range) jobs;
	struct range fetching;
};

static void fetch_job(void *context, size_t index, size_t thread)
{
	(void)thread;
	const struct parallel_sort *const sort = context;
	const size_t from = index * sort->job_size;
	fetch_words(&sort->order, subrange(sort->fetching, from, MIN(from + sort->job_size, sort->fetching.count)));
}

static void sort_job(void *context, size_t index, size_t thread)
{
	(void)thread;
	const struct parallel_sort *const sort = context;
	sort_range(&sort->order, sort->jobs.at[index]);
}

static void fetch_parallel(struct parallel_sort *sort, struct range range, size_t threads)
{
	sort->fetching = range;
	parallel_for(threads, (range.count + sort->job_size - 1) / sort->job_size, fetch_job, sort);
}

/* Cuts a range, with its words fetched, into jobs that can be sorted apart. */
static void divide(struct parallel_sort *sort, struct range range, size_t threads, int levels_left)
{
	if (range.count <= sort->job_size * JOBS_FOR_THREAD / 4 || levels_left == 0) {
		if (range.count > 1)
			LIST_ADD(sort->jobs, range);
		return;
	}
	size_t ends[1 << MOST_BITS];
	const size_t buckets = distribute(range, ends);
	if (buckets > 0) {
		for (size_t bucket = 0, start = 0; bucket < buckets; start = ends[bucket++])
			divide(sort, subrange(range, start, ends[bucket]), threads, levels_left - 1);
	} else if (range.items[0].word != range.items[range.count - 1].word) {
		for (size_t start = 0, end; start < range.count; start = end) {
			end = end_of_tie(range, MIN(start + sort->job_size, range.count) - 1);
			divide(sort, subrange(range, start, end), threads, levels_left - 1);
		}
	} else if (range.items[0].word & 1) {
		range.depth++;
		fetch_parallel(sort, range, threads);
		divide(sort, range, threads, levels_left - 1);
	}
}

void sort_items(struct sort_item *items, size_t count, order_word *word, const void *context, size_t threads)
{
	enum { DIVIDING_LEVELS = 12 };
	if (count < 2)
		return;
	struct parallel_sort sort = { .order = { word, context }, .job_size = count / threads / JOBS_FOR_THREAD + 1 };
	struct sort_item few[FEW_ITEMS];
	struct sort_item *const spare = count > FEW_ITEMS ? reallocate(NULL, count, sizeof *items) : few;
	const struct range all = { items, spare, count, 0 };
	if (threads == 1 || count < WORTH_THREADS) {
		fetch_words(&sort.order, all);
		sort_range(&sort.order, all);
	} else {
		fetch_parallel(&sort, all, threads);
		divide(&sort, all, threads, DIVIDING_LEVELS);
		parallel_for(threads, sort.jobs.count, sort_job, &sort);
		free(sort.jobs.at);
	}
	if (all.spare != few)
		free(all.spare);
}

enum { BYTES_IN_WORD = 7 };

/* Below the bytes come their count, so that a prefix is lower, and the bit for another word. */
static uint64_t word_of_bytes(uint64_t loaded, size_t bytes_left)
{
	return __builtin_bswap64(loaded) | MIN(bytes_left, BYTES_IN_WORD) << 1 | (bytes_left > BYTES_IN_WORD);
}

uint64_t bytes_order_word(struct span text, size_t depth)
{
	const struct span rest = span_after(text, depth * BYTES_IN_WORD);
	return word_of_bytes(load_first(rest.ptr, MIN(rest.len, BYTES_IN_WORD)), rest.len);
}

uint64_t text_order_word(struct span text, size_t depth)
{
	const struct span rest = span_after(text, depth * BYTES_IN_WORD);
	const size_t len = MIN(rest.len, BYTES_IN_WORD);
	const uint64_t word = load_first(rest.ptr, len), ones = EACH_BYTE(1);
	/* Moves the tab to 0, and the bytes below it one up. */
	const uint64_t high = ones << 7, present = len ? high >> (64 - 8 * len) : 0;
	const uint64_t below_ten = ~((word | high) - 10 * ones) & ~word & present;
	const uint64_t tabs = below_ten & ((word | high) - 9 * ones);
	return word_of_bytes(word + (below_ten >> 7) - (tabs >> 7) * 10, rest.len);
}

uint64_t span_order_word(const void *context, const void *item, size_t depth)
{
	(void)context;
	return text_order_word(*(const struct span *)item, depth);
}
