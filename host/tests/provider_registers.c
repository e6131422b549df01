// SPDX-License-Identifier: Apache-2.0
// Exits with 0 if the provider leaves no secret in a register where it copies or checks a key.
// clang-format off
#include "in_registers.h"
// clang-format on

#include <openssl/evp.h>

static int look(const OSSL_PARAM parts[], void *unused) {
  (void)parts, (void)unused;
  return !secret_is_in_a_register();
}

int main(void) {
  EVP_PKEY_CTX *context = EVP_PKEY_CTX_new_from_name(NULL, "ML-KEM-768", "provider=kemcore");
  OSSL_PARAM from_seed[] = {OSSL_PARAM_octet_string("seed", seed, sizeof seed), OSSL_PARAM_END};
  OSSL_PARAM from_dk[] = {OSSL_PARAM_octet_string("priv", dk, sizeof dk), OSSL_PARAM_END};
  EVP_PKEY *key = NULL, *imported = NULL;

  watch_registers();
  CHECK(EVP_PKEY_keygen_init(context) == 1);
  CHECK(EVP_PKEY_CTX_set_params(context, from_seed) == 1 && !secret_is_in_a_register());
  CHECK(EVP_PKEY_generate(context, &key) == 1 && !secret_is_in_a_register());
  CHECK(EVP_PKEY_get_params(key, from_dk) == 1 && !secret_is_in_a_register());
  CHECK(EVP_PKEY_export(key, EVP_PKEY_KEYPAIR, look, NULL) == 1 && !secret_is_in_a_register());
  CHECK(EVP_PKEY_dup(key) && !secret_is_in_a_register());
  CHECK(EVP_PKEY_fromdata_init(context) == 1);
  CHECK(EVP_PKEY_fromdata(context, &imported, EVP_PKEY_KEYPAIR, from_dk) == 1);
  CHECK(!secret_is_in_a_register());
  CHECK(EVP_PKEY_export(imported, EVP_PKEY_KEYPAIR, look, NULL) == 1 && !secret_is_in_a_register());
  return 0;
}
