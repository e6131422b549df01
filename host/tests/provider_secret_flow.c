// SPDX-License-Identifier: Apache-2.0
// The provider's checks of a private key, with its secrets marked undefined for Valgrind.
// The library's calls are stand-ins that give secrets, since sw_ref has such a test of its own.
#include <string.h>
#include <valgrind/memcheck.h>

#include "check.h"
#include "provider.h"

static kemcore_status give_secret(uint8_t *bytes, size_t length) {
  memset(bytes, 0, length);
  (void)VALGRIND_MAKE_MEM_UNDEFINED(bytes, length);
  return KEMCORE_OK;
}

#pragma GCC diagnostic ignored "-Wunused-parameter"

size_t kemcore_ek_bytes(kemcore_set set) { return KEMCORE_MAX_EK_BYTES; }
size_t kemcore_dk_bytes(kemcore_set set) { return KEMCORE_MAX_DK_BYTES; }
size_t kemcore_ciphertext_bytes(kemcore_set set) { return KEMCORE_MAX_CIPHERTEXT_BYTES; }
const char *kemcore_status_message(kemcore_status status) { return ""; }
void cpu_give_back(kemcore_device *cpu) {}
int provider_fail(provider *self, const char *why) { return 0; }

kemcore_status cpu_borrow(kemcore_device **cpu) {
  *cpu = NULL;
  return KEMCORE_OK;
}

kemcore_status kemcore_keygen_public(kemcore_device *device, kemcore_set set,
                                     const uint8_t seed[KEMCORE_SEED_BYTES], uint8_t *ek,
                                     size_t ek_room) {
  memset(ek, 0, ek_room);
  return KEMCORE_OK;
}

kemcore_status kemcore_keygen_from_seed(kemcore_device *device, kemcore_set set,
                                        const uint8_t seed[KEMCORE_SEED_BYTES], uint8_t *ek,
                                        size_t ek_room, uint8_t *dk, size_t dk_room) {
  return give_secret(dk, dk_room);
}

kemcore_status kemcore_encaps(kemcore_device *device, kemcore_set set, const uint8_t *ek,
                              size_t ek_length, uint8_t *ciphertext, size_t ciphertext_room,
                              uint8_t secret[KEMCORE_SECRET_BYTES]) {
  return give_secret(secret, KEMCORE_SECRET_BYTES);
}

kemcore_status kemcore_decaps(kemcore_device *device, kemcore_set set, const uint8_t *dk,
                              size_t dk_length, const uint8_t *ciphertext, size_t ciphertext_length,
                              uint8_t secret[KEMCORE_SECRET_BYTES]) {
  return give_secret(secret, KEMCORE_SECRET_BYTES);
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
