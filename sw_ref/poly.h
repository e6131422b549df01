// SPDX-License-Identifier: Apache-2.0
// Polynomials of R_q and T_q: FIPS 203, section 4.
//
// Coefficients are in 0..q-1 on entry and on return, unless a function says otherwise.
// Only poly_sample_ntt and poly_reject take time that depends on their input, which is public.
#ifndef SW_REF_POLY_H
#define SW_REF_POLY_H

#include <stddef.h>
#include <stdint.h>

enum { POLY_N = 256, POLY_Q = 3329 };

typedef struct {
  uint16_t c[POLY_N];
} poly;

// x mod q, for x < 2^26.
uint16_t poly_reduce(uint32_t x);

void poly_add(poly *f, const poly *g);       // f += g
void poly_subtract(poly *f, const poly *g);  // f -= g

// Compress_d and Decompress_d (4.2.1), for d < 12. Compressed coefficients are below 2^d.
void poly_compress(poly *f, unsigned d);
void poly_decompress(poly *f, unsigned d);

// Algorithms 5 and 6, on 32 d bytes. Coefficients are below 2^d; d = 12 decodes mod q.
void poly_byte_encode(uint8_t *bytes, const poly *f, unsigned d);
void poly_byte_decode(poly *f, const uint8_t *bytes, unsigned d);

// Algorithm 7, on the seed rho || j || i.
void poly_sample_ntt(poly *a, const uint8_t seed[34]);

// Its loop, on `length` bytes of XOF output, a multiple of 3. Continues after the first `count`
// coefficients, and returns the new count.
unsigned poly_reject(poly *a, unsigned count, const uint8_t *bytes, size_t length);

// Algorithm 8, on 64 eta bytes.
void poly_sample_poly_cbd(poly *f, const uint8_t *bytes, unsigned eta);

// Algorithms 9 and 10.
void poly_ntt(poly *f);
void poly_inverse_ntt(poly *f);

// h += MultiplyNTTs(f, g): Algorithms 11 and 12.
void poly_multiply_ntts_add(poly *h, const poly *f, const poly *g);

#endif
