// SPDX-License-Identifier: Apache-2.0
// `registers DEVICE` exits with 0 if no call leaves a secret in a register.
#include "in_registers.h"
#include "kemcore.h"

static const kemcore_set SET = KEMCORE_ML_KEM_768;
static uint8_t ek[1184], c[1088];

#define CHECK_CLEAN(call) CHECK((call) == KEMCORE_OK && !secret_is_in_a_register())

int main(int argc, char **argv) {
  kemcore_device *device;
  kemcore_key key;

  watch_registers();
  CHECK(argc == 2 && kemcore_open(&device, argv[1]) == KEMCORE_OK);
  CHECK_CLEAN(kemcore_keygen_from_seed(device, SET, seed, ek, sizeof ek, dk, sizeof dk));
  CHECK_CLEAN(kemcore_encaps_for_testing(device, SET, ek, sizeof ek, m, c, sizeof c, secret));
  CHECK_CLEAN(kemcore_decaps(device, SET, dk, sizeof dk, c, sizeof c, secret));
  CHECK_CLEAN(kemcore_load_dk(device, SET, dk, sizeof dk, &key));
  CHECK_CLEAN(kemcore_decaps_resident(device, &key, c, sizeof c, secret));
  kemcore_job job = kemcore_decaps_job(SET, dk, sizeof dk, c, sizeof c, secret);
  CHECK_CLEAN(kemcore_batch(device, &job, 1));

  // The check can fail.
  void *(*volatile copy)(void *, const void *, size_t) = memcpy;
  copy(c, dk, 256);
  CHECK(secret_is_in_a_register());
  kemcore_close(device);
  return 0;
}
