// SPDX-License-Identifier: Apache-2.0
#include "turn.h"

void turn_reset(turn *self) {
  *self = (turn){.mutex = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER};
}

static bool is_mine(const turn *self) {
  return self->depth > 0 && pthread_equal(self->holder, pthread_self());
}

static void take(turn *self) {
  if (!is_mine(self)) {
    const unsigned ticket = self->next_ticket++;

    while (ticket != self->serving) pthread_cond_wait(&self->changed, &self->mutex);
    self->holder = pthread_self();
  }
  self->depth++;
}

void turn_take(turn *self) {
  pthread_mutex_lock(&self->mutex);
  take(self);
  pthread_mutex_unlock(&self->mutex);
}

bool turn_try(turn *self) {
  pthread_mutex_lock(&self->mutex);
  const bool needs_no_wait = self->next_ticket == self->serving || is_mine(self);
  if (needs_no_wait) take(self);
  pthread_mutex_unlock(&self->mutex);
  return needs_no_wait;
}

void turn_end(turn *self) {
  pthread_mutex_lock(&self->mutex);
  if (--self->depth == 0) {
    self->serving++;
    if (self->serving != self->next_ticket) pthread_cond_broadcast(&self->changed);
  }
  pthread_mutex_unlock(&self->mutex);
}

bool turn_is_mine(turn *self) {
  pthread_mutex_lock(&self->mutex);
  const bool mine = is_mine(self);
  pthread_mutex_unlock(&self->mutex);
  return mine;
}
