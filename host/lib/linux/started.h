// SPDX-License-Identifier: Apache-2.0
// The jobs that have been handed to the link, oldest first. They finish in that order.
#ifndef KEMCORE_STARTED_H
#define KEMCORE_STARTED_H

#include "jobs.h"

// One more than the link takes, for a request that prepares the device.
enum { STARTED_ROOM = TRANSPORT_MOST_AT_ONCE + 1 };

typedef struct {
  kemcore_job *job;        // NULL once it has been cancelled
  kemcore_status refusal;  // if it is not KEMCORE_OK, there is no request and no exchange
  request request;
  request_headers headers;
  uint8_t random[KEMCORE_SEED_BYTES];
  size_t copied_bytes;  // in use of its place in `copies`
} started_job;

typedef struct {
  size_t first;  // in `ring`
  size_t count;
  started_job ring[STARTED_ROOM];

  size_t exchanges_done;  // at the front, and yet to be removed
  size_t exchange_count;  // with those
  exchange exchanges[STARTED_ROOM];

  // A job that may be cancelled travels in a copy, so that the link never touches its buffers.
  uint8_t copies[STARTED_ROOM][PROTOCOL_MAX_REQUEST_BYTES + PROTOCOL_MAX_RESPONSE_BYTES];
} started_jobs;

// Needs room, and the device's lock.
void started_add(started_jobs *self, kemcore_device *device, kemcore_job *job);

// What to give the link's run. Returns how many.
size_t started_exchanges(started_jobs *self, exchange **list);

// Removes the oldest if it has its answer, or if the link has failed. Gives its status, and its
// job unless that was cancelled. It leaves no secret of it.
bool started_finish(started_jobs *self, kemcore_status link_status, kemcore_job **job,
                    kemcore_status *status);

// Forgets these jobs, whose requests go on without them.
void started_disown(started_jobs *self, const kemcore_job *jobs, size_t count);

bool started_has_a_job(const started_jobs *self);  // one that was not cancelled
bool started_are_patient(const started_jobs *self);
bool started_are_attended(const started_jobs *self);  // none was or may be cancelled

static inline bool job_is_among(const kemcore_job *job, const kemcore_job *jobs, size_t count) {
  return (uintptr_t)job - (uintptr_t)jobs < count * sizeof *jobs;
}

#endif
