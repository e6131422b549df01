// SPDX-License-Identifier: Apache-2.0
// The units that the top is made of: kernels joined by streams, from one memory to another.
//
// The algorithms call them one after the other, always on the same memories, so that the top needs
// one instance of each. No dataflow region both reads and writes a memory from two processes.
#ifndef KEMCORE_HLS_UNITS_H
#define KEMCORE_HLS_UNITS_H

#include "keccak.h"
#include "memories.h"

namespace kemcore {

// first || second, then one byte more if there is a suffix.
struct Message {
  Span first, second;
  bool has_suffix;
  byte_t suffix;
};

void hash_unit(function_t function, Message message, length_t digest_lanes,
               const lane_t lanes[kLanes], lane_t digest[kDigestLanes]);

// Copies the start of the digest to `to`.
void digest_unit(Span to, const lane_t digest[kDigestLanes], lane_t lanes[kLanes]);

// A polynomial as bytes: PRF output to sample with eta, or else an encoding with d.
struct Source {
  Span bytes;
  bool is_noise;
  eta_t eta;
  d_t d;
};

inline Source noise(eta_t eta, Span bytes) {
#pragma HLS INLINE
  const Source source = {bytes, true, eta, 0};
  return source;
}

inline Source encoding(d_t d, address_t start) {
#pragma HLS INLINE
  const Source source = {span(start, 4 * d), false, 0, d};
  return source;
}

// vector[slot] = NTT(source)
void ntt_unit(Source source, k_t slot, const lane_t lanes[kLanes], word_t vector[kVectorWords]);

// term = source, or term += source
void term_unit(Source source, bool accumulate, const lane_t lanes[kLanes], word_t term[kPolyWords]);

// k polynomials: a row or a column of the matrix, with `bytes` as rho, or a key's, from `bytes`.
enum OperandKind { kMatrixRow, kMatrixColumn, kEncodedKey };

struct Operand {
  OperandKind kind;
  Span bytes;
  k_t index;
};

// product = the dot product of the operand and the vector
void product_unit(Operand operand, k_t k, const lane_t lanes[kLanes],
                  const word_t vector[kVectorWords], word_t product[kPolyWords]);

// lanes[to] = ByteEncode12(vector[slot]), or the same of vector[slot] + product
void key_unit(k_t slot, bool add_product, address_t to, const word_t vector[kVectorWords],
              const word_t product[kPolyWords], lane_t lanes[kLanes]);

// lanes[to] = ByteEncode(Compress(term + NTT^-1(product))), or the same of their difference
void inverse_ntt_unit(bool subtracting, d_t d, address_t to, const word_t product[kPolyWords],
                      const word_t term[kPolyWords], lane_t lanes[kLanes]);

// Replaces K with the digest if c differs from its re-encryption, and takes as long if not.
void rejection_unit(address_t c_lanes, const lane_t digest[kDigestLanes], lane_t lanes[kLanes]);

}  // namespace kemcore

#endif
