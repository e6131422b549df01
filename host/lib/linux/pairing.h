// SPDX-License-Identifier: Apache-2.0
// What a host knows of a board on the network: where it is, and the key of its link.
#ifndef KEMCORE_PAIRING_H
#define KEMCORE_PAIRING_H

#include <limits.h>
#include <netinet/in.h>
#include <stdbool.h>

#include "ascon.h"
#include "kemcore.h"

enum { PAIRING_PORT = 27491, PAIRING_LIFE_BYTES = 16 };

typedef struct {
  struct sockaddr_in board;
  char path[PATH_MAX];
  bool is_named;  // the path came after an @
  uint8_t key[ASCON_KEY_BYTES];
} pairing;

// Fills in all but the key, from "ADDRESS[:PORT][@FILE]".
kemcore_status pairing_locate(pairing *self, const char *name);

// Leaves the key as it was after an error.
kemcore_status pairing_read(pairing *self);

#endif
