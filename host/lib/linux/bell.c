// SPDX-License-Identifier: Apache-2.0
#include "bell.h"

#include <sys/eventfd.h>

bool bell_open(descriptor *self) {
  return descriptor_is_ours(self) || descriptor_keep(self, eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK));
}

void bell_ring(const descriptor *self) {
  if (descriptor_is_ours(self)) eventfd_write(self->number, 1);
}

void bell_silence(const descriptor *self) {
  eventfd_t rings;

  if (descriptor_is_ours(self)) eventfd_read(self->number, &rings);
}
