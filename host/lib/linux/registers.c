// SPDX-License-Identifier: Apache-2.0
#include "registers.h"

#include <endian.h>

// UIO maps the registers uncached, so the processor keeps volatile accesses in order.
uint32_t register_read(void *base, register_offset offset) {
  return le32toh(((volatile uint32_t *)base)[offset / sizeof(uint32_t)]);
}

void register_write(void *base, register_offset offset, uint32_t value) {
  ((volatile uint32_t *)base)[offset / sizeof(uint32_t)] = htole32(value);
}
