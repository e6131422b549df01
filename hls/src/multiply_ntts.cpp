// SPDX-License-Identifier: Apache-2.0
#include "multiply_ntts.h"

#include "modular.h"
#include "zetas.h"

namespace kemcore {

// The product of coefficients i and i + 1 of each word, in the same place of the result.
static word_t base_case_multiply(word_t a, word_t b, int i, coefficient_t gamma) {
#pragma HLS INLINE
  const coefficient_t a0 = coefficient_of(a, i), a1 = coefficient_of(a, i + 1);
  const coefficient_t b0 = coefficient_of(b, i), b1 = coefficient_of(b, i + 1);
  return placed_at(reduce(a0 * b0 + multiply(a1, b1) * gamma), i) |
         placed_at(reduce(a0 * b1 + a1 * b0), i + 1);
}

void multiply_ntts(k_t terms, hls::stream<word_t> &f_hat, hls::stream<word_t> &g_hat,
                   hls::stream<word_t> &h_hat) {
  // Static, or the tool could drop the zeros that the last term leaves here.
  static word_t partial_sums[kPolyWords];
products:
  for (k_t term = 0; term < terms; term++) {
#pragma HLS LOOP_TRIPCOUNT min = 2 max = 4
  words:
    for (int w = 0; w < kPolyWords; w++) {
#pragma HLS PIPELINE II = 1
      // As one loop with the outer, this would read what an earlier iteration wrote.
#pragma HLS LOOP_FLATTEN off
      const word_t a = f_hat.read(), b = g_hat.read();
      const coefficient_t gamma = zeta(64 + w);  // the second pair's is its negative
      word_t sum = base_case_multiply(a, b, 0, gamma) | base_case_multiply(a, b, 2, kQ - gamma);
      if (term > 0) sum = add_words(sum, partial_sums[w]);

      const bool last = term == terms - 1;
      partial_sums[w] = last ? word_t(0) : sum;
      if (last) h_hat.write(sum);
    }
  }
}

}  // namespace kemcore
