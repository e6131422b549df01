// SPDX-License-Identifier: Apache-2.0
// What the fuzzers share. An input is read in order, and after its end come zeros.
#ifndef FUZZ_INPUT_H
#define FUZZ_INPUT_H

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct {
  const uint8_t *bytes;
  size_t left;
} fuzz_input;

static inline uint8_t next_byte(fuzz_input *in) {
  if (in->left == 0) return 0;
  in->left--;
  return *in->bytes++;
}

static inline size_t next_below(fuzz_input *in, size_t limit) {
  const size_t low = next_byte(in);

  return (limit > 256 ? low | (size_t)next_byte(in) << 8 : low) % limit;
}

// Frames need a right CRC to get any further.
static inline void append_crc(uint8_t *bytes, size_t length) {
  uint32_t crc = 0xffffffff;

  for (size_t bit = 0; bit < 8 * length; bit++)
    crc = crc >> 1 ^ (0xedb88320 & -((crc ^ (uint32_t)bytes[bit / 8] >> bit % 8) & 1));
  for (size_t i = 0; i < 4; i++) bytes[length + i] = (uint8_t)(~crc >> 8 * i);
}

#define REQUIRE(condition) \
  ((condition) ? (void)0   \
               : (fprintf(stderr, "%s:%d: not %s\n", __FILE__, __LINE__, #condition), abort()))

#endif
