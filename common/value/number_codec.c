#include "value/number_codec.h"

#include "value/big.h"

void encode_rare_number(struct buf *out, struct number number)
{
	encode_int(out, number.kind == NUMBER_NULL ? HEAD_NULL : HEAD_TEXT);
	if (number.kind == NUMBER_NULL)
		return;
	struct buf text = { 0 };
	number_write(&text, number);
	encode_text(out, buf_span(&text));
	buf_free(&text);
}

struct number decode_rare_number(struct decoder *in, int64_t head, struct arena *arena)
{
	struct number number = NULL_NUMBER;
	if (head % 2 == 0 && head / 2 >= -2 * MOST_PLACES && head / 2 <= 2 * MOST_PLACES)
		return number_wide(decode_wide(in), (int32_t)(head / 2), arena);
	if (head != HEAD_NULL && (head != HEAD_TEXT || number_parse(decode_text(in), LIMITS_OF_SUMS, arena, &number)))
		decoder_fail(in);
	return number;
}

void encode_sum(struct buf *out, const struct sum *sum)
{
	char *const to = put_uint(buf_reserve(out, 3 * VARINT_MAX), sum_count(sum));
	if (LIKELY(sum_count(sum) > 0 && !sum->wide)) {
		buf_commit(out, put_wide(put_int(to, 2 * (int64_t)sum_scale(sum)), sum->digits));
		return;
	}
	buf_commit(out, to);
	if (sum_count(sum) == 0)
		return;
	struct arena arena = { 0 };
	const struct number total = sum_total(sum, &arena);
	if (total.kind == NUMBER_NULL)
		encode_int(out, HEAD_BOTH_INFINITIES);
	else
		encode_number(out, total);
	arena_free(&arena);
}

static NEVER_INLINE void decode_rare_total(struct decoder *in, int64_t head, struct sum *sum)
{
	if (head == HEAD_BOTH_INFINITIES) {
		sum_add(sum, number_infinite(1));
		sum_add(sum, number_infinite(-1));
		return;
	}
	struct arena arena = { 0 };
	sum_add(sum, decode_rare_number(in, head, &arena));
	arena_free(&arena);
}

void decode_sum(struct decoder *in, struct sum *empty)
{
	const uint64_t count = decode_uint(in);
	if (count == 0)
		return;
	const int64_t head = decode_int(in);
	if (LIKELY(head % 2 == 0 && head >= 0 && head / 2 <= 2 * MOST_PLACES)) {
		empty->digits = decode_wide(in);
		empty->count_and_scale = count * SUM_ONE + (uint64_t)head / 2;
		return;
	}
	decode_rare_total(in, head, empty);
	empty->count_and_scale = count * SUM_ONE + (uint64_t)sum_scale(empty);
}
