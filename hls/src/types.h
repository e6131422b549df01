// SPDX-License-Identifier: Apache-2.0
// What the kernels exchange. Bytes move as lanes of eight, and polynomials as words of four
// coefficients. In both, the first lies in the lowest bits.
#ifndef KEMCORE_HLS_TYPES_H
#define KEMCORE_HLS_TYPES_H

#include <ap_int.h>
#include <hls_stream.h>

namespace kemcore {

const int kQ = 3329;
const int kCoefficientBits = 12;
const int kWidth = 4;  // coefficients in a word
const int kWordBits = kWidth * kCoefficientBits;
const int kLaneBits = 64;
const int kPolyWords = 256 / kWidth;
const int kPolyLanes = 256 * kCoefficientBits / kLaneBits;
const int kSeedLanes = 4;
const int kMaxK = 4;

typedef ap_uint<kCoefficientBits> coefficient_t;  // below q, unless said otherwise
typedef ap_uint<kWordBits> word_t;
typedef ap_uint<kLaneBits> lane_t;
typedef ap_uint<8> byte_t;
typedef ap_uint<3> k_t;
typedef ap_uint<2> eta_t;
typedef ap_uint<4> d_t;

inline coefficient_t coefficient_of(word_t word, int i) {
#pragma HLS INLINE
  return word >> (kCoefficientBits * i);
}

// The word that has x as its coefficient i, and zeros elsewhere.
inline word_t placed_at(coefficient_t x, int i) {
#pragma HLS INLINE
  return word_t(x) << (kCoefficientBits * i);
}

// A choice by a secret. An `if` would leave the tool free to give its two sides different lengths.
template <int Bits>
ap_uint<Bits> zero_unless(ap_uint<1> wanted, ap_uint<Bits> value) {
#pragma HLS INLINE
  const ap_int<1> sign = wanted;
  return value & ap_uint<Bits>(sign);
}

}  // namespace kemcore

#endif
