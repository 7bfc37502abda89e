/* Private: takes the readings of each key in the order of time, and gives each its results.
 *
 * A *reading* is what the functions need of a row: a time, and a payload of texts, which are its key and the encoded
 * argument of each call. Its *results* are a record of a head, a row number, and a text for each call. */
#pragma once

#include "post/series.h"
#include "table/datum_codec.h"

struct reading {
	instant time;
	struct span payload; /* padded */
	uint64_t row;        /* is passed on to the results */
};

/* Appends a row's payload, for decode_text. */
void payload_encode(const struct series_spec *spec, const struct batch *batch, size_t row, struct span key,
                    struct buf *out);

static inline struct span payload_key(struct span payload)
{
	struct decoder in = decoder_of(payload);
	return decode_text(&in);
}

/* It uses about `memory` for the keys, and as much again for the values within their spans. */
struct walk *walk_new(const struct series_spec *spec, struct spool *spool, size_t memory);
void walk_free(struct walk *walk); /* takes NULL too */

enum { WALK_STEP = 256 }; /* the most readings in one call */

/* Appends their results. False once a reading has been earlier than the last of its key: all results are then void,
 * and until walk_restart it only counts keys. */
bool walk_readings(struct walk *walk, const struct reading *readings, size_t count, struct buf *results);

bool walk_is_crowded(const struct walk *walk); /* it has more keys than its memory is meant for */
void walk_restart(struct walk *walk);          /* forgets every key */

/* A moving function covers the later rows of the same time too, and a key's sum all of its later rows. Where a
 * reading has had such a row, all results must go through walk_complete, from the last to the first. */
bool walk_needs_completing(const struct walk *walk);
void walk_complete(struct walk *walk, struct span results, struct buf *completed);

/* Reads one record of results. Returns its bytes, and sets the row of its reading. */
struct span results_next(const struct series_spec *spec, struct decoder *in, uint64_t *row);

/* Reads a record for each row of the batch, into its columns. Cells and lines point into the decoder's bytes. */
void results_decode(const struct series_spec *spec, struct decoder *in, struct batch *batch);
