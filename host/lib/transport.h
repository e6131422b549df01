// SPDX-License-Identifier: Apache-2.0
// A transport carries request packets to a core and their responses back, and knows nothing else.
#ifndef KEMCORE_TRANSPORT_H
#define KEMCORE_TRANSPORT_H

#include <stdbool.h>

#include "kemcore.h"

// A packet is its parts end to end. They point into the caller's buffers, and may be empty;
// the first is always the packet's header, and each is whole lanes.
enum { PACKET_PARTS = 4, LANE_BYTES = 8 };

typedef struct {
  const void *bytes;
  size_t length;
} request_part;

typedef struct {
  void *bytes;
  size_t length;
} response_part;

typedef struct {
  request_part request[PACKET_PARTS];
  response_part response[PACKET_PARTS];
  size_t received;   // the whole response's length, even where the parts had less room; else 0
  uint8_t check[4];  // for the transport's own use
} exchange;

typedef struct transport transport;

struct transport {
  // Answers every exchange, or says why not. Any of them may be sent again, so their order must not
  // matter; a command may run more than once. No copy of an
  // answered one runs after this has returned, and no copy of any after a later one is answered.
  kemcore_status (*run)(transport *self, exchange *list, size_t count);
  // Gets back what a fork, a daemon's closing of descriptors or unplugging has taken. It sends
  // nothing, and comes before each run and in each new child. NULL for a core in this process.
  kemcore_status (*renew)(transport *self);
  void (*close)(transport *self);
  bool proven;       // what is at the far end has passed its self-test; reopening a node ends that
  uint64_t cycles;   // of the last exchange; 0 where they cannot be counted
  uint64_t retries;  // times that it has had to send again
  size_t at_once;    // the most exchanges for one run, if it is not TRANSPORT_AT_ONCE
};

// A device states its buffer in these units, and answers in order. A host gives up on one request
// after TRANSPORT_GIVE_UP_MS, and more on a slow line.
enum { TRANSPORT_BUFFER_UNIT_BYTES = 256, TRANSPORT_GIVE_UP_MS = 5000 };

// Between runs, other threads and processes get their turn. A fast link needs long runs to stay
// full.
enum { TRANSPORT_AT_ONCE = 32, TRANSPORT_MOST_AT_ONCE = 512 };

size_t transport_request_bytes(const exchange *x);

// Whether a device with this buffer can hold all of these requests at once.
bool transport_fits(const exchange *list, size_t count, size_t buffer_bytes);

#endif
