// SPDX-License-Identifier: Apache-2.0
// Jobs, and running them in batches.
#include "hosted.h"
#include "secret.h"

// A job of zeros is none of these.
enum { KEYGEN = 1, KEYGEN_FROM_SEED, ENCAPS, DECAPS, ENCAPS_RESIDENT, DECAPS_RESIDENT };

kemcore_job kemcore_keygen_job(kemcore_set set, uint8_t *ek, size_t ek_room, uint8_t *dk,
                               size_t dk_room) {
  return (kemcore_job){KEMCORE_ERROR_CANCELLED, KEYGEN, set, .out = {ek, dk},
                       .out_room = {ek_room, dk_room}};
}

kemcore_job kemcore_keygen_from_seed_job(kemcore_set set, const uint8_t seed[KEMCORE_SEED_BYTES],
                                         uint8_t *ek, size_t ek_room, uint8_t *dk, size_t dk_room) {
  return (kemcore_job){KEMCORE_ERROR_CANCELLED,       KEYGEN_FROM_SEED, set, {seed}, {ek, dk},
                       .out_room = {ek_room, dk_room}};
}

kemcore_job kemcore_encaps_job(kemcore_set set, const uint8_t *ek, size_t ek_length,
                               uint8_t *ciphertext, size_t ciphertext_room,
                               uint8_t secret[KEMCORE_SECRET_BYTES]) {
  return (kemcore_job){
      KEMCORE_ERROR_CANCELLED,      ENCAPS, set, {ek}, {ciphertext, secret}, {ek_length},
      .out_room = {ciphertext_room}};
}

kemcore_job kemcore_decaps_job(kemcore_set set, const uint8_t *dk, size_t dk_length,
                               const uint8_t *ciphertext, size_t ciphertext_length,
                               uint8_t secret[KEMCORE_SECRET_BYTES]) {
  return (kemcore_job){
      KEMCORE_ERROR_CANCELLED, DECAPS,   set,
      {dk, ciphertext},        {secret}, .in_length = {dk_length, ciphertext_length}};
}

kemcore_job kemcore_encaps_resident_job(const kemcore_key *key, uint8_t *ciphertext,
                                        size_t ciphertext_room,
                                        uint8_t secret[KEMCORE_SECRET_BYTES]) {
  return (kemcore_job){KEMCORE_ERROR_CANCELLED, ENCAPS_RESIDENT, .in = {key},
                       .out = {ciphertext, secret}, .out_room = {ciphertext_room}};
}

kemcore_job kemcore_decaps_resident_job(const kemcore_key *key, const uint8_t *ciphertext,
                                        size_t ciphertext_length,
                                        uint8_t secret[KEMCORE_SECRET_BYTES]) {
  return (kemcore_job){KEMCORE_ERROR_CANCELLED, DECAPS_RESIDENT, .in = {key, ciphertext},
                       .out = {secret}, .in_length = {0, ciphertext_length}};
}

static kemcore_status make_request(request *r, const kemcore_job *j, const uint8_t *random) {
  switch (j->operation) {
    case KEYGEN:
    case KEYGEN_FROM_SEED:
      return request_keygen(r, j->set, j->operation == KEYGEN ? random : j->in[0], j->out[0],
                            j->out_room[0], j->out[1], j->out_room[1]);
    case ENCAPS:
      return request_encaps(r, j->set, j->in[0], j->in_length[0], random, j->out[0], j->out_room[0],
                            j->out[1]);
    case DECAPS:
      return request_decaps(r, j->set, j->in[0], j->in_length[0], j->in[1], j->in_length[1],
                            j->out[0]);
    case ENCAPS_RESIDENT:
      return request_encaps_resident(r, j->in[0], random, j->out[0], j->out_room[0], j->out[1]);
    case DECAPS_RESIDENT:
      return request_decaps_resident(r, j->in[0], j->in[1], j->in_length[1], j->out[0]);
    default:
      return KEMCORE_ERROR_NULL_ARGUMENT;
  }
}

static size_t random_bytes(const kemcore_job *job) {
  if (job->operation == KEYGEN) return KEMCORE_SEED_BYTES;
  return job->operation == ENCAPS || job->operation == ENCAPS_RESIDENT ? KEMCORE_MESSAGE_BYTES : 0;
}

size_t jobs_at_once(const hosted_device *device) {
  return device->base.link->at_once ? device->base.link->at_once : TRANSPORT_AT_ONCE;
}

kemcore_status jobs_run(hosted_device *hosted, size_t count) {
  kemcore_device *device = &hosted->base;
  job_group *g = &hosted->work;
  kemcore_status link_status = device_prepare(device);
  size_t sent = 0;

  for (size_t i = 0; i < count; i++) {
    g->statuses[i] = make_request(&g->requests[i], g->jobs[i], g->random[i]);
    if (g->statuses[i] == KEMCORE_OK && random_bytes(g->jobs[i]) > 0)
      g->statuses[i] = request_random(device, g->random[i], random_bytes(g->jobs[i]));
    if (g->statuses[i] == KEMCORE_OK)
      request_begin(device, &g->requests[i], &g->headers[i], &g->exchanges[sent++]);
  }
  if (link_status == KEMCORE_OK && sent > 0)
    link_status = device->link->run(device->link, g->exchanges, sent);
  secret_wipe(g->random, count * sizeof *g->random);

  for (size_t i = 0, next = 0; i < count; i++) {
    if (g->statuses[i] != KEMCORE_OK) continue;
    g->statuses[i] = request_end(link_status, &g->headers[i], &g->exchanges[next++]);
    if (g->requests[i].opcode == OP_KEYGEN) request_copy_ek(&g->requests[i], g->jobs[i]->out[0]);
  }
  return link_status;
}

kemcore_status kemcore_batch(kemcore_device *device, kemcore_job *jobs, size_t count) {
  hosted_device *hosted = (hosted_device *)device;
  kemcore_status link_status = device ? KEMCORE_OK : KEMCORE_ERROR_NULL_ARGUMENT;
  size_t done = 0;

  if (!jobs && count > 0) return KEMCORE_ERROR_NULL_ARGUMENT;
  for (size_t size; done < count && link_status == KEMCORE_OK; done += size) {
    size = count - done < jobs_at_once(hosted) ? count - done : jobs_at_once(hosted);
    platform_lock(device);
    for (size_t i = 0; i < size; i++) hosted->work.jobs[i] = &jobs[done + i];
    link_status = jobs_run(hosted, size);
    for (size_t i = 0; i < size; i++) jobs[done + i].status = hosted->work.statuses[i];
    platform_unlock(device);
  }
  while (done < count) jobs[done++].status = link_status;
  for (size_t i = 0; i < count; i++) {
    if (jobs[i].status != KEMCORE_OK) return jobs[i].status;
  }
  return link_status;
}
