// SPDX-License-Identifier: Apache-2.0
// libkemcore on a microcontroller: SPI through three callbacks, with no heap and no threads.
//
// Open the device here, then use kemcore.h. Of its calls, the two that open, kemcore_selftest,
// kemcore_last_cycles and those of pairing and jobs are left out. One task at a time may use a
// device.
#ifndef KEMCORE_MCU_H
#define KEMCORE_MCU_H

#include <stdbool.h>

#include "kemcore.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct {
  // One SPI transaction: lower chip select, move `length` bytes, raise it. Use mode 0, highest bit
  // first, from 100 kHz to 32 MHz. One of the two is NULL: send `out`, or else send zeros and
  // receive into `in`. At most 3,168 bytes, at any alignment. False if it failed.
  bool (*transfer)(void *context, const uint8_t *out, uint8_t *in, size_t length);

  // Milliseconds from any start, in steps of at most 10. It may wrap around.
  uint32_t (*now_ms)(void *context);

  // From a cryptographic generator, since keys are made of these. False if it failed.
  bool (*random)(void *context, uint8_t *bytes, size_t length);

  void *context;
} kemcore_callbacks;

// Where the library keeps an open device.
typedef struct {
  uint64_t opaque[16];
  void *more[14];
} kemcore_storage;

enum { KEMCORE_SCRATCH_BYTES = KEMCORE_MAX_DK_BYTES + KEMCORE_MAX_CIPHERTEXT_BYTES };

// Checks the protocol version and runs the self-test. `storage` and `callbacks` must last until
// kemcore_close; `scratch` is the caller's again as soon as this returns.
KEMCORE_CHECKED kemcore_status kemcore_open_spi(kemcore_device **device, kemcore_storage *storage,
                                                const kemcore_callbacks *callbacks,
                                                uint8_t scratch[KEMCORE_SCRATCH_BYTES]);

#ifdef __cplusplus
}
#endif

#endif
