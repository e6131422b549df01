// SPDX-License-Identifier: Apache-2.0
// The KEMs and signatures of liboqs.
#include <stdlib.h>

#include "benchmark.h"
#include "lookup.h"

enum { OQS_SUCCESS = 0 };

typedef struct {
  int (*OQS_KEM_keypair)(const void *kem, uint8_t *public_key, uint8_t *private_key);
  int (*OQS_KEM_encaps)(const void *kem, uint8_t *ciphertext, uint8_t *secret,
                        const uint8_t *public_key);
  int (*OQS_KEM_decaps)(const void *kem, uint8_t *secret, const uint8_t *ciphertext,
                        const uint8_t *private_key);
  int (*OQS_SIG_keypair)(const void *sig, uint8_t *public_key, uint8_t *private_key);
  int (*OQS_SIG_sign)(const void *sig, uint8_t *signature, size_t *signature_length,
                      const uint8_t *text, size_t text_length, const uint8_t *private_key);
  int (*OQS_SIG_verify)(const void *sig, const uint8_t *text, size_t text_length,
                        const uint8_t *signature, size_t signature_length,
                        const uint8_t *public_key);
} liboqs;

typedef struct {
  const liboqs *oqs;
  const void *algorithm;  // an OQS_KEM or an OQS_SIG
} oqs_context;

static const uint8_t signed_text[32] = {0};

// Gives NULL if the library lacks a function.
KEMCORE_API liboqs *kemcore_benchmark_look_up_liboqs(void *library) {
  liboqs *table = malloc(sizeof *table);

  if (!table) return NULL;
  bool is_whole = true;
  is_whole &= LOOK_UP(library, table, OQS_KEM_keypair);
  is_whole &= LOOK_UP(library, table, OQS_KEM_encaps);
  is_whole &= LOOK_UP(library, table, OQS_KEM_decaps);
  is_whole &= LOOK_UP(library, table, OQS_SIG_keypair);
  is_whole &= LOOK_UP(library, table, OQS_SIG_sign);
  is_whole &= LOOK_UP(library, table, OQS_SIG_verify);
  if (is_whole) return table;
  free(table);
  return NULL;
}

KEMCORE_API int kemcore_benchmark_oqs_kem_keygen(void *context, exchange *e) {
  const oqs_context *c = context;
  const int status =
      c->oqs->OQS_KEM_keypair(c->algorithm, e->key->public_key.bytes, e->key->private_key.bytes);

  return outcome(status == OQS_SUCCESS);
}

KEMCORE_API int kemcore_benchmark_oqs_encaps(void *context, exchange *e) {
  const oqs_context *c = context;
  const int status = c->oqs->OQS_KEM_encaps(c->algorithm, e->message.bytes, e->sent.bytes,
                                            e->key->public_key.bytes);

  return outcome(status == OQS_SUCCESS);
}

KEMCORE_API int kemcore_benchmark_oqs_decaps(void *context, exchange *e) {
  const oqs_context *c = context;
  const int status = c->oqs->OQS_KEM_decaps(c->algorithm, e->received.bytes, e->message.bytes,
                                            e->key->private_key.bytes);

  return outcome(status == OQS_SUCCESS);
}

KEMCORE_API int kemcore_benchmark_oqs_signature_keygen(void *context, exchange *e) {
  const oqs_context *c = context;
  const int status =
      c->oqs->OQS_SIG_keypair(c->algorithm, e->key->public_key.bytes, e->key->private_key.bytes);

  return outcome(status == OQS_SUCCESS);
}

KEMCORE_API int kemcore_benchmark_oqs_sign(void *context, exchange *e) {
  const oqs_context *c = context;
  const int status =
      c->oqs->OQS_SIG_sign(c->algorithm, e->message.bytes, &e->signature_length, signed_text,
                           sizeof signed_text, e->key->private_key.bytes);

  return outcome(status == OQS_SUCCESS);
}

KEMCORE_API int kemcore_benchmark_oqs_verify(void *context, exchange *e) {
  const oqs_context *c = context;
  const int status =
      c->oqs->OQS_SIG_verify(c->algorithm, signed_text, sizeof signed_text, e->message.bytes,
                             e->signature_length, e->key->public_key.bytes);

  return outcome(status == OQS_SUCCESS);
}
