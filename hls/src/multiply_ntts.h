// SPDX-License-Identifier: Apache-2.0
// Sums of MultiplyNTTs: FIPS 203, Algorithms 11 and 12.
#ifndef KEMCORE_HLS_MULTIPLY_NTTS_H
#define KEMCORE_HLS_MULTIPLY_NTTS_H

#include "types.h"

namespace kemcore {

// Reads `terms` polynomials from each input, at least one, and writes the sum of their products.
void multiply_ntts(k_t terms, hls::stream<word_t> &f_hat, hls::stream<word_t> &g_hat,
                   hls::stream<word_t> &h_hat);

}  // namespace kemcore

#endif
