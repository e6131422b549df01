// SPDX-License-Identifier: Apache-2.0
// An open device on Linux.
#ifndef KEMCORE_HOSTED_H
#define KEMCORE_HOSTED_H

#include "request.h"
#include "turn.h"

// The submitted jobs that have not finished, and the thread that runs them.
typedef struct {
  pthread_mutex_t
      mutex;  // guards all of this and those jobs' status; taken after the device's lock
  pthread_cond_t submitted, finished;
  kemcore_job *first, *last;
  pthread_t worker;
  bool has_worker, closing;
} job_queue;

// The jobs of one run, which the device's lock guards. It is too large for a thread's stack.
typedef struct {
  kemcore_job *jobs[TRANSPORT_MOST_AT_ONCE];
  kemcore_status statuses[TRANSPORT_MOST_AT_ONCE];
  uint8_t random[TRANSPORT_MOST_AT_ONCE][KEMCORE_SEED_BYTES];
  request requests[TRANSPORT_MOST_AT_ONCE];
  request_headers headers[TRANSPORT_MOST_AT_ONCE];
  exchange exchanges[TRANSPORT_MOST_AT_ONCE];
} job_group;

typedef struct hosted_device {
  kemcore_device base;
  char name[sizeof((kemcore_info *)0)->name];
  turn lock;
  job_queue queue;
  struct hosted_device *next;  // of all that are open
  job_group work;              // holds no secret between runs
} hosted_device;

// Cancels its jobs and makes it new. It must have no worker: none yet, one stopped, or a parent's.
void queue_reset(job_queue *queue);
void queue_stop(job_queue *queue);

// How many jobs go to the device's transport at once.
size_t jobs_at_once(const hosted_device *device);

// Runs the first `count` of device->work, and leaves the jobs' own status alone. Returns the
// link's.
kemcore_status jobs_run(hosted_device *device, size_t count);

// How many forks lie between the program's start and this process.
uint32_t hosted_forks(void);

#endif
