// SPDX-License-Identifier: Apache-2.0
// A file descriptor in a program that may have closed its standard ones, and may close this one
// and use its number for something else, as daemons do.
#ifndef KEMCORE_DESCRIPTOR_H
#define KEMCORE_DESCRIPTOR_H

#include <stdbool.h>
#include <sys/types.h>

#include "kemcore.h"

typedef struct {
  int number;  // or -1
  dev_t device;
  ino_t inode;
  int mark;  // tells this opening from another of the same inode; 0 for a socket
} descriptor;

#define NO_DESCRIPTOR ((descriptor){.number = -1})

// Takes what open or socket returned, and moves it off 0, 1 and 2. -1, with errno, if either
// failed.
int descriptor_lift(int number);

// The same, for one that is kept beyond the present call. False, with errno, if it failed.
bool descriptor_keep(descriptor *self, int number);

// Whether it is still this opening, of a node that is still there. Ask before each use, and again
// after each wait: the request may have been cancelled, and its program have gone on.
bool descriptor_is_usable(const descriptor *self);
bool descriptor_is_ours(const descriptor *self);

// Closes it only if it is still ours.
void descriptor_close(descriptor *self);

// For errno after any of these: KEMCORE_ERROR_NO_DESCRIPTORS or _MEMORY, or else `otherwise`.
kemcore_status descriptor_error(kemcore_status otherwise);

#endif
