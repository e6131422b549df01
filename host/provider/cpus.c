// SPDX-License-Identifier: Apache-2.0
// Devices on the CPU, for the checks of a key.
//
// One runs a call at a time, so each thread borrows its own. They are kept for the next borrower,
// since opening one costs a self-test.
#include <stdatomic.h>

#include "provider.h"

enum { MOST_IDLE = 64 };

static kemcore_device *_Atomic idle[MOST_IDLE];

kemcore_status cpu_borrow(kemcore_device **cpu) {
  for (size_t i = 0; i < MOST_IDLE; i++) {
    *cpu = atomic_exchange(&idle[i], NULL);
    if (*cpu) return KEMCORE_OK;
  }
  return kemcore_open(cpu, "cpu");
}

void cpu_give_back(kemcore_device *cpu) {
  for (size_t i = 0; i < MOST_IDLE; i++) {
    kemcore_device *none = NULL;

    if (atomic_compare_exchange_strong(&idle[i], &none, cpu)) return;
  }
  kemcore_close(cpu);
}
