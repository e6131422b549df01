// SPDX-License-Identifier: Apache-2.0
// Each kernel as a top of its own, with AXI4-Stream ports and the default start and done handshake.
// The kernel's header has its contract.
#ifndef KEMCORE_HLS_KERNEL_TOPS_H
#define KEMCORE_HLS_KERNEL_TOPS_H

#include "keccak.h"

void keccak_top(kemcore::function_t function, kemcore::length_t message_bytes,
                kemcore::length_t digest_lanes, hls::stream<kemcore::lane_t> &message,
                hls::stream<kemcore::lane_t> &digest);
void sample_ntt_top(kemcore::byte_t j, kemcore::byte_t i, hls::stream<kemcore::lane_t> &rho,
                    hls::stream<kemcore::word_t> &a_hat);
void sample_poly_cbd_top(kemcore::eta_t eta, hls::stream<kemcore::lane_t> &bytes,
                         hls::stream<kemcore::word_t> &f);
void ntt_top(hls::stream<kemcore::word_t> &f, hls::stream<kemcore::word_t> &f_hat);
void inverse_ntt_top(hls::stream<kemcore::word_t> &f_hat, hls::stream<kemcore::word_t> &f);
void multiply_ntts_top(kemcore::k_t terms, hls::stream<kemcore::word_t> &f_hat,
                       hls::stream<kemcore::word_t> &g_hat, hls::stream<kemcore::word_t> &h_hat);
void byte_encode_top(kemcore::d_t d, hls::stream<kemcore::word_t> &f,
                     hls::stream<kemcore::lane_t> &bytes);
void byte_decode_top(kemcore::d_t d, hls::stream<kemcore::lane_t> &bytes,
                     hls::stream<kemcore::word_t> &f);

#endif
