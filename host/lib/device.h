// An open device, and the one way to send it a request.
#ifndef KEMCORE_DEVICE_H
#define KEMCORE_DEVICE_H

#include <pthread.h>
#include <sys/types.h>

#include "kemcore.h"
#include "params.h"
#include "protocol.h"
#include "transport.h"

struct kemcore_device {
  char name[sizeof((kemcore_info *)0)->name];
  transport *link;
  unsigned slots;
  pthread_mutex_t lock;  // recursive; guards the link and all below
  uint32_t next_tag;
  uint8_t flags;  // for every request's header
  struct {
    pid_t owner;  // 0 for none
    kemcore_key key;
  } loaded[PROTOCOL_MAX_SLOTS];  // what kemcore_close must erase
};

typedef struct {
  protocol_opcode opcode;
  const mlkem_params *set;  // or NULL
  uint8_t slot;
  request_part in[PACKET_PARTS - 1];
  response_part out[PACKET_PARTS - 1];
} request;

// On any error, `out` is zeroed. A slot that another token holds gives KEMCORE_ERROR_SLOTS_FULL.
kemcore_status request_send(kemcore_device *device, const request *r);

// NULL for an unknown set.
const mlkem_params *request_set(kemcore_set set);

kemcore_status request_random(uint8_t *bytes, size_t length);

#endif
