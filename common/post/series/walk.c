#include "post/series/walk.h"

#include "base/fail.h"
#include "base/small_string.h"
#include "post/series/functions.h"

#include <stdlib.h>

/* The head of a record is its key's id, and below that a bit for each reach: whether an earlier row is within it. */
enum { REACH_BITS = 3 };

/* It follows the states of a key's calls, and is the padding of any text in the last. */
struct key_state {
	instant time; /* of its last reading */
	bool has_readings;
};

/* While results are completed: one that the next row of its key, going backwards, is to get. */
struct carried {
	bool is_due;
	struct small_string result;
	char padding[sizeof(uint64_t)];
};

struct walk {
	const struct series_spec *spec;
	struct running_call *calls;
	struct history_pool pool;
	struct arena scratch;

	struct keymap keys;
	size_t states_size, histories_for_key;
	size_t key_text_bytes, most_keys;
	bool is_void;

	uint64_t reaches, reaches_met; /* bits as in a head: of the calls, and of the readings */
	struct carried *carried;       /* for each key and call */
};

static enum storage storage_of(const struct series_spec *spec, const struct series_call *call)
{
	return spec->schema->columns.at[call->argument].storage;
}

void payload_encode(const struct series_spec *spec, const struct batch *batch, size_t row, struct span key,
                    struct buf *out)
{
	const size_t payload = encode_text_start(out);
	encode_padded_text(out, key);
	for (const struct series_call *call = spec->calls.at; call < spec->calls.at + spec->calls.count; call++) {
		const enum storage storage = storage_of(spec, call);
		const size_t argument = encode_text_start(out);
		encode_datum(out, datum_get(batch, call->argument, row, storage), storage);
		encode_text_end(out, argument);
	}
	encode_text_end(out, payload);
}

/* A month before the 31st may be a day earlier than a month before the 30th, and a clock may change by a day. */
static duration slack_of(struct interval span, const struct zone *zone)
{
	const bool follows_clock = (span.months != 0 || span.days != 0) && zone_has_rules(zone);
	const duration for_months = span.months != 0 ? DAY : 0;
	return follows_clock ? for_months + DAY + SECOND : for_months;
}

struct walk *walk_new(const struct series_spec *spec, struct spool *spool, size_t memory)
{
	struct walk *const walk = NEW(struct walk, 1);
	walk->spec = spec;
	walk->pool = (struct history_pool){ .spool = spool, .budget = memory };
	walk->calls = NEW(struct running_call, spec->calls.count);
	for (size_t i = 0; i < spec->calls.count; i++) {
		const struct series_call *const call = &spec->calls.at[i];
		const struct series_function *const function = &series_functions[call->kind];
		walk->calls[i] = (struct running_call){ .function = function,
			                                .call = call,
			                                .storage = storage_of(spec, call),
			                                .offset = walk->states_size,
			                                .slack = slack_of(call->span, spec->zone),
			                                .time = NO_TIME,
			                                .pool = &walk->pool,
			                                .scratch = &walk->scratch };
		walk->states_size += function->state_size;
		walk->histories_for_key += function->has_span;
		walk->reaches |= 1U << function->reach;
	}
	walk->keys.value_size = walk->states_size + sizeof(struct key_state);
	return walk;
}

void walk_restart(struct walk *walk)
{
	for (size_t id = 0; id < walk->keys.keys.count; id++) {
		char *const states = keymap_value(&walk->keys, id);
		for (size_t i = 0; i < walk->spec->calls.count; i++)
			walk->calls[i].function->release(&walk->calls[i], states + walk->calls[i].offset);
	}
	keymap_free(&walk->keys);
	walk->key_text_bytes = 0;
	walk->is_void = false;
}

void walk_free(struct walk *walk)
{
	if (!walk)
		return;
	walk_restart(walk);
	for (size_t i = 0; walk->carried && i < walk->most_keys * walk->spec->calls.count; i++)
		small_string_release(&walk->carried[i].result);
	free(walk->carried);
	free(walk->calls);
	arena_free(&walk->scratch);
	free(walk);
}

bool walk_is_crowded(const struct walk *walk)
{
	enum { IN_KEYMAP = 48, FOR_HISTORY = 4 * CHUNK_BYTES_LEAST };
	const size_t for_key = walk->keys.value_size + IN_KEYMAP + walk->histories_for_key * FOR_HISTORY;
	return walk->keys.keys.count > 1 && walk->keys.keys.count * for_key + walk->key_text_bytes > walk->pool.budget;
}

static _Noreturn void refuse_equal_times(const struct walk *walk, struct reading reading)
{
	const struct shown time = show_time(reading.time, walk->spec->zone);
	if (walk->spec->key_count == 0)
		fail(EXIT_DATA, "two rows have the window %s (-g names the columns that tell series apart)", time.text);
	fail(EXIT_DATA, "two rows of \"%s\" have the window %s (-g must name all the columns that tell series apart)",
	     show(payload_key(reading.payload)).text, time.text);
}

