// SPDX-License-Identifier: Apache-2.0
// The CPUs of the provider's checks: no two borrowers share one, and none is opened needlessly.
#include "check.h"
#include "provider.h"

enum { BORROWERS = 100 };

struct kemcore_device {
  bool is_borrowed;
};

static int opened, closed;

kemcore_status kemcore_open(kemcore_device **device, const char *name) {
  (void)name;
  *device = calloc(1, sizeof **device);
  opened++;
  return KEMCORE_OK;
}

void kemcore_close(kemcore_device *device) {
  free(device);
  closed++;
}

static void borrow_at_once(int count) {
  kemcore_device *cpus[BORROWERS];

  for (int i = 0; i < count; i++) {
    CHECK(cpu_borrow(&cpus[i]) == KEMCORE_OK && !cpus[i]->is_borrowed);
    cpus[i]->is_borrowed = true;
  }
  for (int i = 0; i < count; i++) {
    cpus[i]->is_borrowed = false;
    cpu_give_back(cpus[i]);
  }
}

int main(void) {
  borrow_at_once(BORROWERS);
  CHECK(opened == BORROWERS && closed > 0);
  borrow_at_once(opened - closed);
  CHECK(opened == BORROWERS);
  return 0;
}
