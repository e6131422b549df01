// SPDX-License-Identifier: Apache-2.0
// Ascon-AEAD128 (NIST SP 800-232), in place. The tag follows the text.
#ifndef KEMCORE_ASCON_H
#define KEMCORE_ASCON_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { ASCON_KEY_BYTES = 16, ASCON_NONCE_BYTES = 16, ASCON_TAG_BYTES = 16 };

void ascon_seal(const uint8_t *key, const uint8_t *nonce, const uint8_t *associated,
                size_t associated_length, uint8_t *text, size_t length);

// False if the tag is wrong, and the text is then zeroed.
bool ascon_open(const uint8_t *key, const uint8_t *nonce, const uint8_t *associated,
                size_t associated_length, uint8_t *text, size_t length);

#endif
