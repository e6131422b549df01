// SPDX-License-Identifier: Apache-2.0
// Measures how long a link has been waited for. Time in which this program did not run, because it
// was stopped or its machine was busy, says nothing about the link, and is left out.
#ifndef KEMCORE_STOPWATCH_H
#define KEMCORE_STOPWATCH_H

#include <stdint.h>

// Whoever waits reads the stopwatch at least this often, so a longer step was no wait.
enum { STOPWATCH_STEP_MS = 100 };

typedef struct {
  uint32_t read_at_ms;
  uint32_t elapsed_ms;
} stopwatch;

static inline stopwatch stopwatch_start(uint32_t now_ms) { return (stopwatch){now_ms, 0}; }

static inline uint32_t stopwatch_read(stopwatch *self, uint32_t now_ms) {
  const uint32_t step_ms = now_ms - self->read_at_ms;

  self->read_at_ms = now_ms;
  self->elapsed_ms += step_ms < STOPWATCH_STEP_MS ? step_ms : STOPWATCH_STEP_MS;
  return self->elapsed_ms;
}

#endif
