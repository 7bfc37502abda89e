/* The fill stage's section of a --state file. */
#include "post/fill/internal.h"
#include "table/datum_codec.h"

static void save_track(const struct fill *fill, const struct track *track, struct buf *out)
{
	encode_wide(out, track->last_window);
	for (size_t i = 0; i < fill->columns.count; i++) {
		const struct filled_column column = fill->columns.at[i];
		if (!track->columns[i].exists)
			continue;
		encode_uint(out, column.index + 1);
		encode_datum(out, track->columns[i].value, column.storage);
	}
	encode_uint(out, 0);
}

void fill_save(struct stage *stage, instant watermark, struct buf *out)
{
	struct fill *const fill = (struct fill *)stage;
	fill_pass_on_final(fill, watermark);
	encode_wide(out, fill->window.start);
	encode_wide(out, fill->window.end);
	encode_uint(out, fill->tracks.keys.count);
	for (size_t id = 0; id < fill->tracks.keys.count; id++) {
		encode_text(out, fill->tracks.keys.at[id]);
		save_track(fill, keymap_value(&fill->tracks, id), out);
	}
	keymap_free(&fill->tracks);
}

void fill_restore(struct stage *stage, struct decoder *in)
{
	struct fill *const fill = (struct fill *)stage;
	const struct column *const columns = fill->schema->columns.at;
	const size_t count = fill->schema->columns.count;
	fill->window.start = decode_wide(in);
	fill->window.end = decode_wide(in);
	for (size_t left = decode_count(in); left > 0; left--) {
		struct restored_track track = { .key = decode_text(in) };
		track.last_window = decode_wide(in);
		track.values = arena_alloc(&fill->memory, count * sizeof *track.values);
		for (size_t column = 0; column < count; column++)
			track.values[column] = datum_null(columns[column].storage);
		for (size_t place = decode_choice(in, count + 1); place > 0; place = decode_choice(in, count + 1))
			track.values[place - 1] = decode_datum(in, columns[place - 1].storage, &fill->memory);
		LIST_ADD(fill->restored, track);
	}
}

static void resume_track(struct fill *fill, const struct restored_track *restored)
{
	struct track *const track = fill_track_of(fill, restored->key);
	track->started = true;
	track->last_window = restored->last_window;
	for (size_t i = 0; i < fill->columns.count; i++) {
		const struct filled_column column = fill->columns.at[i];
		const union datum value = restored->values[column.index];
		track->columns[i] = (struct known){ .value = value, .exists = !datum_is_null(value, column.storage) };
	}
}

void fill_resume_tracks(struct fill *fill)
{
	for (size_t i = 0; i < fill->restored.count; i++)
		resume_track(fill, &fill->restored.at[i]);
}
