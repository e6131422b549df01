// SPDX-License-Identifier: Apache-2.0
// SamplePolyCBD: FIPS 203, Algorithm 8.
#ifndef KEMCORE_HLS_SAMPLE_POLY_CBD_H
#define KEMCORE_HLS_SAMPLE_POLY_CBD_H

#include "types.h"

namespace kemcore {

// Reads 8 eta lanes, and writes a polynomial. eta is 2 or 3.
void sample_poly_cbd(eta_t eta, hls::stream<lane_t> &bytes, hls::stream<word_t> &f);

}  // namespace kemcore

#endif
