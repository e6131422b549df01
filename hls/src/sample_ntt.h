// SPDX-License-Identifier: Apache-2.0
// SampleNTT: FIPS 203, Algorithm 7. Its input is public, and its time depends on it.
#ifndef KEMCORE_HLS_SAMPLE_NTT_H
#define KEMCORE_HLS_SAMPLE_NTT_H

#include "gearbox.h"
#include "keccak_f1600.h"

namespace kemcore {

const int kXofBlockLanes = 21;

// The loop of Algorithm 7, on one block of XOF output at a time.
class RejectionSampler {
 public:
  RejectionSampler() : words_(0) {}

  bool done() const {
#pragma HLS INLINE
    return words_ == kPolyWords;
  }

  // The block is the first kXofBlockLanes lanes of the state.
  void parse(const lane_t state[kStateLanes], hls::stream<word_t> &a_hat);

 private:
  Packer<kWordBits> packer_;
  ap_uint<7> words_;
};

// Writes the polynomial of the seed rho || j || i. It has a Keccak of its own: how much XOF output
// it needs is known only afterwards, and a dataflow region has no path back to ask for more.
void sample_ntt(const lane_t rho[kSeedLanes], byte_t j, byte_t i, hls::stream<word_t> &a_hat);

}  // namespace kemcore

#endif
