// SPDX-License-Identifier: Apache-2.0
// A device on a microcontroller's SPI, and what the rest of the library needs of the firmware.
#include <string.h>

#include "frame.h"
#include "kemcore_mcu.h"
#include "request.h"
#include "secret.h"

enum { SLOWEST_BYTES_PER_MS = 100000 / 8000 };

typedef struct {
  byte_link bytes;
  const kemcore_callbacks *calls;
  kemcore_device device;
} board;

_Static_assert(sizeof(board) <= sizeof(kemcore_storage), "kemcore_storage is too small");

static const kemcore_callbacks *calls_of(void *link) { return ((board *)link)->calls; }

kemcore_status platform_connect(kemcore_device *device) {
  (void)device;
  return KEMCORE_OK;
}

// Not inlined, so that the stack does not hold this exchange while the device is being prepared.
static __attribute__((noinline)) kemcore_status send(kemcore_device *device, const request *r) {
  request_headers headers;
  exchange x;

  request_begin(device, r, &headers, &x);
  return request_end(device_run(device, &x, 1), &headers, &x);
}

kemcore_status request_send(kemcore_device *device, const request *r) {
  if (!device) return KEMCORE_ERROR_NULL_ARGUMENT;
  kemcore_status status = device_prepare(device);

  if (status == KEMCORE_OK) status = send(device, r);
  if (status != KEMCORE_OK) request_wipe_outputs(r);
  return status;
}

void platform_lock(kemcore_device *device) { (void)device; }

void platform_unlock(kemcore_device *device) { (void)device; }

bool platform_random(kemcore_device *device, uint8_t *bytes, size_t length) {
  const kemcore_callbacks *calls = calls_of(device->link);

  return calls->random(calls->context, bytes, length);
}

uint32_t platform_process(void) { return 1; }

const char *platform_status_message(kemcore_status status) {
  if (status == KEMCORE_ERROR_SLOTS_FULL) return "no key slot is free: erase a key";
  if (status == KEMCORE_ERROR_NOISE) return "the link damages every frame: check rate and wiring";
  return "unknown status code";
}

static bool transfer(byte_link *self, const uint8_t *out, uint8_t *in, size_t length) {
  return length == 0 || calls_of(self)->transfer(calls_of(self)->context, out, in, length);
}

// What arrives meanwhile is lost, which does no harm: no call here has two requests in flight.
static bool write_parts(byte_link *self, const request_part parts[FRAME_PARTS]) {
  for (int i = 0; i < FRAME_PARTS; i++) {
    if (!transfer(self, parts[i].bytes, NULL, parts[i].length)) return false;
  }
  return true;
}

static size_t read_all(byte_link *self, uint8_t *bytes, size_t room, uint32_t patience_ms) {
  (void)patience_ms;
  return transfer(self, NULL, bytes, room) ? room : 0;
}

static uint32_t now_ms(byte_link *self) { return calls_of(self)->now_ms(calls_of(self)->context); }

static uint8_t poll_once(byte_link *self) {
  uint8_t byte;

  return transfer(self, NULL, &byte, 1) ? byte : 0;
}

static void rest(byte_link *self, uint32_t ms) {
  for (const uint32_t start = now_ms(self); now_ms(self) - start < ms;) continue;
}

kemcore_status kemcore_open_spi(kemcore_device **device, kemcore_storage *storage,
                                const kemcore_callbacks *callbacks,
                                uint8_t scratch[KEMCORE_SCRATCH_BYTES]) {
  static const byte_link SPI = {
      {.run = frame_run}, write_parts, read_all, now_ms, poll_once, rest, SLOWEST_BYTES_PER_MS, 0};
  board *b = (board *)storage;

  if (device) *device = NULL;
  if (!device || !storage || !scratch || !callbacks || !callbacks->transfer || !callbacks->now_ms ||
      !callbacks->random)
    return KEMCORE_ERROR_NULL_ARGUMENT;
  memset(b, 0, sizeof *b);
  b->bytes = SPI;
  b->calls = callbacks;
  b->device.name = "spi";
  b->device.link = &b->bytes.base;

  const kemcore_status status = device_start(&b->device, scratch);
  if (status == KEMCORE_OK) *device = &b->device;
  return status;
}

void kemcore_close(kemcore_device *device) {
  if (!device) return;
  device_erase_own_keys(device);
  secret_wipe(device, sizeof *device);
}
