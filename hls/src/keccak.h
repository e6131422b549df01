// SPDX-License-Identifier: Apache-2.0
// The sponge of FIPS 202, for H, G, J and PRF.
#ifndef KEMCORE_HLS_KECCAK_H
#define KEMCORE_HLS_KECCAK_H

#include "types.h"

namespace kemcore {

typedef ap_uint<2> function_t;
enum { kSha3_256, kSha3_512, kShake128, kShake256 };

typedef ap_uint<16> length_t;

// Reads the lanes that hold `message_bytes` bytes, and ignores what lies beyond them in the last.
// Then writes `digest_lanes` lanes.
void keccak(function_t function, length_t message_bytes, length_t digest_lanes,
            hls::stream<lane_t> &message, hls::stream<lane_t> &digest);

}  // namespace kemcore

#endif
