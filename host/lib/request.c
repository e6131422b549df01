#include <string.h>
#include <sys/random.h>
#include <unistd.h>

#include "device.h"
#include "secret.h"

const mlkem_params *request_set(kemcore_set set) {
  const unsigned bits = (unsigned)set;

  return bits % 256 == 0 ? mlkem_params_for_k(bits / 256) : NULL;
}

kemcore_status request_random(uint8_t *bytes, size_t length) {
  return getentropy(bytes, length) == 0 ? KEMCORE_OK : KEMCORE_ERROR_RANDOM;
}

static kemcore_status from_protocol(uint8_t status) {
  switch (status) {
    case STATUS_OK:
      return KEMCORE_OK;
    case STATUS_BAD_EK:
      return KEMCORE_ERROR_BAD_EK;
    case STATUS_BAD_DK:
      return KEMCORE_ERROR_BAD_DK;
    case STATUS_UNKNOWN_SLOT:  // a handle from a device with more slots
    case STATUS_NO_KEY:
      return KEMCORE_ERROR_KEY_GONE;
    case STATUS_PUBLIC_KEY_ONLY:
      return KEMCORE_ERROR_PUBLIC_KEY_ONLY;
    case STATUS_SLOT_TAKEN:
      return KEMCORE_ERROR_SLOTS_FULL;
    default:  // the library sends nothing that deserves the others
      return KEMCORE_ERROR_BAD_ANSWER;
  }
}

kemcore_status request_send(kemcore_device *device, const request *r) {
  protocol_request_header header = {
      (uint8_t)r->opcode, r->set ? (uint8_t)r->set->k : 0, r->slot, 0, {0}};
  protocol_response_header answer;
  request_part in[PACKET_PARTS] = {{&header, sizeof header}};
  response_part out[PACKET_PARTS] = {{&answer, sizeof answer}};
  size_t payload = 0, received = 0;

  for (int i = 1; i < PACKET_PARTS; i++) {
    in[i] = r->in[i - 1];
    out[i] = r->out[i - 1];
    payload += out[i].length;
  }

  pthread_mutex_lock(&device->lock);
  header.flags = device->flags;
  // Tags start at random, and differ after a fork, so that no answer fits another's request.
  const uint32_t tag = device->next_tag++ + (uint32_t)getpid() * 0x9e3779b1;
  memcpy(header.tag, &tag, sizeof header.tag);
  kemcore_status status = device->link->exchange(device->link, in, out, &received);
  pthread_mutex_unlock(&device->lock);

  if (status == KEMCORE_OK) {
    const int intact = received >= sizeof answer &&
                       memcmp(answer.tag, header.tag, sizeof header.tag) == 0 &&
                       received == sizeof answer + (answer.status == STATUS_OK ? payload : 0);

    status = intact ? from_protocol(answer.status) : KEMCORE_ERROR_BAD_ANSWER;
  }
  for (int i = 1; status != KEMCORE_OK && i < PACKET_PARTS; i++) {
    if (out[i].length > 0) secret_wipe(out[i].bytes, out[i].length);
  }
  return status;
}
