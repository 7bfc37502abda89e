#include "agg/bucket_labels.h"

struct label {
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

static void keep_first(struct bucket_labels *labels, struct label *known, struct label offered)
{
	if (known->text.ptr && known->position <= offered.position)
		return;
	*known = (struct label){ arena_copy(&labels->texts, span_trim(offered.text)), offered.position };
	const char *const point = memchr(known->text.ptr, '.', known->text.len);
	int digits = 0;
	while (point && point + digits + 1 < span_end(known->text) && is_digit(point[digits + 1]))
		digits++;
	if (digits % 3 == 0 && digits <= 9)
		labels->decimals = MAX(labels->decimals, digits);
}

void bucket_labels_learn(struct bucket_labels *labels, const struct batch *batch, const struct span *cells,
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
	labels->of_window.value_size = sizeof(struct label);
	if (count > 0)
		keymap_add_all(&labels->of_window, keys, count, ids);
	for (size_t i = 0; i < count; i++)
		keep_first(labels, keymap_value(&labels->of_window, ids[i]),
		           (struct label){ cells[rows[i]], batch->position + rows[i] });
}

void bucket_labels_merge(struct bucket_labels *into, const struct bucket_labels *from)
{
	into->of_window.value_size = sizeof(struct label);
	into->decimals = MAX(into->decimals, from->decimals);
	for (size_t id = 0; id < from->of_window.keys.count; id++)
		keep_first(into, keymap_value_of(&into->of_window, from->of_window.keys.at[id]),
		           *(const struct label *)keymap_value(&from->of_window, id));
}

void bucket_labels_write_out(struct bucket_labels *labels, struct spill *spill, size_t thread)
{
	for (size_t id = 0; id < labels->of_window.keys.count; id++) {
		const struct label *const label = keymap_value(&labels->of_window, id);
		struct record record = { .tie = label->position, .key = EMPTY_SPAN, .payload = label->text };
		memcpy(&record.time, labels->of_window.keys.at[id].ptr, sizeof record.time);
		spill_add(spill, thread, &record);
	}
	bucket_labels_free(labels);
}

void bucket_labels_read(struct bucket_labels *labels, instant window, struct spill *spill, const struct record **next)
{
	while ((*next)->time < window)
		*next = spill_next(spill);
	const struct window_key key = { .window = window };
	labels->of_window.value_size = sizeof(struct label);
	keep_first(labels, keymap_value_of(&labels->of_window, key_bytes(&key.window)),
	           (struct label){ (*next)->payload, (*next)->tie });
}

struct span bucket_labels_text(const struct bucket_labels *labels, instant window)
{
	const struct window_key key = { .window = window };
	const size_t id = keymap_find(&labels->of_window, key_bytes(&key.window));
	return ((const struct label *)keymap_value(&labels->of_window, id))->text;
}

void bucket_labels_free(struct bucket_labels *labels)
{
	keymap_free(&labels->of_window);
	arena_free(&labels->texts);
}
