// SPDX-License-Identifier: Apache-2.0
// Uses a key that came as a seed. After each step it prints the step's name and waits for a line,
// so that a test can see what reached the device.
#include <openssl/evp.h>
#include <openssl/x509.h>
#include <string.h>

#include "check.h"

enum { DK_BYTES = 1632, CIPHERTEXT_BYTES = 768, SECRET_BYTES = 32 };

static void have_done(const char *step) {
  printf("%s\n", step);
  fflush(stdout);
  CHECK(getchar() == '\n');
}

static EVP_PKEY *import(OSSL_PARAM parts[]) {
  EVP_PKEY_CTX *context = EVP_PKEY_CTX_new_from_name(NULL, "ML-KEM-512", NULL);
  EVP_PKEY *key = NULL;

  CHECK(EVP_PKEY_fromdata_init(context) == 1);
  CHECK(EVP_PKEY_fromdata(context, &key, EVP_PKEY_KEYPAIR, parts) == 1);
  EVP_PKEY_CTX_free(context);
  return key;
}

// The ciphertext is rejected, and every form of the key must give the same secret for it.
static void decapsulate(EVP_PKEY *key, uint8_t secret[SECRET_BYTES]) {
  static const uint8_t C[CIPHERTEXT_BYTES];
  EVP_PKEY_CTX *context = EVP_PKEY_CTX_new_from_pkey(NULL, key, NULL);
  size_t length = SECRET_BYTES;

  CHECK(EVP_PKEY_decapsulate_init(context, NULL) == 1);
  CHECK(EVP_PKEY_decapsulate(context, secret, &length, C, sizeof C) == 1);
  EVP_PKEY_CTX_free(context);
}

int main(void) {
  uint8_t seed[64] = {1, 2, 3};
  uint8_t dk[DK_BYTES];
  uint8_t expected[SECRET_BYTES];
  uint8_t secret[SECRET_BYTES];
  OSSL_PARAM from_seed[] = {OSSL_PARAM_octet_string("seed", seed, sizeof seed), OSSL_PARAM_END};
  OSSL_PARAM from_dk[] = {OSSL_PARAM_octet_string("priv", dk, sizeof dk), OSSL_PARAM_END};
  OSSL_PARAM *exported;
  size_t length;

  EVP_PKEY *twin = import(from_seed);
  have_done("self-test");

  EVP_PKEY *key = import(from_seed);
  have_done("import the seed");

  EVP_PKEY *copy = EVP_PKEY_dup(key);
  CHECK(EVP_PKEY_eq(copy, twin) == 1);
  CHECK(EVP_PKEY_check(EVP_PKEY_CTX_new_from_pkey(NULL, copy, NULL)) == 1);
  have_done("copy, compare and check");

  CHECK(EVP_PKEY_todata(key, EVP_PKEY_PUBLIC_KEY, &exported) == 1);
  CHECK(i2d_PUBKEY(key, NULL) > 0);
  have_done("export ek");

  CHECK(EVP_PKEY_get_octet_string_param(key, "seed", seed, sizeof seed, &length) == 1);
  CHECK(EVP_PKEY_get_octet_string_param(key, "priv", NULL, 0, &length) == 1 && length == DK_BYTES);
  CHECK(EVP_PKEY_get_octet_string_param(key, "priv", dk, sizeof dk - 1, &length) != 1);
  have_done("ask for the seed, and the size of dk");

  decapsulate(copy, expected);
  have_done("decapsulate");

  CHECK(EVP_PKEY_get_params(key, from_dk) == 1);
  have_done("ask for dk");

  CHECK(EVP_PKEY_todata(key, EVP_PKEY_KEYPAIR, &exported) == 1);
  have_done("export both");

  decapsulate(import(exported), secret);
  CHECK(memcmp(secret, expected, sizeof secret) == 0);
  have_done("import both, and decapsulate");

  decapsulate(import(from_dk), secret);
  CHECK(memcmp(secret, expected, sizeof secret) == 0);
  have_done("import dk, and decapsulate");
  return 0;
}
