#include "base/codec.h"

uint128 decode_long_varint(struct decoder *in)
{
	uint128 value = 0;
	for (int shift = 0; shift < 128 && in->at < in->end; shift += 7) {
		const unsigned char byte = (unsigned char)*in->at++;
		value |= (uint128)(byte & 0x7f) << shift;
		if (byte < 0x80)
			return value;
	}
	decoder_fail(in);
	return 0;
}
