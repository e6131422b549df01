// SPDX-License-Identifier: Apache-2.0
// Linked like kernel_hooks.c. While thread_hook is set, it hands over every sleep and waking of the
// library's threads, so that scheduler.py can run them in simulated time.
#include <pthread.h>

__attribute__((visibility("default"))) void (*thread_hook)(const char *event, void *subject);

// The Makefile finds the names to wrap by this mark.
#define WRAPPED(call)

WRAPPED(pthread_cond_wait)
WRAPPED(pthread_cond_timedwait)
WRAPPED(pthread_cond_signal)
WRAPPED(pthread_cond_broadcast)
WRAPPED(pthread_create)

int __real_pthread_cond_wait(pthread_cond_t *condition, pthread_mutex_t *mutex);
int __real_pthread_cond_timedwait(pthread_cond_t *condition, pthread_mutex_t *mutex,
                                  const struct timespec *deadline);
int __real_pthread_cond_signal(pthread_cond_t *condition);
int __real_pthread_cond_broadcast(pthread_cond_t *condition);
int __real_pthread_create(pthread_t *thread, const pthread_attr_t *options, void *(*run)(void *),
                          void *argument);

int __wrap_pthread_cond_wait(pthread_cond_t *condition, pthread_mutex_t *mutex) {
  if (!thread_hook) return __real_pthread_cond_wait(condition, mutex);
  pthread_mutex_unlock(mutex);
  thread_hook("sleep", condition);
  return pthread_mutex_lock(mutex);
}

// The only such deadline is the idle worker's, which need not be simulated.
int __wrap_pthread_cond_timedwait(pthread_cond_t *condition, pthread_mutex_t *mutex,
                                  const struct timespec *deadline) {
  if (!thread_hook) return __real_pthread_cond_timedwait(condition, mutex, deadline);
  return __wrap_pthread_cond_wait(condition, mutex);
}

int __wrap_pthread_cond_signal(pthread_cond_t *condition) {
  if (thread_hook) thread_hook("wake", condition);
  return __real_pthread_cond_signal(condition);
}

int __wrap_pthread_cond_broadcast(pthread_cond_t *condition) {
  if (thread_hook) thread_hook("wake", condition);
  return __real_pthread_cond_broadcast(condition);
}

static void *(*thread_s_work)(void *);

static void *begin(void *argument) {
  thread_hook("begin", argument);
  return thread_s_work(argument);
}

int __wrap_pthread_create(pthread_t *thread, const pthread_attr_t *options, void *(*run)(void *),
                          void *argument) {
  if (!thread_hook) return __real_pthread_create(thread, options, run, argument);
  thread_s_work = run;
  thread_hook("create", argument);
  return __real_pthread_create(thread, options, begin, argument);
}
