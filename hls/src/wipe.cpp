// SPDX-License-Identifier: Apache-2.0
#include "wipe.h"

#include "hashes.h"

namespace kemcore {

static void clear_memories(Memories &m) {
#pragma HLS INLINE off
clear:
  for (int i = 0; i < kLanes; i++) {
#pragma HLS PIPELINE II = 1
    m.lanes[i] = 0;
    if (i < kDigestLanes) m.digest[i] = 0;
    if (i < kVectorWords) m.vector[i] = 0;
    if (i < kPolyWords) m.product[i] = m.term[i] = 0;
  }
}

// C++ has no name for a FIFO's contents or a pipeline's registers, and a compiler drops a store to
// a local that is not read again. So each path that a secret takes is run once more, on zeros.
static void flush_units(Memories &m) {
#pragma HLS INLINE
  const Span zeros = span(kAtDk, kDigestLanes);
  const Operand zero_key = {kEncodedKey, span(kAtDk, 2 * kPolyLanes), 0};

  ntt_unit(noise(3, zeros), 0, m.lanes, m.vector);
  term_unit(noise(3, zeros), false, m.lanes, m.term);
  term_unit(encoding(kCoefficientBits, kAtDk), true, m.lanes, m.term);
  product_unit(zero_key, 2, m.lanes, m.vector, m.product);
  key_unit(0, true, kAtC, m.vector, m.product, m.lanes);
  inverse_ntt_unit(false, 11, kAtC, m.product, m.term, m.lanes);
  hash_unit(kShake128, joined(zeros, no_lanes()), kDigestLanes, m.lanes, m.digest);
  digest_unit(span(kAtPrf, kDigestLanes), m.digest, m.lanes);
  rejection_unit(kSeedLanes, m.digest, m.lanes);
}

void wipe(Memories &m) {
#pragma HLS INLINE
  clear_memories(m);
  flush_units(m);
}

}  // namespace kemcore
