// SPDX-License-Identifier: Apache-2.0
// A server's side of many key exchanges: one resident key, and the link kept full.
#include <kemcore.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { CLIENTS = 50 };

// A real event loop would wait for its sockets too.
static kemcore_status collect(kemcore_device *device, const kemcore_job *jobs, int count) {
  struct pollfd finished = {.events = POLLIN};
  kemcore_status status = kemcore_get_descriptor(device, &finished.fd);
  uint64_t news;

  for (int oldest = 0; oldest < count && !status;) {
    status = kemcore_poll(device, &jobs[oldest], 0);
    if (status == KEMCORE_OK) oldest++;
    if (status != KEMCORE_PENDING) continue;
    status = KEMCORE_OK;
    if (poll(&finished, 1, -1) > 0 && read(finished.fd, &news, sizeof news) < 0) perror("read");
  }
  return status;
}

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
  if (!status) status = collect(device, jobs, CLIENTS);
  kemcore_close(device);

  if (status) return fprintf(stderr, "%s\n", kemcore_status_message(status)), 1;
  printf("%d secrets %s\n", CLIENTS, memcmp(sent, received, sizeof sent) ? "differ" : "agree");
  return 0;
}
