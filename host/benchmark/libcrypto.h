// SPDX-License-Identifier: Apache-2.0
// The functions of OpenSSL 3's libcrypto that the benchmark's operations call. Those that return
// an int have succeeded if it is positive.
#ifndef KEMCORE_BENCHMARK_LIBCRYPTO_H
#define KEMCORE_BENCHMARK_LIBCRYPTO_H

#include <stddef.h>
#include <stdint.h>

typedef struct engine_st ENGINE;
typedef struct evp_cipher_st EVP_CIPHER;
typedef struct evp_cipher_ctx_st EVP_CIPHER_CTX;
typedef struct evp_pkey_st EVP_PKEY;
typedef struct evp_pkey_ctx_st EVP_PKEY_CTX;
typedef struct ossl_lib_ctx_st OSSL_LIB_CTX;
typedef struct ossl_param_st OSSL_PARAM;

typedef struct {
  // Keys
  int (*EVP_PKEY_keygen)(EVP_PKEY_CTX *, EVP_PKEY **);
  EVP_PKEY *(*EVP_PKEY_new_raw_public_key_ex)(OSSL_LIB_CTX *, const char *algorithm,
                                              const char *properties, const uint8_t *key,
                                              size_t length);
  EVP_PKEY *(*EVP_PKEY_new_raw_private_key_ex)(OSSL_LIB_CTX *, const char *algorithm,
                                               const char *properties, const uint8_t *key,
                                               size_t length);
  int (*EVP_PKEY_get_octet_string_param)(const EVP_PKEY *, const char *name, uint8_t *value,
                                         size_t room, size_t *length);
  int (*EVP_PKEY_set1_encoded_public_key)(EVP_PKEY *, const uint8_t *key, size_t length);
  void (*EVP_PKEY_free)(EVP_PKEY *);

  // Contexts
  EVP_PKEY_CTX *(*EVP_PKEY_CTX_new_from_pkey)(OSSL_LIB_CTX *, EVP_PKEY *, const char *properties);
  int (*EVP_PKEY_CTX_ctrl_str)(EVP_PKEY_CTX *, const char *name, const char *value);
  void (*EVP_PKEY_CTX_free)(EVP_PKEY_CTX *);

  // ML-KEM
  int (*EVP_PKEY_encapsulate_init)(EVP_PKEY_CTX *, const OSSL_PARAM *);
  int (*EVP_PKEY_decapsulate_init)(EVP_PKEY_CTX *, const OSSL_PARAM *);
  int (*EVP_PKEY_encapsulate)(EVP_PKEY_CTX *, uint8_t *ciphertext, size_t *ciphertext_room,
                              uint8_t *secret, size_t *secret_room);
  int (*EVP_PKEY_decapsulate)(EVP_PKEY_CTX *, uint8_t *secret, size_t *room,
                              const uint8_t *ciphertext, size_t length);

  // RSA
  int (*RAND_bytes_ex)(OSSL_LIB_CTX *, uint8_t *out, size_t length, unsigned strength);
  int (*EVP_PKEY_encrypt_init)(EVP_PKEY_CTX *);
  int (*EVP_PKEY_decrypt_init)(EVP_PKEY_CTX *);
  int (*EVP_PKEY_sign_init)(EVP_PKEY_CTX *);
  int (*EVP_PKEY_verify_init)(EVP_PKEY_CTX *);
  int (*EVP_PKEY_encrypt)(EVP_PKEY_CTX *, uint8_t *out, size_t *room, const uint8_t *in,
                          size_t length);
  int (*EVP_PKEY_decrypt)(EVP_PKEY_CTX *, uint8_t *out, size_t *room, const uint8_t *in,
                          size_t length);
  int (*EVP_PKEY_sign)(EVP_PKEY_CTX *, uint8_t *signature, size_t *room, const uint8_t *digest,
                       size_t digest_length);
  int (*EVP_PKEY_verify)(EVP_PKEY_CTX *, const uint8_t *signature, size_t signature_length,
                         const uint8_t *digest, size_t digest_length);

  // ECDH
  int (*EVP_PKEY_derive_init)(EVP_PKEY_CTX *);
  int (*EVP_PKEY_derive_set_peer_ex)(EVP_PKEY_CTX *, EVP_PKEY *peer, int validate);
  int (*EVP_PKEY_derive)(EVP_PKEY_CTX *, uint8_t *secret, size_t *room);

  // AES-GCM
  int (*EVP_CipherInit_ex)(EVP_CIPHER_CTX *, const EVP_CIPHER *, ENGINE *, const uint8_t *key,
                           const uint8_t *nonce, int encrypt);
  int (*EVP_CipherUpdate)(EVP_CIPHER_CTX *, uint8_t *out, int *written, const uint8_t *in,
                          int length);
  int (*EVP_CipherFinal_ex)(EVP_CIPHER_CTX *, uint8_t *out, int *written);
  int (*EVP_CIPHER_CTX_ctrl)(EVP_CIPHER_CTX *, int command, int length, void *data);
} libcrypto;

#endif
