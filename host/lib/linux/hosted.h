// SPDX-License-Identifier: Apache-2.0
// An open device on Linux.
#ifndef KEMCORE_HOSTED_H
#define KEMCORE_HOSTED_H

#include <stdatomic.h>

#include "driver.h"
#include "turn.h"

struct hosted_device {
  kemcore_device base;
  char name[sizeof((kemcore_info *)0)->name];
  hosted_device *next;  // of all that are open
  turn lock;

  // A call that waits for the lock shares a failure of the link, as those in the queue do.
  atomic_uint failures;
  kemcore_status last_failure;
  kemcore_status failure_while_waiting;  // of the lock's holder

  driver driver;
  job_queue queue;
};

// One without a link, or NULL.
hosted_device *hosted_create(const char *name);

// How many forks lie between the program's start and this process.
uint32_t hosted_forks(void);

#endif
