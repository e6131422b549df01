// SPDX-License-Identifier: Apache-2.0
// A job, as the library sees it: every call is one while it is in the queue.
#ifndef KEMCORE_JOBS_H
#define KEMCORE_JOBS_H

#include "request.h"

// A job's flags, which it gets as it joins the queue.
enum {
  JOB_HAS_SUCCESSOR = 1 << 0,  // the next in its array is of the same batch
  JOB_IS_PATIENT = 1 << 1,     // its batch is long, so no single answer is urgent
  JOB_MAY_BE_CANCELLED = 1 << 2,
  JOB_WAS_SUBMITTED = 1 << 3,
  JOB_IS_AWAITED = 1 << 4,  // a thread has gone to sleep on it
};

// For a blocking call. The request must last until the job has finished.
kemcore_job job_of_request(const request *r);

// Checks the job's arguments, and makes its request. What that needs of randomness is drawn into
// `random`, and pointed to there.
kemcore_status job_make_request(kemcore_device *device, const kemcore_job *job, request *r,
                                uint8_t random[KEMCORE_SEED_BYTES]);

// Once that request has ended with `status`, completes the job's outputs or zeroes them.
void job_complete_outputs(const kemcore_job *job, const request *r, kemcore_status status);

#endif
