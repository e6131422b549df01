// `registers DEVICE` exits with 0 if no call leaves a secret in a register. A signal shows them:
// the kernel saves them all on its handler's stack.
#define _GNU_SOURCE  // memmem
#include <signal.h>
#include <stdbool.h>
#include <string.h>

#include "check.h"
#include "kemcore.h"

enum { PIECE = 8, SECRET_PART_OF_DK = 1152 };

static const kemcore_set SET = KEMCORE_ML_KEM_768;
static uint8_t signal_stack[65536];
static uint8_t seed[64], m[32], ek[1184], dk[2400], c[1088], secret[32];

static void do_nothing(int number) { (void)number; }

static bool was_saved(const uint8_t *bytes, size_t length) {
  for (size_t at = 0; at < length; at += PIECE) {
    if (memmem(signal_stack, sizeof signal_stack, bytes + at, PIECE)) return true;
  }
  return false;
}

// The search is a handler too, so that its own traces in the registers end with it.
static volatile bool found;

static void search(int number) {
  (void)number;
  found = was_saved(seed, sizeof seed) || was_saved(m, sizeof m) ||
          was_saved(dk, SECRET_PART_OF_DK) || was_saved(secret, sizeof secret);
}

static bool secret_is_in_a_register(void) {
  raise(SIGUSR1);
  raise(SIGUSR2);
  return found;
}

#define CHECK_CLEAN(call) CHECK((call) == KEMCORE_OK && !secret_is_in_a_register())

int main(int argc, char **argv) {
  kemcore_device *device;
  kemcore_key key;

  CHECK(sigaltstack(&(stack_t){.ss_sp = signal_stack, .ss_size = sizeof signal_stack}, NULL) == 0);
  sigaction(SIGUSR1, &(struct sigaction){.sa_handler = do_nothing, .sa_flags = SA_ONSTACK}, NULL);
  sigaction(SIGUSR2, &(struct sigaction){.sa_handler = search}, NULL);
  for (size_t i = 0; i < sizeof seed; i++) seed[i] = (uint8_t)(i * i * 37 + 11 * i + 5);
  for (size_t i = 0; i < sizeof m; i++) m[i] = (uint8_t)(i * i * 91 + 7 * i + 3);
  for (size_t i = 0; i < sizeof secret; i++) secret[i] = m[i];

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
