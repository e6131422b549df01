// SPDX-License-Identifier: Apache-2.0
// Between a packet's parts, which lie in the caller's buffers, and bytes end to end.
#ifndef KEMCORE_PACKETS_H
#define KEMCORE_PACKETS_H

#include "transport.h"

// Copies `length` bytes of the request, from `offset` on.
void packet_gather(uint8_t *to, const exchange *x, size_t offset, size_t length);

// Copies bytes into the response, from `offset` on, as far as it has room.
void packet_scatter(const exchange *x, size_t offset, const uint8_t *from, size_t length);

#endif
