// SPDX-License-Identifier: Apache-2.0
// The provider's checks of a private key, with its secrets marked undefined for Valgrind.
// The reference's functions are stand-ins that give secrets, since sw_ref has such a test of its
// own.
#include <string.h>
#include <valgrind/memcheck.h>

#include "check.h"
#include "mlkem.h"
#include "provider.h"

static void give_secret(uint8_t *bytes, size_t length) {
  memset(bytes, 0, length);
  (void)VALGRIND_MAKE_MEM_UNDEFINED(bytes, length);
}

#pragma GCC diagnostic ignored "-Wunused-parameter"

size_t kemcore_ek_bytes(kemcore_set set) { return KEMCORE_MAX_EK_BYTES; }
const char *kemcore_status_message(kemcore_status status) { return ""; }
int provider_fail(provider *self, const char *why) { return 0; }
bool mlkem_check_dk(const mlkem_params *set, const uint8_t *dk) { return true; }

void mlkem_keygen_internal(const mlkem_params *set, uint8_t *ek, uint8_t *dk, const uint8_t d[32],
                           const uint8_t z[32]) {
  memset(ek, 0, set->ek_bytes);
  give_secret(dk, set->dk_bytes);
}

void mlkem_encaps_internal(const mlkem_params *set, uint8_t secret[32], uint8_t *c,
                           const uint8_t *ek, const uint8_t m[32]) {
  give_secret(secret, KEMCORE_SECRET_BYTES);
}

void mlkem_decaps_internal(const mlkem_params *set, uint8_t secret[32], const uint8_t *dk,
                           const uint8_t *c) {
  give_secret(secret, KEMCORE_SECRET_BYTES);
}

int main(void) {
  key k = {.set = KEMCORE_ML_KEM_1024, .has_ek = true, .has_dk = true};

  give_secret(k.dk, sizeof k.dk);
  give_secret(k.seed, sizeof k.seed);
  CHECK(check_key_pair(&k));
  k.has_seed = true;
  CHECK(check_key_pair(&k));
  k.has_dk = false;
  CHECK(check_key_pair(&k));
  k.ek[0] = 1;  // as from a faulty device
  CHECK(!check_key_pair(&k));
  return 0;
}
