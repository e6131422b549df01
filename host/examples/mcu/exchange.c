// SPDX-License-Identifier: Apache-2.0
// Firmware's half of a key exchange, offloaded over SPI. The private key stays in the coprocessor.
#include "exchange.h"

enum { EK_BYTES = 1184, CIPHERTEXT_BYTES = 1088 };

kemcore_status agree_on_a_secret(uint8_t secret[KEMCORE_SECRET_BYTES]) {
  static const kemcore_callbacks CALLBACKS = {board_spi_transfer, board_now_ms, board_random, NULL};
  static kemcore_storage storage;
  static uint8_t buffer[KEMCORE_SCRATCH_BYTES];  // for the self-test, then ek, then the ciphertext
  kemcore_device *device;
  kemcore_key key;

  kemcore_status status = kemcore_open_spi(&device, &storage, &CALLBACKS, buffer);
  if (!status) status = kemcore_keygen_resident(device, KEMCORE_ML_KEM_768, buffer, EK_BYTES, &key);
  if (!status) {
    peer_send(buffer, EK_BYTES);
    peer_receive(buffer, CIPHERTEXT_BYTES);
    status = kemcore_decaps_resident(device, &key, buffer, CIPHERTEXT_BYTES, secret);
  }
  kemcore_close(device);  // and with it the key is erased
  return status;
}