static void identify_keys(struct walk *walk, const struct reading *readings, size_t count, uint32_t *ids)
{
	struct span keys[WALK_STEP];
	for (size_t i = 0; i < count; i++)
		keys[i] = payload_key(readings[i].payload);
	const size_t known = walk->keys.keys.count;
	keymap_add_all(&walk->keys, keys, count, ids);
	for (size_t id = known; id < walk->keys.keys.count; id++)
		walk->key_text_bytes += walk->keys.keys.at[id].len;
	walk->most_keys = MAX(walk->most_keys, walk->keys.keys.count);
	walk->pool.history_count = walk->keys.keys.count * walk->histories_for_key;
}

ALWAYS_INLINE void step_calls(struct walk *walk, const struct reading *reading, char *states, struct buf *results)
{
	struct decoder payload = decoder_of(reading->payload);
	decode_text(&payload);
	for (struct running_call *call = walk->calls; call < walk->calls + walk->spec->calls.count; call++) {
		if (call->function->has_span && call->time != reading->time) {
			call->time = reading->time;
			call->span_start = interval_add(call->call->span, -1, reading->time, walk->spec->zone);
		}
		const size_t start = encode_text_start(results);
		call->function->step(call, states + call->offset, decode_text(&payload), results);
		encode_text_end(results, start);
	}
}

bool walk_readings(struct walk *walk, const struct reading *readings, size_t count, struct buf *results)
{
	if (count == 0)
		return !walk->is_void;
	uint32_t ids[WALK_STEP];
	identify_keys(walk, readings, count, ids);
	for (size_t i = 0; i < count && !walk->is_void; i++) {
		char *const states = keymap_value(&walk->keys, ids[i]);
		struct key_state *const key = (void *)(states + walk->states_size);
		walk->is_void = key->has_readings && readings[i].time < key->time;
		if (UNLIKELY(walk->is_void))
			break;
		const bool is_tied = key->has_readings && readings[i].time == key->time;
		if (UNLIKELY(is_tied && walk->spec->refuses_equal_times))
			refuse_equal_times(walk, readings[i]);
		const uint64_t reaches = (uint64_t)is_tied << REACH_TIME | (uint64_t)key->has_readings << REACH_KEY;
		walk->reaches_met |= reaches;
		*key = (struct key_state){ readings[i].time, true };
		encode_uint(results, (uint64_t)ids[i] << REACH_BITS | reaches);
		encode_uint(results, readings[i].row);
		step_calls(walk, &readings[i], states, results);
	}
	arena_reset(&walk->scratch);
	return !walk->is_void;
}

bool walk_needs_completing(const struct walk *walk)
{
	return (walk->reaches & walk->reaches_met) != 0;
}

struct span results_next(const struct series_spec *spec, struct decoder *in, uint64_t *row)
{
	const char *const start = in->at;
	decode_uint(in);
	*row = decode_uint(in);
	for (size_t i = 0; i < spec->calls.count; i++)
		decode_text(in);
	return span_between(start, in->at);
}

/* Appends the record with the results that are carried to it, and carries its own on. */
static void complete_record(struct walk *walk, struct span record, struct buf *out)
{
	struct decoder in = decoder_of(record);
	const uint64_t head = decode_uint(&in);
	struct carried *const carried = walk->carried + (head >> REACH_BITS) * walk->spec->calls.count;
	encode_uint(out, 0);
	encode_uint(out, decode_uint(&in));
	for (size_t i = 0; i < walk->spec->calls.count; i++) {
		const struct span own = decode_text(&in);
		const bool has_earlier = head >> walk->calls[i].function->reach & 1;
		encode_padded_text(out, carried[i].is_due ? small_string_text(&carried[i].result) : own);
		if (has_earlier && !carried[i].is_due)
			small_string_set(&carried[i].result, own);
		carried[i].is_due = has_earlier;
	}
}

void walk_complete(struct walk *walk, struct span results, struct buf *completed)
{
	if (!walk->carried)
		walk->carried = NEW(struct carried, walk->most_keys * walk->spec->calls.count);
	LIST(struct span) records = { 0 };
	uint64_t row;
	for (struct decoder in = decoder_of(results); in.at < in.end;)
		LIST_ADD(records, results_next(walk->spec, &in, &row));
	struct buf backwards = { 0 };
	for (size_t i = records.count; i-- > 0;) {
		const size_t start = backwards.len;
		complete_record(walk, records.at[i], &backwards);
		records.at[i].len = backwards.len - start;
	}
	completed->len = 0;
	for (size_t i = 0, end = backwards.len; i < records.count; i++) {
		end -= records.at[i].len;
		buf_add_padded(completed, (struct span){ backwards.ptr + end, records.at[i].len });
	}
	buf_free(&backwards);
	free(records.at);
}

void results_decode(const struct series_spec *spec, struct decoder *in, struct batch *batch)
{
	const struct series_call *const calls = spec->calls.at, *const end = calls + spec->calls.count;
	for (size_t row = 0; row < batch->count; row++) {
		batch->lines[row] = (struct span){ in->at, 0 };
		decode_uint(in);
		decode_uint(in);
		for (const struct series_call *call = calls; call < end; call++) {
			const enum storage storage = storage_of(spec, call);
			decode_uint(in);
			datum_put(batch, call->result, row, storage, decode_datum(in, storage, &batch->scratch));
			if (call->count != NO_COLUMN)
				batch_numbers(batch, call->count)[row] = decode_number(in, &batch->scratch);
		}
	}
}
