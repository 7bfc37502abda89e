#include "agg/bucket_labels.h"

struct spelling {
	struct span text;
	uint64_t position;
};

struct window_key {
	instant window;
	char padding[PADDING];
};

static struct span key_bytes(const instant *padded)
{
	return (struct span){ (const char *)padded, sizeof *padded };
}

static void offer(struct spellings *spellings, struct spelling *known, struct spelling offered)
{
	if (known->text.ptr && known->position <= offered.position)
		return;
	*known = (struct spelling){ arena_copy(&spellings->texts, span_trim(offered.text)), offered.position };
	const char *const point = memchr(known->text.ptr, '.', known->text.len);
	int digits = 0;
	while (point && point + digits + 1 < span_end(known->text) && is_digit(point[digits + 1]))
		digits++;
	if (digits % 3 == 0 && digits <= 9)
		spellings->decimals = MAX(spellings->decimals, digits);
}

void spellings_learn(struct spellings *spellings, const struct batch *batch, const struct span *cells,
                     const instant *windows)
{
	struct span keys[BATCH_ROWS];
	uint32_t rows[BATCH_ROWS], ids[BATCH_ROWS];
	size_t count = 0;
	instant last = NO_TIME;
	for (size_t row = 0; row < batch->count; row++) {
		if (LIKELY(windows[row] == last) || batch->dropped[row])
			continue;
		last = windows[row];
		keys[count] = key_bytes(&windows[row]);
		rows[count++] = (uint32_t)row;
	}
	spellings->of_window.value_size = sizeof(struct spelling);
	if (count > 0)
		keymap_add_all(&spellings->of_window, keys, count, ids);
	for (size_t i = 0; i < count; i++)
		offer(spellings, keymap_value(&spellings->of_window, ids[i]),
		      (struct spelling){ cells[rows[i]], batch->position + rows[i] });
}

void spellings_merge(struct spellings *into, const struct spellings *from)
{
	into->of_window.value_size = sizeof(struct spelling);
	for (size_t id = 0; id < from->of_window.keys.count; id++)
		offer(into, keymap_value_of(&into->of_window, from->of_window.keys.at[id]),
		      *(const struct spelling *)keymap_value(&from->of_window, id));
}

struct span spellings_text(const struct spellings *spellings, instant window)
{
	const struct window_key key = { .window = window };
	const size_t id = keymap_find(&spellings->of_window, key_bytes(&key.window));
	return ((const struct spelling *)keymap_value(&spellings->of_window, id))->text;
}

void spellings_free(struct spellings *spellings)
{
	keymap_free(&spellings->of_window);
	arena_free(&spellings->texts);
}
