// SPDX-License-Identifier: Apache-2.0
// ML-KEM on a kemcore device.
#include "benchmark.h"

typedef struct {
  kemcore_device *device;
  kemcore_set set;
} device_context;

typedef struct {
  kemcore_device *device;
  kemcore_job *jobs;
  size_t count;
} batch_context;

KEMCORE_API int kemcore_benchmark_device_keygen(void *context, exchange *e) {
  const device_context *c = context;
  const buffer ek = e->key->public_key;
  const buffer dk = e->key->private_key;

  return (int)kemcore_keygen(c->device, c->set, ek.bytes, ek.length, dk.bytes, dk.length);
}

KEMCORE_API int kemcore_benchmark_device_encaps(void *context, exchange *e) {
  const device_context *c = context;
  const buffer ek = e->key->public_key;

  return (int)kemcore_encaps(c->device, c->set, ek.bytes, ek.length, e->message.bytes,
                             e->message.length, e->sent.bytes);
}

KEMCORE_API int kemcore_benchmark_device_decaps(void *context, exchange *e) {
  const device_context *c = context;
  const buffer dk = e->key->private_key;

  return (int)kemcore_decaps(c->device, c->set, dk.bytes, dk.length, e->message.bytes,
                             e->message.length, e->received.bytes);
}

KEMCORE_API int kemcore_benchmark_device_encaps_resident(void *context, exchange *e) {
  const device_context *c = context;

  return (int)kemcore_encaps_resident(c->device, &e->key->handle, e->message.bytes,
                                      e->message.length, e->sent.bytes);
}

KEMCORE_API int kemcore_benchmark_device_decaps_resident(void *context, exchange *e) {
  const device_context *c = context;

  return (int)kemcore_decaps_resident(c->device, &e->key->handle, e->message.bytes,
                                      e->message.length, e->received.bytes);
}

// In these two, the private key is a seed. It is drawn within the call, as in kemcore_keygen.
KEMCORE_API int kemcore_benchmark_device_keygen_seed(void *context, exchange *e) {
  const device_context *c = context;
  const buffer ek = e->key->public_key;

  return (int)kemcore_keygen_seed(c->device, c->set, ek.bytes, ek.length,
                                  e->key->private_key.bytes);
}

KEMCORE_API int kemcore_benchmark_device_decaps_seed(void *context, exchange *e) {
  const device_context *c = context;

  return (int)kemcore_decaps_seed(c->device, c->set, e->key->private_key.bytes, e->message.bytes,
                                  e->message.length, e->received.bytes);
}

KEMCORE_API int kemcore_benchmark_device_batch(void *context, exchange *e) {
  const batch_context *c = context;

  (void)e;  // the jobs already point into it
  return (int)kemcore_batch(c->device, c->jobs, c->count);
}
