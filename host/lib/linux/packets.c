// SPDX-License-Identifier: Apache-2.0
#include "packets.h"

#include <string.h>

static size_t lesser(size_t a, size_t b) { return a < b ? a : b; }

void packet_gather(uint8_t *to, const exchange *x, size_t offset, size_t length) {
  for (const request_part *part = x->request; part < x->request + PACKET_PARTS; part++) {
    const size_t skipped = lesser(offset, part->length);
    const size_t count = lesser(part->length - skipped, length);

    if (count > 0) memcpy(to, (const uint8_t *)part->bytes + skipped, count);
    to += count;
    offset -= skipped;
    length -= count;
  }
}

void packet_scatter(const exchange *x, size_t offset, const uint8_t *from, size_t length) {
  for (const response_part *part = x->response; part < x->response + PACKET_PARTS; part++) {
    const size_t skipped = lesser(offset, part->length);
    const size_t count = lesser(part->length - skipped, length);

    if (count > 0) memcpy((uint8_t *)part->bytes + skipped, from, count);
    from += count;
    offset -= skipped;
    length -= count;
  }
}
