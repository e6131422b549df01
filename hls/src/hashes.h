// SPDX-License-Identifier: Apache-2.0
// H, J, G and PRF: FIPS 203, 4.1. Each leaves its result in the digest memory.
#ifndef KEMCORE_HLS_HASHES_H
#define KEMCORE_HLS_HASHES_H

#include "units.h"

namespace kemcore {

inline Message joined(Span first, Span second) {
#pragma HLS INLINE
  const Message message = {first, second, false, 0};
  return message;
}

inline Message with_byte(Span first, byte_t suffix) {
#pragma HLS INLINE
  const Message message = {first, no_lanes(), true, suffix};
  return message;
}

inline void hash_h(Span s, Memories &m) {
#pragma HLS INLINE
  hash_unit(kSha3_256, joined(s, no_lanes()), kSeedLanes, m.lanes, m.digest);
}

inline void hash_j(Message s, Memories &m) {
#pragma HLS INLINE
  hash_unit(kShake256, s, kSeedLanes, m.lanes, m.digest);
}

// Also puts the two halves at kAtKey and kAtNoiseSeed.
inline void hash_g(Message c, Memories &m) {
#pragma HLS INLINE
  hash_unit(kSha3_512, c, 2 * kSeedLanes, m.lanes, m.digest);
  digest_unit(span(kAtKey, 2 * kSeedLanes), m.digest, m.lanes);
}

// On the seed at kAtNoiseSeed. Also puts the result at kAtPrf, and returns its place.
inline Span prf(eta_t eta, byte_t n, Memories &m) {
#pragma HLS INLINE
  const Span bytes = span(kAtPrf, 8 * eta);
  hash_unit(kShake256, with_byte(seed_at(kAtNoiseSeed), n), bytes.count, m.lanes, m.digest);
  digest_unit(bytes, m.digest, m.lanes);
  return bytes;
}

}  // namespace kemcore

#endif
