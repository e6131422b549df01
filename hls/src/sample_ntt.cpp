// SPDX-License-Identifier: Apache-2.0
#include "sample_ntt.h"

namespace kemcore {

void RejectionSampler::parse(const lane_t state[kStateLanes], hls::stream<word_t> &a_hat) {
#pragma HLS INLINE
  Unpacker unpacker;
  ap_uint<5> next = 0;
candidates:
  for (int step = 0; step < kXofBlockLanes * kLaneBits / kWordBits; step++) {
#pragma HLS PIPELINE II = 1
    lane_t lane = 0;
    if (unpacker.needs_lane(kWordBits)) lane = state[next++];
    const word_t four = unpacker.take(kWordBits, lane);

    word_t accepted = 0;
    bit_count_t count = 0;
    for (int c = kWidth - 1; c >= 0; c--) {
#pragma HLS UNROLL
      if (coefficient_of(four, c) < kQ) {
        accepted = (accepted << kCoefficientBits) | coefficient_of(four, c);
        count += kCoefficientBits;
      }
    }
    if (!done() && packer_.put(accepted, count, a_hat)) words_++;
  }
}

void sample_ntt(const lane_t rho[kSeedLanes], byte_t j, byte_t i, hls::stream<word_t> &a_hat) {
  lane_t state[kStateLanes];
#pragma HLS ARRAY_PARTITION variable = state complete dim = 1

  // The seed and SHAKE128's padding fit in one block.
  clear_state(state);
  for (int lane = 0; lane < kSeedLanes; lane++) {
#pragma HLS UNROLL
    state[lane] = rho[lane];
  }
  state[kSeedLanes] = lane_t(j) | (lane_t(i) << 8) | (lane_t(0x1f) << 16);
  state[kXofBlockLanes - 1] = lane_t(1) << 63;

  RejectionSampler sampler;
blocks:
  while (!sampler.done()) {
#pragma HLS LOOP_TRIPCOUNT min = 3 max = 4
    keccak_f1600(state);
    sampler.parse(state, a_hat);
  }
}

}  // namespace kemcore
