// SPDX-License-Identifier: Apache-2.0
// The permutation of FIPS 202, section 3, on 25 lanes that the caller keeps in registers.
#ifndef KEMCORE_HLS_KECCAK_F1600_H
#define KEMCORE_HLS_KECCAK_F1600_H

#include "types.h"

namespace kemcore {

const int kStateLanes = 25;  // lane (x, y) is at x + 5y

inline lane_t rotate_left(lane_t lane, int bits) {
#pragma HLS INLINE
  return (lane << bits) | (lane >> (-bits & 63));
}

inline void theta(lane_t state[kStateLanes]) {
#pragma HLS INLINE
  lane_t parity[5];
#pragma HLS ARRAY_PARTITION variable = parity complete dim = 1
  for (int x = 0; x < 5; x++) {
#pragma HLS UNROLL
    parity[x] = state[x] ^ state[x + 5] ^ state[x + 10] ^ state[x + 15] ^ state[x + 20];
  }
  for (int x = 0; x < 5; x++) {
#pragma HLS UNROLL
    const lane_t effect = parity[(x + 4) % 5] ^ rotate_left(parity[(x + 1) % 5], 1);
    for (int y = 0; y < 5; y++) {
#pragma HLS UNROLL
      state[x + 5 * y] ^= effect;
    }
  }
}

inline void rho_pi(const lane_t state[kStateLanes], lane_t moved[kStateLanes]) {
#pragma HLS INLINE
  static const int kOffsets[kStateLanes] = {0,  1,  62, 28, 27, 36, 44, 6,  55, 20, 3,  10, 43,
                                            25, 39, 41, 45, 15, 21, 8,  18, 2,  61, 56, 14};
  for (int x = 0; x < 5; x++) {
#pragma HLS UNROLL
    for (int y = 0; y < 5; y++) {
#pragma HLS UNROLL
      moved[y + 5 * ((2 * x + 3 * y) % 5)] = rotate_left(state[x + 5 * y], kOffsets[x + 5 * y]);
    }
  }
}

inline void chi(const lane_t moved[kStateLanes], lane_t state[kStateLanes]) {
#pragma HLS INLINE
  for (int row = 0; row < kStateLanes; row += 5) {
#pragma HLS UNROLL
    for (int x = 0; x < 5; x++) {
#pragma HLS UNROLL
      const lane_t inverted = ~moved[row + (x + 1) % 5];
      state[row + x] = moved[row + x] ^ (inverted & moved[row + (x + 2) % 5]);
    }
  }
}

// A round an iteration. Each needs the one before, so the clock must be long enough for a round.
inline void keccak_f1600(lane_t state[kStateLanes]) {
#pragma HLS INLINE
  static const unsigned long long kIota[24] = {
      0x0000000000000001, 0x0000000000008082, 0x800000000000808a, 0x8000000080008000,
      0x000000000000808b, 0x0000000080000001, 0x8000000080008081, 0x8000000000008009,
      0x000000000000008a, 0x0000000000000088, 0x0000000080008009, 0x000000008000000a,
      0x000000008000808b, 0x800000000000008b, 0x8000000000008089, 0x8000000000008003,
      0x8000000000008002, 0x8000000000000080, 0x000000000000800a, 0x800000008000000a,
      0x8000000080008081, 0x8000000000008080, 0x0000000080000001, 0x8000000080008008,
  };
rounds:
  for (int round = 0; round < 24; round++) {
#pragma HLS PIPELINE II = 1
    lane_t moved[kStateLanes];
#pragma HLS ARRAY_PARTITION variable = moved complete dim = 1
    theta(state);
    rho_pi(state, moved);
    chi(moved, state);
    state[0] ^= lane_t(kIota[round]);
  }
}

inline void clear_state(lane_t state[kStateLanes]) {
#pragma HLS INLINE
  for (int i = 0; i < kStateLanes; i++) {
#pragma HLS UNROLL
    state[i] = 0;
  }
}

}  // namespace kemcore

#endif
