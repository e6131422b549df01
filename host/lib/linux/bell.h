// SPDX-License-Identifier: Apache-2.0
// An eventfd: a descriptor that one thread makes readable, to end another's poll.
#ifndef KEMCORE_BELL_H
#define KEMCORE_BELL_H

#include "descriptor.h"

// Opens it, unless it is still open. False, with errno, if that failed.
bool bell_open(descriptor *self);

// Each does nothing unless it is still open.
void bell_ring(const descriptor *self);
void bell_silence(const descriptor *self);

#endif
