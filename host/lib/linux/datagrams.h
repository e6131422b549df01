// SPDX-License-Identifier: Apache-2.0
// A UDP socket to one board, which sends and receives in bursts. It knows nothing of what is in
// them.
#ifndef KEMCORE_DATAGRAMS_H
#define KEMCORE_DATAGRAMS_H

#include <netinet/in.h>

#include "descriptor.h"

enum {
  DATAGRAM_BYTES = 1472,  // the most that an MTU of 1,500 carries
  DATAGRAM_BURST = 16,    // for one system call; over more, a slow host starves the board
};

typedef struct {
  descriptor socket;
  size_t room_bytes;  // of answers that can wait in the socket without loss
  bool singly;        // Linux does not cut up messages on this route
  bool barred;        // this host refused to send the last datagram
  size_t queued;
  size_t lengths[DATAGRAM_BURST];
  uint8_t bytes[DATAGRAM_BURST][DATAGRAM_BYTES];  // those queued, or those received
} datagrams;

// Before each call's use of it. Opens a socket with room for `window_bytes`, unless there still is
// one.
kemcore_status datagrams_connect(datagrams *self, const struct sockaddr_in *board,
                                 size_t window_bytes);
void datagrams_close(datagrams *self);

// Flushes unless this many more can be queued, so that they leave together.
void datagrams_reserve(datagrams *self, size_t count);

// Queues one of this length, and returns where to write it. What cannot be sent is lost.
uint8_t *datagrams_queue(datagrams *self, size_t length);
void datagrams_flush(datagrams *self);

// Puts one burst of what has arrived into `bytes` and `lengths`, and returns how many.
size_t datagrams_receive(datagrams *self);

// Sleeps until one arrives, the doorbell is readable or the time has passed. `self` may be NULL,
// and `doorbell` -1.
void datagrams_wait(const datagrams *self, int doorbell, int64_t us);

#endif
