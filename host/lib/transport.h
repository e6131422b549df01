// A transport carries one request packet to a core and its response back, and knows nothing else.
#ifndef KEMCORE_TRANSPORT_H
#define KEMCORE_TRANSPORT_H

#include "kemcore.h"

// A packet is its parts end to end. They point into the caller's buffers, and may be empty;
// the first is always the packet's header.
enum { PACKET_PARTS = 4 };

typedef struct {
  const void *bytes;
  size_t length;
} request_part;

typedef struct {
  void *bytes;
  size_t length;
} response_part;

typedef struct transport transport;

struct transport {
  // *received is the length of the whole response, even where the parts had less room.
  kemcore_status (*exchange)(transport *self, const request_part request[PACKET_PARTS],
                             const response_part response[PACKET_PARTS], size_t *received);
  void (*close)(transport *self);
  uint64_t cycles;  // of the last exchange; 0 where they cannot be counted
};

// The caller closes *out if it was set, even after an error.
kemcore_status transport_open_cpu(transport **out);
kemcore_status transport_open_uart(transport **out, const char *name);
kemcore_status transport_open_sim(transport **out, const char *library);

// Answers a whole request with a whole response of at most PROTOCOL_MAX_RESPONSE_BYTES, and
// returns its length, or 0 for no answer.
typedef size_t packet_server(transport *self, const uint8_t *request, size_t length,
                             uint8_t *response);

// The exchange of a core that runs in this process.
kemcore_status transport_exchange_locally(transport *self, packet_server *serve,
                                          const request_part request[PACKET_PARTS],
                                          const response_part response[PACKET_PARTS],
                                          size_t *received);

#endif
