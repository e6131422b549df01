// SPDX-License-Identifier: Apache-2.0
// A lock that threads get in the order in which they asked, so that a busy one starves no other.
// Its holder may take it again.
#ifndef KEMCORE_TURN_H
#define KEMCORE_TURN_H

#include <pthread.h>
#include <stdbool.h>

typedef struct {
  pthread_mutex_t mutex;
  pthread_cond_t changed;
  unsigned next_ticket, serving, depth;
  pthread_t holder;
} turn;

// Also frees it in a forked child, which has none of the threads that held it or waited.
void turn_reset(turn *self);
void turn_take(turn *self);
bool turn_try(turn *self);  // takes it only if that needs no waiting
void turn_end(turn *self);
bool turn_is_mine(turn *self);

#endif
