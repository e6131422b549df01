// SPDX-License-Identifier: Apache-2.0
// K-PKE (FIPS 203, section 5). A part of ML-KEM that is not secure on its own: see mlkem.h.
#ifndef SW_REF_K_PKE_H
#define SW_REF_K_PKE_H

#include <stdint.h>

#include "params.h"

// Algorithm 13. dk takes 384 k bytes.
void k_pke_keygen(const mlkem_params *set, uint8_t *ek, uint8_t *dk, const uint8_t d[32]);

// Algorithm 14.
void k_pke_encrypt(const mlkem_params *set, uint8_t *c, const uint8_t *ek, const uint8_t m[32],
                   const uint8_t r[32]);

// Algorithm 15.
void k_pke_decrypt(const mlkem_params *set, uint8_t m[32], const uint8_t *dk, const uint8_t *c);

#endif
