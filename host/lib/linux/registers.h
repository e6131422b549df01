// SPDX-License-Identifier: Apache-2.0
// The registers of kemcore_axil_top: docs/links.md.
#ifndef KEMCORE_REGISTERS_H
#define KEMCORE_REGISTERS_H

#include <stdint.h>

typedef enum {
  REG_IDENTITY = 0x000,
  REG_STATUS = 0x004,
  REG_CONTROL = 0x008,
  REG_REQUEST = 0x00c,
  REG_RESPONSE = 0x010,
  REG_ACTIONS = 0x018,
} register_offset;

enum {
  REGISTERS_BYTES = 4096,
  REGISTERS_IDENTITY = 0x636d656b,
  CONTROL_OPEN = 1,
  CONTROL_SEND = 2
};

// In a file of their own, so that a test can put the RTL in their place.
uint32_t register_read(void *base, register_offset offset);
void register_write(void *base, register_offset offset, uint32_t value);

#endif
