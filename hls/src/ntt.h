// SPDX-License-Identifier: Apache-2.0
// The NTT and its inverse: FIPS 203, Algorithms 9 and 10.
#ifndef KEMCORE_HLS_NTT_H
#define KEMCORE_HLS_NTT_H

#include "types.h"

namespace kemcore {

// Each reads a polynomial and writes one, in the standard's order. Each is a dataflow region of
// seven layers, with two butterflies in a layer.
void ntt(hls::stream<word_t> &f, hls::stream<word_t> &f_hat);
void inverse_ntt(hls::stream<word_t> &f_hat, hls::stream<word_t> &f);

}  // namespace kemcore

#endif
