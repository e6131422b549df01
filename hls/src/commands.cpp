// SPDX-License-Identifier: Apache-2.0
#include "commands.h"

#include "ml_kem.h"

namespace kemcore {

static Span write_info(const Counters &counters, lane_t lanes[kLanes]) {
#pragma HLS INLINE
  const unsigned long long kIdentity = 0x0065726f636d656b;  // "kemcore", first letter lowest
  lanes[0] = kIdentity;
  lanes[1] = kProtocolVersion | kWidth << 8;  // no slots, and so none in use
  lanes[2] = counters.keygens;
  lanes[3] = counters.encapsulations;
  lanes[4] = counters.decapsulations;
  return span(0, 5);
}

Status execute(Request request, Counters &counters, Memories &m, Payload &answer) {
#pragma HLS INLINE
  const ParameterSet set = {request.k};
  const bool takes_ek = request.opcode == kOpEncaps || request.opcode == kOpCheckEk;
  const bool takes_dk = request.opcode == kOpDecaps || request.opcode == kOpCheckDk;
  const bool takes_seed = request.opcode == kOpKeygen || request.opcode == kOpKeygenPublic ||
                          request.opcode == kOpDecapsSeed;
  if (takes_ek && !passes_modulus_check(set, m)) return kStatusBadEk;
  if (takes_dk && !passes_hash_check(set, m)) return kStatusBadDk;
  if (takes_seed) ml_kem_keygen_internal(set, m);

  switch (request.opcode.to_int()) {
    case kOpInfo:
      answer = payload(write_info(counters, m.lanes));
      break;
    case kOpKeygen:
      answer = payload(set.dk());
      if (request.counted) counters.keygens++;
      break;
    case kOpKeygenPublic:
      answer = payload(set.ek());
      if (request.counted) counters.keygens++;
      break;
    case kOpEncaps:
      ml_kem_encaps_internal(set, m);
      answer = payload(seed_at(kAtKey), set.c());
      if (request.counted) counters.encapsulations++;
      break;
    case kOpDecaps:
    case kOpDecapsSeed:
      ml_kem_decaps_internal(set, m);
      answer = payload(seed_at(kAtKey));
      if (request.counted) counters.decapsulations++;
      break;
    default:  // the checks are done, and ERASE_ALL has nothing to erase
      break;
  }
  return kStatusOk;
}

}  // namespace kemcore
