// SPDX-License-Identifier: Apache-2.0
// A device's one queue, through which every call, batch and submitted job of the process goes.
// This file has its jobs, from joining to finishing; driver.h says who moves them.
#ifndef KEMCORE_QUEUE_H
#define KEMCORE_QUEUE_H

#include <pthread.h>

#include "descriptor.h"
#include "started.h"

typedef struct {
  kemcore_job *first;
  kemcore_job *last;
} job_line;

typedef struct sleeper sleeper;

typedef struct {
  // Guards all below, and the jobs. Every function here but the first needs it. It is taken after
  // the device's lock, and is never held while the link is waited for.
  pthread_mutex_t mutex;

  // The jobs that have not started. The two lines take turns. A batch has only its next job in
  // line, and goes to the back each time, so nothing waits for the whole of it.
  job_line called;
  job_line submitted;
  bool is_submitted_s_turn;

  sleeper *sleepers;
  descriptor finished;  // a bell for the program's event loop, once it has asked for one
  bool owes_a_ring;

  started_jobs started;  // last, since it is large and mostly untouched
} job_queue;

// For one that is all zeros.
void queue_init(job_queue *self);

// Cancels every job, also those that have started. No thread may be driving.
void queue_clear(job_queue *self);

// Adds jobs that finish in their array's order. `flags` are of JOB_.
void queue_add(job_queue *self, kemcore_job *jobs, size_t count, unsigned flags);

bool queue_has_work(const job_queue *self);

// Starts jobs until there are `most`. Needs the device's lock.
void queue_start(job_queue *self, kemcore_device *device, size_t most);

// After the link's run: finishes what it has answered, or all that has started if it has failed.
void queue_finish(job_queue *self, kemcore_status link_status);

void queue_cancel(job_queue *self, kemcore_job *jobs, size_t count);
void queue_end_unstarted(job_queue *self, kemcore_status status);

// Sleeps until the job has finished, or until the deadline if that is not NULL.
void queue_sleep(job_queue *self, kemcore_job *job, const struct timespec *deadline);

#endif
