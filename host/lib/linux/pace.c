// SPDX-License-Identifier: Apache-2.0
#include "pace.h"

enum {
  // In microseconds.
  FIRST_GUESS = 4,         // for each byte: as slow as the simulator, until the speed is known
  LEAST_NAP = 50,          // what Linux adds to every sleep
  TURN_ROUND = 300,        // for a Pi to wake, and for an answer and a request to cross the network
  LEAST_PATIENCE = 20000,  // less would ask again whenever a host or a switch hesitates
  MOST_PATIENCE = 500000,  // leaves ten tries before a call gives up

  // In bytes.
  BOARD_QUEUE = 63000,   // which others may have filled, so that an answer takes as long as it all
  BECOMES_BUSY = 11776,  // eight datagrams: napping would only delay a shorter batch
  STAYS_BUSY = 2048,     // the end of a long batch is slept through too
  ENOUGH_TO_JUDGE = 11776,

  WORK_IN_RESERVE = 6,  // a nap ends with a sixth of the work left, in case the board is quicker
};

void pace_reset(pace *self) { *self = (pace){.answer_us = FIRST_GUESS}; }

void pace_start(pace *self, int64_t now) {
  *self = (pace){self->answer_us, self->busy_us, .last_answer = now};
}

static int64_t greater(int64_t a, int64_t b) { return a > b ? a : b; }

int64_t pace_patience(const pace *self) {
  const double slower_us = self->answer_us > self->busy_us ? self->answer_us : self->busy_us;
  const int64_t usual = LEAST_PATIENCE + (int64_t)(BOARD_QUEUE * slower_us);
  const int64_t patience = greater(usual, self->backed_off);

  return patience < MOST_PATIENCE ? patience : MOST_PATIENCE;
}

int64_t pace_nap(pace *self, size_t in_flight, int64_t looked_at, int64_t now) {
  self->busy = in_flight > (self->busy ? STAYS_BUSY : BECOMES_BUSY);
  if (!self->busy) return 0;

  const int64_t work = (int64_t)((double)in_flight * self->busy_us);
  // The next burst will take this host about as long as the last one did.
  const int64_t reserve = greater(work / WORK_IN_RESERVE, TURN_ROUND + now - looked_at);
  return greater(0, looked_at + work - reserve - now - LEAST_NAP);
}

// Only a stretch without a time-out, or a pause of this process, says anything about the board.
void pace_answered(pace *self, size_t bytes, bool behind, int64_t now) {
  const int64_t since_last = now - self->last_answer;
  const bool undisturbed = self->backed_off == 0 && since_last <= 2 * MOST_PATIENCE;

  if (undisturbed) self->answer_us += ((double)since_last / (double)bytes - self->answer_us) / 2;
  if (undisturbed && self->busy && self->busy_since != 0) {
    self->busy_bytes += bytes;
    if (self->busy_bytes >= ENOUGH_TO_JUDGE)
      self->busy_us = (double)(now - self->busy_since) / (double)self->busy_bytes;
  } else {
    // Answers that were already waiting would count as done in no time.
    self->busy_since = behind ? 0 : now;
    self->busy_bytes = 0;
  }
  self->backed_off = 0;
  self->last_answer = now;
}

void pace_timed_out(pace *self) { self->backed_off = pace_patience(self) * 3 / 2; }
