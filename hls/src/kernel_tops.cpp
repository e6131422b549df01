// SPDX-License-Identifier: Apache-2.0
#include "kernel_tops.h"

#include "codec.h"
#include "multiply_ntts.h"
#include "ntt.h"
#include "sample_ntt.h"
#include "sample_poly_cbd.h"

using namespace kemcore;

void keccak_top(function_t function, length_t message_bytes, length_t digest_lanes,
                hls::stream<lane_t> &message, hls::stream<lane_t> &digest) {
#pragma HLS INTERFACE axis port = message
#pragma HLS INTERFACE axis port = digest
  keccak(function, message_bytes, digest_lanes, message, digest);
}

void sample_ntt_top(byte_t j, byte_t i, hls::stream<lane_t> &rho, hls::stream<word_t> &a_hat) {
#pragma HLS INTERFACE axis port = rho
#pragma HLS INTERFACE axis port = a_hat
  lane_t seed[kSeedLanes];
#pragma HLS ARRAY_PARTITION variable = seed complete dim = 1
load:
  for (int lane = 0; lane < kSeedLanes; lane++) {
#pragma HLS PIPELINE II = 1
    seed[lane] = rho.read();
  }
  sample_ntt(seed, j, i, a_hat);
}

void sample_poly_cbd_top(eta_t eta, hls::stream<lane_t> &bytes, hls::stream<word_t> &f) {
#pragma HLS INTERFACE axis port = bytes
#pragma HLS INTERFACE axis port = f
  sample_poly_cbd(eta, bytes, f);
}

void ntt_top(hls::stream<word_t> &f, hls::stream<word_t> &f_hat) {
#pragma HLS INTERFACE axis port = f
#pragma HLS INTERFACE axis port = f_hat
  ntt(f, f_hat);
}

void inverse_ntt_top(hls::stream<word_t> &f_hat, hls::stream<word_t> &f) {
#pragma HLS INTERFACE axis port = f_hat
#pragma HLS INTERFACE axis port = f
  inverse_ntt(f_hat, f);
}

void multiply_ntts_top(k_t terms, hls::stream<word_t> &f_hat, hls::stream<word_t> &g_hat,
                       hls::stream<word_t> &h_hat) {
#pragma HLS INTERFACE axis port = f_hat
#pragma HLS INTERFACE axis port = g_hat
#pragma HLS INTERFACE axis port = h_hat
  multiply_ntts(terms, f_hat, g_hat, h_hat);
}

void byte_encode_top(d_t d, hls::stream<word_t> &f, hls::stream<lane_t> &bytes) {
#pragma HLS INTERFACE axis port = f
#pragma HLS INTERFACE axis port = bytes
  byte_encode(d, f, bytes);
}

void byte_decode_top(d_t d, hls::stream<lane_t> &bytes, hls::stream<word_t> &f) {
#pragma HLS INTERFACE axis port = bytes
#pragma HLS INTERFACE axis port = f
  byte_decode(d, bytes, f);
}
