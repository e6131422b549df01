// SPDX-License-Identifier: Apache-2.0
// How fast a board on the network answers, and so how long to sleep and when to ask again.
// Work is counted in bytes of datagrams, and time in microseconds. Nothing here reads a clock.
#ifndef KEMCORE_PACE_H
#define KEMCORE_PACE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
  // From one answer to the next, for each byte: lately, and when the board was kept busy.
  double answer_us;
  double busy_us;

  // Since the link was last idle.
  bool busy;  // so much is in flight that it sleeps through answers
  int64_t last_answer;
  int64_t busy_since;  // or 0
  size_t busy_bytes;   // answered since then
  int64_t backed_off;  // the patience after a time-out; 0 once an answer has come
} pace;

void pace_reset(pace *self);
void pace_start(pace *self, int64_t now);  // after the link was idle

// How long to wait for an answer before asking what has become of it.
int64_t pace_patience(const pace *self);

// Waking for each answer would cost more than all else, so with much in flight the host sleeps
// until the board has little work left. Sets `busy`, and returns for how long; 0 for not at all.
int64_t pace_nap(pace *self, size_t in_flight, int64_t looked_at, int64_t now);

// `behind`: more answers were already waiting.
void pace_answered(pace *self, size_t bytes, bool behind, int64_t now);
void pace_timed_out(pace *self);

#endif
