// SPDX-License-Identifier: Apache-2.0
// The design as one translation unit: AMD's headers are slow to compile, and the top's counters are
// private to its file.
#include "design.h"

#include <endian.h>

#include <cstring>

#include "codec.cpp"
#include "commands.cpp"
#include "keccak.cpp"
#include "kemcore_hls.cpp"
#include "kernel_tops.cpp"
#include "ml_kem.cpp"
#include "multiply_ntts.cpp"
#include "ntt.cpp"
#include "packets.cpp"
#include "pke.cpp"
#include "sample_ntt.cpp"
#include "sample_poly_cbd.cpp"
#include "units.cpp"
#include "wipe.cpp"

void (*hls::stream_observer)(const char *, void *, size_t);

size_t csim::exchange(CoreState &state, const uint8_t *request, size_t length, uint8_t *response,
                      size_t room) {
  hls::stream<beat_t> s_axis("s_axis"), m_axis("m_axis");
  uint64_t lane;

  for (size_t sent = 0; sent < length; sent += sizeof lane) {
    std::memcpy(&lane, request + sent, sizeof lane);
    s_axis.write(beat_of(le64toh(lane), sent + sizeof lane == length));
  }

  counters = {state.keygens, state.encapsulations, state.decapsulations};
  kemcore_hls(s_axis, m_axis);
  state = {counters.keygens, counters.encapsulations, counters.decapsulations};

  size_t received = 0;
  for (bool ended = false; !ended; received += sizeof lane) {
    const beat_t beat = m_axis.read();
    lane = htole64(beat.data.to_uint64());
    if (received + sizeof lane <= room) std::memcpy(response + received, &lane, sizeof lane);
    ended = beat.last == 1;
  }
  return received <= room ? received : 0;
}
