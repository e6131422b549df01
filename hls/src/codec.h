// SPDX-License-Identifier: Apache-2.0
// Polynomials to bytes and back: FIPS 203, 4.2.1. d is from 1 to 12, and a polynomial takes 4d
// lanes.
#ifndef KEMCORE_HLS_CODEC_H
#define KEMCORE_HLS_CODEC_H

#include "types.h"

namespace kemcore {

// ByteEncode (Algorithm 5), after Compress if d < 12.
void byte_encode(d_t d, hls::stream<word_t> &f, hls::stream<lane_t> &bytes);

// ByteDecode (Algorithm 6), then Decompress if d < 12. With d = 12 it reduces mod q.
void byte_decode(d_t d, hls::stream<lane_t> &bytes, hls::stream<word_t> &f);

}  // namespace kemcore

#endif
