// Packets over a link that moves bytes and may damage them: the frames of docs/links.md.
#ifndef KEMCORE_FRAME_H
#define KEMCORE_FRAME_H

#include <stdbool.h>

#include "transport.h"

enum {
  FRAME_REQUEST_MARK = 0xc5,
  FRAME_RESPONSE_MARK = 0x5c,
  FRAME_PARTS = PACKET_PARTS + 2,  // with the header and the CRC
};

typedef struct byte_link byte_link;

struct byte_link {
  // Sends the parts without a pause between them. False if the link is gone.
  bool (*write)(byte_link *self, const request_part parts[FRAME_PARTS]);

  // Waits up to `patience_ms` for a first byte. Returns how many it read: 0 if none came.
  size_t (*read)(byte_link *self, uint8_t *bytes, size_t room, uint32_t patience_ms);

  uint32_t (*now_ms)(byte_link *self);

  uint32_t bytes_per_s;
  size_t buffer_bytes;  // as the device last reported it; 0 before it has
};

// One round trip, repeated while frames are lost or damaged, for a bounded time. Repeating is safe,
// because every command gives the same answer and leaves the same keys when it is sent again.
kemcore_status frame_exchange(byte_link *link, const request_part request[PACKET_PARTS],
                              const response_part response[PACKET_PARTS], size_t *received);

#endif
