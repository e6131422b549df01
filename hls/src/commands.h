// SPDX-License-Identifier: Apache-2.0
// What each opcode does.
#ifndef KEMCORE_HLS_COMMANDS_H
#define KEMCORE_HLS_COMMANDS_H

#include "packets.h"

namespace kemcore {

// Successes since reset.
struct Counters {
  ap_uint<48> keygens, encapsulations, decapsulations;
};

// Runs a request that `receive` found sound, and says where its answer lies.
Status execute(Request request, Counters &counters, Memories &m, Payload &answer);

}  // namespace kemcore

#endif
