// SPDX-License-Identifier: Apache-2.0
#include "sample_poly_cbd.h"

#include "gearbox.h"
#include "modular.h"

namespace kemcore {

static ap_uint<2> count_ones(ap_uint<3> bits) {
#pragma HLS INLINE
  return ap_uint<1>(bits) + ap_uint<1>(bits >> 1) + ap_uint<1>(bits >> 2);
}

template <int Eta>
static word_t centred_binomials(word_t bits) {
#pragma HLS INLINE
  word_t word = 0;
  for (int i = 0; i < kWidth; i++) {
#pragma HLS UNROLL
    const ap_uint<Eta> x = bits >> (2 * i * Eta), y = bits >> ((2 * i + 1) * Eta);
    word |= placed_at(subtract(count_ones(x), count_ones(y)), i);
  }
  return word;
}

void sample_poly_cbd(eta_t eta, hls::stream<lane_t> &bytes, hls::stream<word_t> &f) {
  Unpacker unpacker;
words:
  for (int w = 0; w < kPolyWords; w++) {
#pragma HLS PIPELINE II = 1
    const word_t bits = unpacker.take_from(2 * kWidth * eta, bytes);
    f.write(eta == 3 ? centred_binomials<3>(bits) : centred_binomials<2>(bits));
  }
}

}  // namespace kemcore
