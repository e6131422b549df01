// SPDX-License-Identifier: Apache-2.0
#include "codec.h"

#include "gearbox.h"
#include "modular.h"

namespace kemcore {

static coefficient_t low_bits(coefficient_t x, d_t d) {
#pragma HLS INLINE
  return x & coefficient_t((1 << d.to_int()) - 1);
}

// One multiplication of 12 bits by 24, and no division: 35 bits of x/q round correctly for every d.
static coefficient_t compress(coefficient_t x, d_t d) {
#pragma HLS INLINE
  // In a native type, since AMD's simulation of so wide a product branches on its operands.
  const unsigned long long kReciprocal = (1ULL << 35) / kQ;
  const ap_uint<12> fraction = (x.to_uint64() * kReciprocal) >> 23;
  const ap_uint<12> halves = fraction >> d_t(11 - d);
  return low_bits((halves + 1) >> 1, d);
}

static coefficient_t decompress(coefficient_t y, d_t d) {
#pragma HLS INLINE
  const ap_uint<13> halves = (y * coefficient_t(kQ)) >> d_t(d - 1);
  return (halves + 1) >> 1;
}

void byte_encode(d_t d, hls::stream<word_t> &f, hls::stream<lane_t> &bytes) {
  Packer<kLaneBits> packer;
words:
  for (int w = 0; w < kPolyWords; w++) {
#pragma HLS PIPELINE II = 1
    const word_t word = f.read();
    word_t bits = 0;
    for (int i = 0; i < kWidth; i++) {
#pragma HLS UNROLL
      const coefficient_t x = coefficient_of(word, i);
      bits |= word_t(d == kCoefficientBits ? x : compress(x, d)) << bit_count_t(i * d);
    }
    packer.put(bits, kWidth * d, bytes);
  }
}

void byte_decode(d_t d, hls::stream<lane_t> &bytes, hls::stream<word_t> &f) {
  Unpacker unpacker;
words:
  for (int w = 0; w < kPolyWords; w++) {
#pragma HLS PIPELINE II = 1
    const word_t bits = unpacker.take_from(kWidth * d, bytes);
    word_t word = 0;
    for (int i = 0; i < kWidth; i++) {
#pragma HLS UNROLL
      const coefficient_t y = low_bits(bits >> bit_count_t(i * d), d);
      word |= placed_at(d == kCoefficientBits ? reduce_once(y) : decompress(y, d), i);
    }
    f.write(word);
  }
}

}  // namespace kemcore
