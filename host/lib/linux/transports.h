// SPDX-License-Identifier: Apache-2.0
// The transports of a host with an operating system.
#ifndef KEMCORE_TRANSPORTS_H
#define KEMCORE_TRANSPORTS_H

#include "transport.h"

// The caller closes *out if it was set, even after an error.
kemcore_status transport_open_cpu(transport **out);
kemcore_status transport_open_sim(transport **out, const char *library);
kemcore_status transport_open_uart(transport **out, const char *name);
kemcore_status transport_open_spi(transport **out, const char *name);
kemcore_status transport_open_uio(transport **out, const char *name);
kemcore_status transport_open_udp(transport **out, const char *name);

// Answers a whole request with a whole response of at most PROTOCOL_MAX_RESPONSE_BYTES, and
// returns its length, or 0 for no answer.
typedef size_t packet_server(transport *self, const uint8_t *request, size_t length,
                             uint8_t *response);

// The `run` of a core that is in this process.
kemcore_status transport_run_locally(transport *self, packet_server *serve, exchange *list,
                                     size_t count);

#endif
