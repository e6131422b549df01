// SPDX-License-Identifier: Apache-2.0
// The top in C simulation, a packet at a time.
#ifndef KEMCORE_HLS_DESIGN_H
#define KEMCORE_HLS_DESIGN_H

#include <cstddef>
#include <cstdint>

namespace csim {

// All that one request leaves for the next: the counts of KeyGen, Encaps and Decaps.
struct CoreState {
  uint64_t keygens, encapsulations, decapsulations;
};

// Answers a request of one or more whole lanes. Returns the length of the response, or 0 if it
// needs more than `room` bytes. The top's memories are static, so one thread at a time may call.
size_t exchange(CoreState &state, const uint8_t *request, size_t length, uint8_t *response,
                size_t room);

}  // namespace csim

#endif
