// SPDX-License-Identifier: Apache-2.0
#include "turn.h"

void turn_reset(turn *self) {
  *self = (turn){.mutex = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER};
}

void turn_take(turn *self) {
  pthread_mutex_lock(&self->mutex);
  if (self->depth == 0 || !pthread_equal(self->holder, pthread_self())) {
    const unsigned ticket = self->next_ticket++;

    while (ticket != self->serving) pthread_cond_wait(&self->changed, &self->mutex);
    self->holder = pthread_self();
  }
  self->depth++;
  pthread_mutex_unlock(&self->mutex);
}

void turn_end(turn *self) {
  pthread_mutex_lock(&self->mutex);
  if (--self->depth == 0) {
    self->serving++;
    pthread_cond_broadcast(&self->changed);
  }
  pthread_mutex_unlock(&self->mutex);
}
