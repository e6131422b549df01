// SPDX-License-Identifier: Apache-2.0
// Whether a secret is in one of the processor's registers. A signal shows them: the kernel saves
// them all on its handler's stack.
#ifndef KEMCORE_IN_REGISTERS_H
#define KEMCORE_IN_REGISTERS_H

#define _GNU_SOURCE  // memmem
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#include "check.h"

enum { PIECE = 8, SECRET_PART_OF_DK = 1152 };

static uint8_t signal_stack[65536];
static uint8_t seed[64], m[32], dk[2400], secret[32];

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

static void watch_registers(void) {
  CHECK(sigaltstack(&(stack_t){.ss_sp = signal_stack, .ss_size = sizeof signal_stack}, NULL) == 0);
  sigaction(SIGUSR1, &(struct sigaction){.sa_handler = do_nothing, .sa_flags = SA_ONSTACK}, NULL);
  sigaction(SIGUSR2, &(struct sigaction){.sa_handler = search}, NULL);
  for (size_t i = 0; i < sizeof seed; i++) seed[i] = (uint8_t)(i * i * 37 + 11 * i + 5);
  for (size_t i = 0; i < sizeof m; i++) m[i] = (uint8_t)(i * i * 91 + 7 * i + 3);
  for (size_t i = 0; i < sizeof secret; i++) secret[i] = m[i];
  for (size_t i = 0; i < sizeof dk; i++) dk[i] = m[i % sizeof m];
}

#endif
