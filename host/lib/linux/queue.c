// SPDX-License-Identifier: Apache-2.0
// Submitted jobs, and the thread that runs them in batches.
#include <signal.h>
#include <time.h>

#include "hosted.h"

static void finish_all(job_queue *queue, kemcore_status status) {
  for (kemcore_job *job = queue->first; job; job = job->next) job->status = status;
  queue->first = queue->last = NULL;
}

void queue_reset(job_queue *queue) {
  pthread_condattr_t monotonic;

  finish_all(queue, KEMCORE_ERROR_CANCELLED);
  *queue = (job_queue){.mutex = PTHREAD_MUTEX_INITIALIZER, .submitted = PTHREAD_COND_INITIALIZER};
  pthread_condattr_init(&monotonic);
  pthread_condattr_setclock(&monotonic, CLOCK_MONOTONIC);
  pthread_cond_init(&queue->finished, &monotonic);
  pthread_condattr_destroy(&monotonic);
}

// The device's lock is held throughout, so that a fork finds each job either finished or untouched.
static void run_a_group(hosted_device *device) {
  job_queue *queue = &device->queue;
  kemcore_job **group = device->work.jobs;
  size_t size = 0;

  platform_lock(&device->base);
  pthread_mutex_lock(&queue->mutex);
  for (kemcore_job *job = queue->first; job && size < jobs_at_once(device); job = job->next)
    group[size++] = job;
  pthread_mutex_unlock(&queue->mutex);

  const kemcore_status link_status = jobs_run(device, size);

  pthread_mutex_lock(&queue->mutex);
  for (size_t i = 0; i < size; i++) {
    queue->first = group[i]->next;
    group[i]->status = device->work.statuses[i];
  }
  if (link_status != KEMCORE_OK) finish_all(queue, link_status);
  pthread_cond_broadcast(&queue->finished);
  pthread_mutex_unlock(&queue->mutex);
  platform_unlock(&device->base);
}

static void *work(void *device) {
  job_queue *queue = &((hosted_device *)device)->queue;

  for (;;) {
    pthread_mutex_lock(&queue->mutex);
    while (!queue->first && !queue->closing) pthread_cond_wait(&queue->submitted, &queue->mutex);
    const bool closing = queue->closing;
    pthread_mutex_unlock(&queue->mutex);
    if (closing) return NULL;
    run_a_group(device);
  }
}

// Signals are for the application's own threads.
static bool start_worker(hosted_device *device) {
  sigset_t all, before;

  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  const bool started = pthread_create(&device->queue.worker, NULL, work, device) == 0;
  pthread_sigmask(SIG_SETMASK, &before, NULL);
  return started;
}

void queue_stop(job_queue *queue) {
  pthread_mutex_lock(&queue->mutex);
  queue->closing = true;
  pthread_cond_signal(&queue->submitted);
  pthread_mutex_unlock(&queue->mutex);
  if (queue->has_worker) pthread_join(queue->worker, NULL);
}

kemcore_status kemcore_submit(kemcore_device *device, kemcore_job *job) {
  if (!device || !job) return KEMCORE_ERROR_NULL_ARGUMENT;
  job_queue *queue = &((hosted_device *)device)->queue;
  kemcore_status status = KEMCORE_OK;

  pthread_mutex_lock(&queue->mutex);
  if (!queue->has_worker) queue->has_worker = start_worker((hosted_device *)device);
  if (job->status == KEMCORE_PENDING) {
    status = KEMCORE_PENDING;  // it is in the queue already
  } else if (!queue->has_worker) {
    status = job->status = KEMCORE_ERROR_MEMORY;
  } else {
    job->status = KEMCORE_PENDING;
    job->next = NULL;
    *(queue->first ? &queue->last->next : &queue->first) = job;
    queue->last = job;
    pthread_cond_signal(&queue->submitted);
  }
  pthread_mutex_unlock(&queue->mutex);
  return status;
}

kemcore_status kemcore_poll(kemcore_device *device, const kemcore_job *job, int timeout_ms) {
  if (!device || !job) return KEMCORE_ERROR_NULL_ARGUMENT;
  job_queue *queue = &((hosted_device *)device)->queue;
  struct timespec deadline = {0};

  if (timeout_ms > 0) {
    clock_gettime(CLOCK_MONOTONIC, &deadline);
    const long ns = deadline.tv_nsec + timeout_ms % 1000 * 1000000L;
    deadline.tv_sec += timeout_ms / 1000 + ns / 1000000000;
    deadline.tv_nsec = ns % 1000000000;
  }
  pthread_mutex_lock(&queue->mutex);
  for (bool late = timeout_ms == 0; job->status == KEMCORE_PENDING && !late;) {
    late = timeout_ms < 0 ? pthread_cond_wait(&queue->finished, &queue->mutex) != 0
                          : pthread_cond_timedwait(&queue->finished, &queue->mutex, &deadline) != 0;
  }
  const kemcore_status status = job->status;
  pthread_mutex_unlock(&queue->mutex);
  return status;
}
