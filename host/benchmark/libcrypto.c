// SPDX-License-Identifier: Apache-2.0
#include "libcrypto.h"

#include <stdlib.h>

#include "kemcore.h"
#include "lookup.h"

// Gives NULL if the library lacks a function.
KEMCORE_API libcrypto *kemcore_benchmark_look_up_libcrypto(void *library) {
  libcrypto *table = malloc(sizeof *table);

  if (!table) return NULL;
  bool is_whole = true;
  is_whole &= LOOK_UP(library, table, EVP_PKEY_keygen);
  is_whole &= LOOK_UP(library, table, EVP_PKEY_new_raw_public_key_ex);
  is_whole &= LOOK_UP(library, table, EVP_PKEY_new_raw_private_key_ex);
  is_whole &= LOOK_UP(library, table, EVP_PKEY_get_octet_string_param);
  is_whole &= LOOK_UP(library, table, EVP_PKEY_set1_encoded_public_key);
  is_whole &= LOOK_UP(library, table, EVP_PKEY_free);
  is_whole &= LOOK_UP(library, table, EVP_PKEY_CTX_new_from_pkey);
  is_whole &= LOOK_UP(library, table, EVP_PKEY_CTX_ctrl_str);
  is_whole &= LOOK_UP(library, table, EVP_PKEY_CTX_free);
  is_whole &= LOOK_UP(library, table, EVP_PKEY_encapsulate_init);
  is_whole &= LOOK_UP(library, table, EVP_PKEY_decapsulate_init);
  is_whole &= LOOK_UP(library, table, EVP_PKEY_encapsulate);
  is_whole &= LOOK_UP(library, table, EVP_PKEY_decapsulate);
  is_whole &= LOOK_UP(library, table, RAND_bytes_ex);
  is_whole &= LOOK_UP(library, table, EVP_PKEY_encrypt_init);
  is_whole &= LOOK_UP(library, table, EVP_PKEY_decrypt_init);
  is_whole &= LOOK_UP(library, table, EVP_PKEY_sign_init);
  is_whole &= LOOK_UP(library, table, EVP_PKEY_verify_init);
  is_whole &= LOOK_UP(library, table, EVP_PKEY_encrypt);
  is_whole &= LOOK_UP(library, table, EVP_PKEY_decrypt);
  is_whole &= LOOK_UP(library, table, EVP_PKEY_sign);
  is_whole &= LOOK_UP(library, table, EVP_PKEY_verify);
  is_whole &= LOOK_UP(library, table, EVP_PKEY_derive_init);
  is_whole &= LOOK_UP(library, table, EVP_PKEY_derive_set_peer_ex);
  is_whole &= LOOK_UP(library, table, EVP_PKEY_derive);
  is_whole &= LOOK_UP(library, table, EVP_CipherInit_ex);
  is_whole &= LOOK_UP(library, table, EVP_CipherUpdate);
  is_whole &= LOOK_UP(library, table, EVP_CipherFinal_ex);
  is_whole &= LOOK_UP(library, table, EVP_CIPHER_CTX_ctrl);
  if (is_whole) return table;
  free(table);
  return NULL;
}
