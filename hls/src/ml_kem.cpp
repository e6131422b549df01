// SPDX-License-Identifier: Apache-2.0
#include "ml_kem.h"

#include "gearbox.h"
#include "hashes.h"
#include "pke.h"

namespace kemcore {

void ml_kem_keygen_internal(ParameterSet set, Memories &m) {
#pragma HLS INLINE
  k_pke_keygen(set, m);
  hash_h(set.ek(), m);
  digest_unit(set.h(), m.digest, m.lanes);
}

void ml_kem_encaps_internal(ParameterSet set, Memories &m) {
#pragma HLS INLINE
  hash_h(set.ek(), m);
  digest_unit(set.h(), m.digest, m.lanes);
  hash_g(joined(seed_at(kAtM), set.h()), m);
  k_pke_encrypt(set, kAtC, m);
}

void ml_kem_decaps_internal(ParameterSet set, Memories &m) {
#pragma HLS INLINE
  k_pke_decrypt(set, m);
  hash_g(joined(seed_at(kAtM), set.h()), m);
  k_pke_encrypt(set, kAtReencrypted, m);
  hash_j(joined(set.z(), set.c()), m);
  rejection_unit(set.c().count, m.digest, m.lanes);
}

bool passes_modulus_check(ParameterSet set, const Memories &m) {
#pragma HLS INLINE
  Unpacker unpacker;
  address_t next = set.t_hat().start;
  bool passes = true;
words:
  for (address_t w = 0; w < set.k * kPolyWords; w++) {
#pragma HLS PIPELINE II = 1
#pragma HLS LOOP_TRIPCOUNT min = 128 max = 256
    lane_t lane = 0;
    if (unpacker.needs_lane(kWordBits)) lane = m.lanes[next++];
    const word_t word = unpacker.take(kWordBits, lane);
    for (int i = 0; i < kWidth; i++) {
#pragma HLS UNROLL
      passes &= coefficient_of(word, i) < kQ;
    }
  }
  return passes;
}

bool passes_hash_check(ParameterSet set, Memories &m) {
#pragma HLS INLINE
  bool passes = true;
  hash_h(set.ek(), m);
compare:
  for (int i = 0; i < kSeedLanes; i++) {
#pragma HLS PIPELINE II = 1
    passes &= m.digest[i] == m.lanes[set.h().start + i];
  }
  return passes;
}

}  // namespace kemcore
