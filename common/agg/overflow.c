#include "agg/overflow.h"

#include "base/memory.h"

#include <stdatomic.h>
#include <stdlib.h>

struct shared_page {
	struct spool *spool;
	struct page page;
	atomic_size_t owners;
};

static struct overflow *with_room(struct overflow *old, size_t more)
{
	struct overflow head = old ? *old : (struct overflow){ 0 };
	if (old && head.page_count + more <= head.capacity)
		return old;
	head.capacity = MAX(head.page_count + more, 2 * head.capacity);
	struct overflow *const grown = reallocate(old, sizeof head + head.capacity * sizeof(struct shared_page *), 1);
	*grown = head;
	return grown;
}

void overflow_add(struct overflow **overflow, struct spool *spool, struct buf *page, size_t value_count)
{
	struct shared_page *const shared = NEW(struct shared_page, 1);
	shared->spool = spool;
	shared->page = spool_put(spool, buf_span(page));
	atomic_init(&shared->owners, 1);
	struct overflow *const into = *overflow = with_room(*overflow, 1);
	into->pages[into->page_count++] = shared;
	into->value_count += value_count;
	into->bytes += page->len;
	page->len = 0;
}

void overflow_share(struct overflow **into, const struct overflow *from)
{
	if (!from)
		return;
	struct overflow *const joined = *into = with_room(*into, from->page_count);
	for (size_t i = 0; i < from->page_count; i++) {
		from->pages[i]->owners++;
		joined->pages[joined->page_count++] = from->pages[i];
	}
	joined->value_count += from->value_count;
	joined->bytes += from->bytes;
}

void overflow_read(const struct overflow *overflow, size_t index, struct buf *page)
{
	spool_read(overflow->pages[index]->spool, overflow->pages[index]->page, page);
}

void overflow_free(struct overflow *overflow)
{
	for (size_t i = 0; i < overflow_pages(overflow); i++) {
		struct shared_page *const shared = overflow->pages[i];
		if (--shared->owners > 0)
			continue;
		spool_drop(shared->spool, shared->page);
		free(shared);
	}
	free(overflow);
}
