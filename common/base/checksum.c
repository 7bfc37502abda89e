#include "base/checksum.h"

static const uint64_t prime1 = 0x9e3779b185ebca87, prime2 = 0xc2b2ae3d27d4eb4f, prime3 = 0x165667b19e3779f9,
                      prime4 = 0x85ebca77c2b2ae63, prime5 = 0x27d4eb2f165667c5;

static uint64_t rotate(uint64_t word, int bits)
{
	return word << bits | word >> (64 - bits);
}

static uint64_t stir(uint64_t lane, uint64_t word)
{
	return rotate(lane + word * prime2, 31) * prime1;
}

/* Returns what is left after the last whole stripe. */
static struct span add_stripes(uint64_t lanes[4], struct span bytes)
{
	uint64_t a = lanes[0], b = lanes[1], c = lanes[2], d = lanes[3];
	for (; bytes.len >= CHECKSUM_STRIPE; bytes = span_after(bytes, CHECKSUM_STRIPE)) {
		a = stir(a, load_word(bytes.ptr));
		b = stir(b, load_word(bytes.ptr + 8));
		c = stir(c, load_word(bytes.ptr + 16));
		d = stir(d, load_word(bytes.ptr + 24));
	}
	memcpy(lanes, (const uint64_t[]){ a, b, c, d }, 4 * sizeof *lanes);
	return bytes;
}

void checksum_add(struct checksum *sum, struct span bytes)
{
	const size_t held = sum->bytes % CHECKSUM_STRIPE;
	const uint64_t first_lanes[] = { prime1 + prime2, prime2, 0, -prime1 };
	for (size_t i = 0; sum->bytes == 0 && i < COUNT_OF(first_lanes); i++)
		sum->lanes[i] = first_lanes[i] + sum->seed;
	sum->bytes += bytes.len;
	if (held > 0) {
		const size_t taken = MIN(bytes.len, CHECKSUM_STRIPE - held);
		memcpy(sum->tail + held, bytes.ptr, taken);
		add_stripes(sum->lanes, (struct span){ sum->tail, held + taken });
		bytes = span_after(bytes, taken);
	}
	bytes = add_stripes(sum->lanes, bytes);
	memcpy(sum->tail, bytes.ptr, bytes.len);
}

static uint64_t join_lanes(const uint64_t lanes[4])
{
	uint64_t value = rotate(lanes[0], 1) + rotate(lanes[1], 7) + rotate(lanes[2], 12) + rotate(lanes[3], 18);
	for (size_t i = 0; i < 4; i++)
		value = (value ^ stir(0, lanes[i])) * prime1 + prime4;
	return value;
}

uint64_t checksum_value(const struct checksum *sum)
{
	uint64_t value = (sum->bytes >= CHECKSUM_STRIPE ? join_lanes(sum->lanes) : prime5 + sum->seed) + sum->bytes;
	const size_t len = sum->bytes % CHECKSUM_STRIPE;
	size_t at = 0;
	for (; at + 8 <= len; at += 8)
		value = rotate(value ^ stir(0, load_word(sum->tail + at)), 27) * prime1 + prime4;
	for (; at + 4 <= len; at += 4)
		value = rotate(value ^ load_first(sum->tail + at, 4) * prime1, 23) * prime2 + prime3;
	for (; at < len; at++)
		value = rotate(value ^ (unsigned char)sum->tail[at] * prime5, 11) * prime1;
	value = (value ^ value >> 33) * prime2;
	value = (value ^ value >> 29) * prime3;
	return value ^ value >> 32;
}

uint64_t checksum_of(struct span bytes)
{
	struct checksum sum = { 0 };
	checksum_add(&sum, bytes);
	return checksum_value(&sum);
}
