// SPDX-License-Identifier: Apache-2.0
// A device node. Its openings, in any process, take turns on it, and other programs are kept out.
#ifndef KEMCORE_PORT_H
#define KEMCORE_PORT_H

#include <limits.h>

#include "descriptor.h"
#include "transport.h"

typedef struct {
  descriptor file;
  char path[PATH_MAX];  // from the root, and one that outlasts unplugging where there is such
} port;

// The number after the @ of "NODE@RATE", or `usual` without one. 0 if it is no number.
uint32_t port_rate(const char *name, uint32_t usual);

// Finds the node of "NODE" or "NODE@RATE". The port is closed afterwards, also after an error.
kemcore_status port_locate(port *self, const char *name);

// Opens it, or opens it anew, and writes nothing to it.
kemcore_status port_open(port *self);
void port_close(port *self);

// Its descriptor, or -1 if the program has closed that. Ask for each use.
int port_number(const port *self);

// A transport's run. It waits for as long as another has its turn, and then calls `in_turn`. If the
// link was silent in another's turn meanwhile, for all of link->patience_ms, it fails at once.
typedef kemcore_status port_run_in_turn(transport *link, exchange *list, size_t count);
kemcore_status port_run(port *self, port_run_in_turn *in_turn, transport *link, exchange *list,
                        size_t count);

// Whether `event` came within the time.
bool port_wait(port *self, short event, uint32_t patience_ms);

#endif
