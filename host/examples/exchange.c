// SPDX-License-Identifier: Apache-2.0
// One key exchange, on the device that the first argument or $KEMCORE_DEVICE names.
#include <kemcore.h>
#include <stdio.h>
#include <string.h>

int main(int argc, char **argv) {
  const kemcore_set set = KEMCORE_ML_KEM_768;
  uint8_t ek[1184], seed[64], c[1088], sent[32], received[32];
  kemcore_device *device;
  kemcore_info info;

  kemcore_status status = kemcore_open(&device, argc > 1 ? argv[1] : NULL);
  if (!status) status = kemcore_keygen_seed(device, set, ek, sizeof ek, seed);
  if (!status) status = kemcore_encaps(device, set, ek, sizeof ek, c, sizeof c, sent);
  if (!status) status = kemcore_decaps_seed(device, set, seed, c, sizeof c, received);
  if (!status) status = kemcore_get_info(device, &info);
  kemcore_close(device);

  if (status) return fprintf(stderr, "%s\n", kemcore_status_message(status)), 1;
  printf("%s, on %s\n", memcmp(sent, received, sizeof sent) ? "disagreed" : "agreed", info.name);
  return 0;
}
