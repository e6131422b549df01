// SPDX-License-Identifier: Apache-2.0
// ML-KEM (FIPS 203, sections 6 and 7) in portable C, without a heap.
//
// Arrays have the sizes in `set`, and outputs do not overlap inputs. The caller draws d, z and m
// fresh from a random generator, and runs the key checks before Encaps and Decaps.
// No branch, address or division depends on a secret.
#ifndef SW_REF_MLKEM_H
#define SW_REF_MLKEM_H

#include <stdbool.h>
#include <stdint.h>

#include "params.h"

// Algorithm 16.
void mlkem_keygen_internal(const mlkem_params *set, uint8_t *ek, uint8_t *dk, const uint8_t d[32],
                           const uint8_t z[32]);

// Algorithm 17.
void mlkem_encaps_internal(const mlkem_params *set, uint8_t key[32], uint8_t *c, const uint8_t *ek,
                           const uint8_t m[32]);

// Algorithm 18.
void mlkem_decaps_internal(const mlkem_params *set, uint8_t key[32], const uint8_t *dk,
                           const uint8_t *c);

// The modulus check (7.2) and the hash check (7.3). True if the key passes.
bool mlkem_check_ek(const mlkem_params *set, const uint8_t *ek);
bool mlkem_check_dk(const mlkem_params *set, const uint8_t *dk);

#endif
