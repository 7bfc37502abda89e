#include "old_keys.h"

#include "base/cell_text.h"
#include "base/lines.h"
#include "query.h"

#include <stdlib.h>

/* Takes lines of cells, of which some are keys. */
struct key_finder {
	struct store *store;
	field_list columns; /* none where every cell may be one */
};

static bool may_be_key(const struct key_finder *finder, size_t column)
{
	if (column >= finder->columns.count)
		return finder->columns.count == 0;
	const struct query_text *const query = &finder->store->fixed;
	const char *const name = finder->columns.at[column].name;
	return (query->keys && strstr(query->keys, name)) || (query->series && strstr(query->series, name));
}

static void find_keys(void *target, struct span lines)
{
	const struct key_finder *const finder = target;
	if (!memchr(lines.ptr, '\\', lines.len))
		return;
	for (struct span line, cell; next_line(&lines, &line);)
		for (size_t column = 0; span_split(&line, '\t', &cell); column++)
			if (cell_has_escapes(cell) && may_be_key(finder, column))
				keymap_add(&finder->store->old_keys, span_trim(cell));
}

static void find_keys_in_tier(struct store *store, size_t tier, struct window range)
{
	struct key_finder finder = { store, folder_columns(store, store->tiers.at[tier].folder.contents) };
	query_copy(&(struct query){ store, tier, range, .sink = { find_keys, &finder } });
	free(finder.columns.at);
}

void old_keys_list(struct store *store)
{
	if (!store->has_old_keys || store->has_listed_old_keys)
		return;
	store->has_listed_old_keys = true;
	if (!store->fixed.keys && !store->fixed.series)
		return;
	const size_t coarsest = store->tiers.count - 1;
	const range_set *const pending = &store->tiers.at[coarsest].pending;
	find_keys_in_tier(store, coarsest, ALL_TIME);
	if (pending->count > 0)
		find_keys_in_tier(store, 0, window_hull(pending->at[0], pending->at[pending->count - 1]));
	if (store->bases.files.count == 0)
		return;
	struct buf bases = { 0 };
	file_read(store, &store->bases, &store->bases.files.at[store->bases.files.count - 1], &bases);
	find_keys(&(struct key_finder){ .store = store }, buf_span(&bases));
	buf_free(&bases);
}

/* The cell has escapes. */
static struct span without_escaped_backslashes(struct span cell, struct arena *arena)
{
	char *const start = arena_alloc(arena, cell.len), *to = start;
	for (size_t i = 0; i < cell.len; i++) {
		*to++ = cell.ptr[i];
		if (cell.ptr[i] == '\\' && cell.ptr[i + 1] == '\\')
			i++;
	}
	return span_between(start, to);
}

void old_keys_respell(const struct store *store, bool is_from_tsv, struct span *cells, struct batch *batch)
{
	for (size_t row = 0; row < batch->count; row++) {
		if (!cell_has_escapes(cells[row]))
			continue;
		const struct span old = without_escaped_backslashes(cells[row], &batch->scratch);
		const bool has_old = keymap_find(&store->old_keys, span_trim(old)) != NO_KEY;
		const bool has_new = keymap_find(&store->old_keys, span_trim(cells[row])) != NO_KEY;
		if (has_old == has_new ? !is_from_tsv : has_old)
			cells[row] = old;
	}
}
