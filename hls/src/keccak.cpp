// SPDX-License-Identifier: Apache-2.0
#include "keccak.h"

#include "keccak_f1600.h"

namespace kemcore {

typedef ap_uint<5> rate_t;  // in lanes

static rate_t rate_of(function_t function) {
#pragma HLS INLINE
  return function == kShake128 ? 21 : function == kSha3_512 ? 9 : 17;
}

// XORs one block of the padded message into the state. `left` counts the message's unread bytes,
// and is negative once the padding has begun.
static void absorb_block(function_t function, ap_int<17> &left, hls::stream<lane_t> &message,
                         lane_t state[kStateLanes]) {
#pragma HLS INLINE
  const rate_t rate = rate_of(function);
  const lane_t domain = function == kShake128 || function == kShake256 ? 0x1f : 0x06;
absorb:
  for (rate_t i = 0; i < rate; i++) {
#pragma HLS PIPELINE II = 1
#pragma HLS LOOP_TRIPCOUNT min = 9 max = 21
    lane_t lane = 0;
    if (left > 0) lane = message.read();
    if (left >= 0 && left < 8) {
      const ap_uint<6> used_bits = left << 3;
      lane = (lane & ~(~lane_t(0) << used_bits)) | (domain << used_bits);
    }
    if (left < 8 && i == rate - 1) lane |= lane_t(1) << 63;
    state[i] ^= lane;
    left -= 8;
  }
}

static void squeeze_block(function_t function, length_t &wanted, const lane_t state[kStateLanes],
                          hls::stream<lane_t> &digest) {
#pragma HLS INLINE
  const rate_t rate = rate_of(function);
  const rate_t count = wanted < rate ? rate_t(wanted) : rate;
squeeze:
  for (rate_t i = 0; i < count; i++) {
#pragma HLS PIPELINE II = 1
#pragma HLS LOOP_TRIPCOUNT min = 4 max = 21
    digest.write(state[i]);
  }
  wanted -= count;
}

void keccak(function_t function, length_t message_bytes, length_t digest_lanes,
            hls::stream<lane_t> &message, hls::stream<lane_t> &digest) {
  lane_t state[kStateLanes];
#pragma HLS ARRAY_PARTITION variable = state complete dim = 1
  ap_int<17> left = message_bytes;
  length_t wanted = digest_lanes;

  clear_state(state);
  // One loop for both phases, so that there is one copy of the round.
blocks:
  while (left >= 0 || wanted > 0) {
#pragma HLS LOOP_TRIPCOUNT min = 1 max = 12
    if (left >= 0) absorb_block(function, left, message, state);
    keccak_f1600(state);
    if (left < 0) squeeze_block(function, wanted, state, digest);
  }
}

}  // namespace kemcore
