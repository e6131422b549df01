// SPDX-License-Identifier: Apache-2.0
// Linux's steady clock.
#ifndef KEMCORE_CLOCK_H
#define KEMCORE_CLOCK_H

#include <stdint.h>
#include <time.h>

static inline int64_t clock_us(void) {
  struct timespec now;

  clock_gettime(CLOCK_MONOTONIC, &now);
  return (int64_t)now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

static inline uint32_t clock_ms(void) { return (uint32_t)(clock_us() / 1000); }

#endif
