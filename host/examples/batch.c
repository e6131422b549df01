// SPDX-License-Identifier: Apache-2.0
// A server's side of many key exchanges: one resident key, and the link kept full.
#include <kemcore.h>
#include <stdio.h>
#include <string.h>

enum { CLIENTS = 50 };

int main(void) {
  static uint8_t ek[1184], c[CLIENTS][1088], sent[CLIENTS][32], received[CLIENTS][32];
  kemcore_job jobs[CLIENTS];
  kemcore_device *device;
  kemcore_key key;

  kemcore_status status = kemcore_open(&device, NULL);
  if (!status) status = kemcore_keygen_resident(device, KEMCORE_ML_KEM_768, ek, sizeof ek, &key);

  // The clients' work, as one batch.
  for (int i = 0; i < CLIENTS; i++)
    jobs[i] = kemcore_encaps_job(KEMCORE_ML_KEM_768, ek, sizeof ek, c[i], sizeof c[i], sent[i]);
  if (!status) status = kemcore_batch(device, jobs, CLIENTS);

  // The server's, submitted as each ciphertext comes and collected later.
  for (int i = 0; i < CLIENTS && !status; i++) {
    jobs[i] = kemcore_decaps_resident_job(&key, c[i], sizeof c[i], received[i]);
    status = kemcore_submit(device, &jobs[i]);
  }
  for (int i = 0; i < CLIENTS && !status; i++) status = kemcore_poll(device, &jobs[i], -1);
  kemcore_close(device);

  if (status) return fprintf(stderr, "%s\n", kemcore_status_message(status)), 1;
  printf("%d secrets %s\n", CLIENTS, memcmp(sent, received, sizeof sent) ? "differ" : "agree");
  return 0;
}
