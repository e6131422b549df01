#include "transport.h"

#include <string.h>

#include "protocol.h"
#include "secret.h"

// A server wipes its buffers, but not what the compiler spilled from registers. sw_ref takes about
// 10 kB of stack.
static __attribute__((noinline)) void wipe_stack(void) {
  uint8_t below[16384];

  secret_wipe(below, sizeof below);
}

kemcore_status transport_exchange_locally(transport *self, packet_server *serve,
                                          const request_part request[PACKET_PARTS],
                                          const response_part response[PACKET_PARTS],
                                          size_t *received) {
  uint8_t in[PROTOCOL_MAX_REQUEST_BYTES], out[PROTOCOL_MAX_RESPONSE_BYTES];
  size_t sent = 0;

  for (int i = 0; i < PACKET_PARTS; sent += request[i++].length) {
    if (request[i].length > 0) memcpy(in + sent, request[i].bytes, request[i].length);
  }
  *received = serve(self, in, sent, out);
  wipe_stack();
  for (size_t i = 0, done = 0; i < PACKET_PARTS && done < *received; done += response[i++].length) {
    const size_t left = *received - done, room = response[i].length;

    if (room > 0) memcpy(response[i].bytes, out + done, left < room ? left : room);
  }

  secret_wipe(in, sent);
  secret_wipe(out, sizeof out);
  return *received > 0 ? KEMCORE_OK : KEMCORE_ERROR_NO_ANSWER;
}
