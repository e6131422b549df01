// SPDX-License-Identifier: Apache-2.0
#include "pke.h"

#include "hashes.h"

namespace kemcore {

// SamplePolyCBD(PRF(seed, n)), ready for a unit to read.
static Source fresh_noise(eta_t eta, byte_t n, Memories &m) {
#pragma HLS INLINE
  return noise(eta, prf(eta, n, m));
}

static void multiply_vector_by(OperandKind kind, Span bytes, k_t index, k_t k, Memories &m) {
#pragma HLS INLINE
  const Operand operand = {kind, bytes, index};
  product_unit(operand, k, m.lanes, m.vector, m.product);
}

void k_pke_keygen(ParameterSet set, Memories &m) {
#pragma HLS INLINE
  hash_g(with_byte(seed_at(kAtD), set.k), m);
  digest_unit(set.rho(), m.digest, m.lanes);
s_hat:
  for (k_t i = 0; i < set.k; i++) {
#pragma HLS LOOP_TRIPCOUNT min = 2 max = 4
    ntt_unit(fresh_noise(set.eta1(), i, m), i, m.lanes, m.vector);
    key_unit(i, false, set.s_hat().start + i * kPolyLanes, m.vector, m.product, m.lanes);
  }
t_hat:
  for (k_t i = 0; i < set.k; i++) {
#pragma HLS LOOP_TRIPCOUNT min = 2 max = 4
    ntt_unit(fresh_noise(set.eta1(), set.k + i, m), kErrorSlot, m.lanes, m.vector);
    multiply_vector_by(kMatrixRow, set.rho(), i, set.k, m);
    key_unit(kErrorSlot, true, set.t_hat().start + i * kPolyLanes, m.vector, m.product, m.lanes);
  }
}

void k_pke_encrypt(ParameterSet set, address_t c, Memories &m) {
#pragma HLS INLINE
y_hat:
  for (k_t i = 0; i < set.k; i++) {
#pragma HLS LOOP_TRIPCOUNT min = 2 max = 4
    ntt_unit(fresh_noise(set.eta1(), i, m), i, m.lanes, m.vector);
  }
u:
  for (k_t i = 0; i < set.k; i++) {
#pragma HLS LOOP_TRIPCOUNT min = 2 max = 4
    term_unit(fresh_noise(set.eta2(), set.k + i, m), false, m.lanes, m.term);
    multiply_vector_by(kMatrixColumn, set.rho(), i, set.k, m);
    inverse_ntt_unit(false, set.du(), c + set.u_offset(i), m.product, m.term, m.lanes);
  }
  term_unit(fresh_noise(set.eta2(), 2 * set.k, m), false, m.lanes, m.term);
  term_unit(encoding(1, kAtM), true, m.lanes, m.term);
  multiply_vector_by(kEncodedKey, set.t_hat(), 0, set.k, m);
  inverse_ntt_unit(false, set.dv(), c + set.v_offset(), m.product, m.term, m.lanes);
}

void k_pke_decrypt(ParameterSet set, Memories &m) {
#pragma HLS INLINE
u_hat:
  for (k_t i = 0; i < set.k; i++) {
#pragma HLS LOOP_TRIPCOUNT min = 2 max = 4
    ntt_unit(encoding(set.du(), kAtC + set.u_offset(i)), i, m.lanes, m.vector);
  }
  term_unit(encoding(set.dv(), kAtC + set.v_offset()), false, m.lanes, m.term);
  multiply_vector_by(kEncodedKey, set.s_hat(), 0, set.k, m);
  inverse_ntt_unit(true, 1, kAtM, m.product, m.term, m.lanes);
}

}  // namespace kemcore
