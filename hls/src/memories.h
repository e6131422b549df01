// SPDX-License-Identifier: Apache-2.0
// The top's memories, and where each byte string lies in them.
#ifndef KEMCORE_HLS_MEMORIES_H
#define KEMCORE_HLS_MEMORIES_H

#include "types.h"

namespace kemcore {

typedef ap_uint<10> address_t;

// Consecutive lanes of the lane memory.
struct Span {
  address_t start, count;
};

inline Span span(address_t start, address_t count) {
#pragma HLS INLINE
  const Span lanes = {start, count};
  return lanes;
}

inline Span no_lanes() {
#pragma HLS INLINE
  return span(0, 0);
}

inline Span seed_at(address_t start) {
#pragma HLS INLINE
  return span(start, kSeedLanes);
}

const int kDigestLanes = 24;  // PRF with eta = 3
const int kMaxCiphertextLanes = 196;
const int kMaxDkLanes = 2 * kMaxK * kPolyLanes + 3 * kSeedLanes;

enum {
  kAtD = 0,
  kAtM = kAtD + kSeedLanes,
  kAtKey = kAtM + kSeedLanes,          // G's first half: K, or in KeyGen rho
  kAtNoiseSeed = kAtKey + kSeedLanes,  // its second: r, or in KeyGen sigma
  kAtPrf = kAtNoiseSeed + kSeedLanes,
  kAtC = kAtPrf + kDigestLanes,
  kAtReencrypted = kAtC + kMaxCiphertextLanes,
  kAtDk = kAtReencrypted + kMaxCiphertextLanes,  // an ek alone lies where it would in its dk
  kLanes = kAtDk + kMaxDkLanes
};

// After the k polynomials of s, y or u, the vector memory has room for one of e.
const int kErrorSlot = kMaxK;
const int kVectorWords = (kErrorSlot + 1) * kPolyWords;

// Each member is a RAM of its own.
struct Memories {
  lane_t lanes[kLanes];
  lane_t digest[kDigestLanes];
  word_t vector[kVectorWords];  // in the NTT domain
  word_t product[kPolyWords];   // likewise
  word_t term[kPolyWords];      // e1, e2 + mu, or v
};

}  // namespace kemcore

#endif
