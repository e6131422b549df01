// SPDX-License-Identifier: Apache-2.0
// Arithmetic mod q, as logic without state: the loop that uses it pipelines it.
#ifndef KEMCORE_HLS_MODULAR_H
#define KEMCORE_HLS_MODULAR_H

#include "types.h"

namespace kemcore {

// x mod q, for x < 2q.
inline coefficient_t reduce_once(ap_uint<13> x) {
#pragma HLS INLINE
  const ap_uint<13> less_q = x - kQ;
  const ap_uint<1> borrow = less_q >> 12;
  return less_q + zero_unless(borrow, coefficient_t(kQ));
}

// x mod q, by Barrett's method. Fifteen bits of x give a quotient that is at most one too small.
inline coefficient_t reduce(ap_uint<25> x) {
#pragma HLS INLINE
  const ap_uint<14> reciprocal = (1 << 25) / kQ;
  const ap_uint<14> quotient = (ap_uint<15>(x >> 10) * reciprocal) >> 15;
  return reduce_once(x - quotient * coefficient_t(kQ));
}

inline coefficient_t add(coefficient_t a, coefficient_t b) {
#pragma HLS INLINE
  return reduce_once(a + b);
}

inline coefficient_t subtract(coefficient_t a, coefficient_t b) {
#pragma HLS INLINE
  return reduce_once(a + kQ - b);
}

inline coefficient_t multiply(coefficient_t a, coefficient_t b) {
#pragma HLS INLINE
  return reduce(a * b);
}

inline coefficient_t halve(coefficient_t a) {
#pragma HLS INLINE
  const ap_uint<1> odd = a;
  return (a + zero_unless(odd, coefficient_t(kQ))) >> 1;
}

inline word_t add_words(word_t a, word_t b) {
#pragma HLS INLINE
  word_t sum = 0;
  for (int i = 0; i < kWidth; i++) {
#pragma HLS UNROLL
    sum |= placed_at(add(coefficient_of(a, i), coefficient_of(b, i)), i);
  }
  return sum;
}

inline word_t subtract_words(word_t a, word_t b) {
#pragma HLS INLINE
  word_t difference = 0;
  for (int i = 0; i < kWidth; i++) {
#pragma HLS UNROLL
    difference |= placed_at(subtract(coefficient_of(a, i), coefficient_of(b, i)), i);
  }
  return difference;
}

}  // namespace kemcore

#endif
