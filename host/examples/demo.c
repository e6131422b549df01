// SPDX-License-Identifier: Apache-2.0
// Key exchanges on the simulated core, each checked against the C reference on this CPU.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <time.h>

#include "kemcore.h"

enum { EXCHANGES = 21 };
enum { KEYGEN, ENCAPS, DECAPS, OPERATIONS };

typedef struct {
  uint8_t ek[KEMCORE_MAX_EK_BYTES], dk[KEMCORE_MAX_DK_BYTES], c[KEMCORE_MAX_CIPHERTEXT_BYTES];
  uint8_t sent[KEMCORE_SECRET_BYTES], received[KEMCORE_SECRET_BYTES];
} transcript;

static void fail(const char *why) {
  fprintf(stderr, "demo: %s\n", why);
  exit(1);
}

static void check(kemcore_status status) {
  if (status != KEMCORE_OK) fail(kemcore_status_message(status));
}

// The same inputs go to both devices, so this uses the calls that take them from the caller.
// An application calls kemcore_keygen and kemcore_encaps instead.
static void run(kemcore_device *device, kemcore_set set, int operation, const uint8_t *inputs,
                transcript *t) {
  if (operation == KEYGEN) {
    check(kemcore_keygen_from_seed(device, set, inputs, t->ek, sizeof t->ek, t->dk, sizeof t->dk));
  } else if (operation == ENCAPS) {
    check(kemcore_encaps_for_testing(device, set, t->ek, kemcore_ek_bytes(set),
                                     inputs + KEMCORE_SEED_BYTES, t->c, sizeof t->c, t->sent));
  } else {
    check(kemcore_decaps(device, set, t->dk, kemcore_dk_bytes(set), t->c,
                         kemcore_ciphertext_bytes(set), t->received));
  }
}

static uint64_t nanoseconds(void) {
  struct timespec now;

  clock_gettime(CLOCK_MONOTONIC, &now);
  return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

static int ascending(const void *a, const void *b) {
  const uint64_t x = *(const uint64_t *)a, y = *(const uint64_t *)b;

  return (x > y) - (x < y);
}

static double median(uint64_t values[EXCHANGES]) {
  qsort(values, EXCHANGES, sizeof *values, ascending);
  return (double)values[EXCHANGES / 2];
}

static void demonstrate(kemcore_device *core, kemcore_device *cpu, kemcore_set set) {
  static const char *const NAMES[OPERATIONS] = {"KeyGen", "Encaps", "Decaps"};
  uint64_t cycles[OPERATIONS][EXCHANGES], cpu_ns[OPERATIONS][EXCHANGES];

  for (int i = 0; i < EXCHANGES; i++) {
    uint8_t inputs[KEMCORE_SEED_BYTES + KEMCORE_MESSAGE_BYTES];
    transcript on_core = {0}, on_cpu = {0};

    if (getentropy(inputs, sizeof inputs) != 0) check(KEMCORE_ERROR_RANDOM);
    for (int operation = 0; operation < OPERATIONS; operation++) {
      run(core, set, operation, inputs, &on_core);
      check(kemcore_last_cycles(core, &cycles[operation][i]));
    }
    for (int operation = 0; operation < OPERATIONS; operation++) {
      const uint64_t start = nanoseconds();
      run(cpu, set, operation, inputs, &on_cpu);
      cpu_ns[operation][i] = nanoseconds() - start;
    }
    if (memcmp(&on_core, &on_cpu, sizeof on_core) != 0) fail("the core and the reference disagree");
    if (memcmp(on_core.sent, on_core.received, sizeof on_core.sent) != 0)
      fail("the two sides' secrets differ");
  }
  for (int operation = 0; operation < OPERATIONS; operation++) {
    printf("ML-KEM-%-5d %s %13.0f %15.1f\n", (int)set, NAMES[operation], median(cycles[operation]),
           median(cpu_ns[operation]) / 1000);
  }
}

int main(void) {
  kemcore_device *core, *cpu;

  check(kemcore_open(&core, "sim"));
  check(kemcore_open(&cpu, "cpu"));
  printf("%33s %15s\n%33s %15s\n", "core, cycles", "this CPU, us", "(simulated)", "(measured)");
  demonstrate(core, cpu, KEMCORE_ML_KEM_512);
  demonstrate(core, cpu, KEMCORE_ML_KEM_768);
  demonstrate(core, cpu, KEMCORE_ML_KEM_1024);
  printf(
      "\nMedians of %d key exchanges a set. Every key, ciphertext and secret matched the C "
      "reference.\n"
      "Cycles include input, output and wiping; 100 of them take 1 us at 100 MHz.\n"
      "The CPU ran that plain reference; optimised libraries are several times faster.\n",
      EXCHANGES);
  kemcore_close(core);
  kemcore_close(cpu);
  return 0;
}
