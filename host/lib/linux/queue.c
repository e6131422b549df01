// SPDX-License-Identifier: Apache-2.0
#include "queue.h"

#include "bell.h"

// A thread that waits for a job. Each has a condition of its own, so an answer wakes only one.
struct sleeper {
  const kemcore_job *job;
  pthread_cond_t finished;
  sleeper *next;
};

// In a shorter batch, waking for each answer costs less than a nap's delay.
enum { LEAST_PATIENT_BATCH = 16 };

void queue_init(job_queue *self) {
  pthread_mutex_init(&self->mutex, NULL);
  self->finished = NO_DESCRIPTOR;
}

// Joining.

static void append(job_line *line, kemcore_job *job) {
  job->next = NULL;
  *(line->first ? &line->last->next : &line->first) = job;
  line->last = job;
}

void queue_add(job_queue *self, kemcore_job *jobs, size_t count, unsigned flags) {
  if (count >= LEAST_PATIENT_BATCH) flags |= JOB_IS_PATIENT;
  for (size_t i = 0; i < count; i++) {
    jobs[i].status = KEMCORE_PENDING;
    jobs[i].flags = (uint16_t)(i + 1 < count ? flags | JOB_HAS_SUCCESSOR : flags);
  }
  append(flags & JOB_WAS_SUBMITTED ? &self->submitted : &self->called, jobs);
}

static bool has_unstarted(const job_queue *self) {
  return self->called.first || self->submitted.first;
}

bool queue_has_work(const job_queue *self) {
  return has_unstarted(self) || self->started.count > 0;
}

// Starting.

static kemcore_job *take_next(job_queue *self) {
  const bool takes_submitted =
      self->submitted.first && (self->is_submitted_s_turn || !self->called.first);
  job_line *line = takes_submitted ? &self->submitted : &self->called;
  kemcore_job *job = line->first;

  self->is_submitted_s_turn = !takes_submitted;
  line->first = job->next;
  if (job->flags & JOB_HAS_SUCCESSOR) append(line, job + 1);
  return job;
}

void queue_start(job_queue *self, kemcore_device *device, size_t most) {
  while (self->started.count < most && has_unstarted(self))
    started_add(&self->started, device, take_next(self));
}

// Finishing.

static void finish(job_queue *self, kemcore_job *job, kemcore_status status) {
  job->status = status;
  self->owes_a_ring |= (job->flags & JOB_WAS_SUBMITTED) != 0;
  if (!(job->flags & JOB_IS_AWAITED)) return;
  for (sleeper *s = self->sleepers; s; s = s->next) {
    if (s->job == job) pthread_cond_signal(&s->finished);
  }
}

static void ring_if_owed(job_queue *self) {
  if (self->owes_a_ring) bell_ring(&self->finished);
  self->owes_a_ring = false;
}

void queue_end_unstarted(job_queue *self, kemcore_status status) {
  while (has_unstarted(self)) finish(self, take_next(self), status);
  ring_if_owed(self);
}

void queue_finish(job_queue *self, kemcore_status link_status) {
  kemcore_job *job;
  kemcore_status status;

  while (started_finish(&self->started, link_status, &job, &status)) {
    if (job) finish(self, job, status);
  }
  ring_if_owed(self);
}

// Cancelling.

static void remove_from(job_line *line, const kemcore_job *jobs, size_t count) {
  kemcore_job *previous = NULL;

  for (kemcore_job **place = &line->first; *place;) {
    kemcore_job *job = *place;

    if (!job_is_among(job, jobs, count)) {
      previous = job;
      place = &job->next;
      continue;
    }
    *place = job->next;
    if (line->last == job) line->last = previous;
    if (count == 1) return;
  }
}

void queue_cancel(job_queue *self, kemcore_job *jobs, size_t count) {
  remove_from(&self->called, jobs, count);
  remove_from(&self->submitted, jobs, count);
  started_disown(&self->started, jobs, count);
  for (kemcore_job *job = jobs; job < jobs + count; job++) {
    if (job->status == KEMCORE_PENDING) finish(self, job, KEMCORE_ERROR_CANCELLED);
  }
  ring_if_owed(self);
}

void queue_clear(job_queue *self) {
  self->sleepers = NULL;  // in a forked child, their threads are gone
  descriptor_close(&self->finished);
  queue_finish(self, KEMCORE_ERROR_CANCELLED);
  queue_end_unstarted(self, KEMCORE_ERROR_CANCELLED);
}

// Waiting.

static void init_on_the_steady_clock(pthread_cond_t *condition) {
  pthread_condattr_t steady;

  pthread_condattr_init(&steady);
  pthread_condattr_setclock(&steady, CLOCK_MONOTONIC);
  pthread_cond_init(condition, &steady);
  pthread_condattr_destroy(&steady);
}

void queue_sleep(job_queue *self, kemcore_job *job, const struct timespec *deadline) {
  sleeper me = {.job = job, .next = self->sleepers};
  bool is_late = false;

  init_on_the_steady_clock(&me.finished);
  self->sleepers = &me;
  while (job->status == KEMCORE_PENDING && !is_late) {
    job->flags |= JOB_IS_AWAITED;
    is_late = deadline ? pthread_cond_timedwait(&me.finished, &self->mutex, deadline) != 0
                       : pthread_cond_wait(&me.finished, &self->mutex) != 0;
  }

  sleeper **place = &self->sleepers;
  while (*place != &me) place = &(*place)->next;
  *place = me.next;
  pthread_cond_destroy(&me.finished);
}
