#include "frame.h"

#include <string.h>

#include "protocol.h"
#include "secret.h"

enum {
  LANE_BYTES = 8,
  BUFFER_UNIT_BYTES = 256,
  // Generous, so that the simulator behind `kemcore simulate` keeps up on a busy machine.
  ANSWER_MS = 2000,
  QUIET_MS = 100,  // longer than the device's 20 ms, and than a USB adaptor holds bytes back
  GIVE_UP_MS = 5000,
};

typedef enum { ANSWERED, SILENCE, REFUSED, DAMAGED, FOR_ANOTHER } outcome;

// CRC-32 as in Ethernet and zlib. Without a table, since the bytes are secret.
static uint32_t crc_update(uint32_t crc, const uint8_t *bytes, size_t length) {
  for (size_t i = 0; i < length; i++) {
    crc ^= bytes[i];
    for (int bit = 0; bit < 8; bit++) crc = crc >> 1 ^ (0xedb88320 & (0 - (crc & 1)));
  }
  return crc;
}

static const uint32_t CRC_START = 0xffffffff, CRC_RESIDUE = 0xdebb20e3;

typedef struct {
  byte_link *link;
  uint32_t start_ms, allowed_ms;
  uint32_t crc;  // of the frame being received
  uint8_t request_header[4], request_check[4];
  request_part request[FRAME_PARTS];
} exchange;

static bool in_time(const exchange *x) {
  return x->link->now_ms(x->link) - x->start_ms < x->allowed_ms;
}

// Once only: should a damaged answer overwrite the request, the device then refuses it.
static void frame_request(exchange *x, const request_part request[PACKET_PARTS], size_t lanes) {
  const uint8_t header[4] = {FRAME_REQUEST_MARK, 0, (uint8_t)lanes, (uint8_t)(lanes >> 8)};

  memcpy(x->request_header, header, sizeof header);
  x->request[0] = (request_part){x->request_header, sizeof header};
  memcpy(x->request + 1, request, PACKET_PARTS * sizeof *request);
  x->request[FRAME_PARTS - 1] = (request_part){x->request_check, sizeof x->request_check};

  x->crc = CRC_START;
  for (int i = 0; i <= PACKET_PARTS; i++)
    x->crc = crc_update(x->crc, x->request[i].bytes, x->request[i].length);
  for (int b = 0; b < 4; b++) x->request_check[b] = (uint8_t)(~x->crc >> 8 * b);
}

static bool read_exactly(exchange *x, uint8_t *bytes, size_t length, uint32_t patience_ms) {
  for (size_t done = 0, got; done < length; done += got) {
    got = in_time(x) ? x->link->read(x->link, bytes + done, length - done, patience_ms) : 0;
    if (got == 0) return false;
  }
  x->crc = crc_update(x->crc, bytes, length);
  return true;
}

// Reads and wipes bytes that are not for the caller. False if a pause came before `length` of them.
static bool skip(exchange *x, size_t length, uint32_t patience_ms) {
  uint8_t scrap[64];
  bool whole = true;

  for (size_t part; whole && length > 0; length -= part) {
    part = length < sizeof scrap ? length : sizeof scrap;
    whole = read_exactly(x, scrap, part, patience_ms);
  }
  secret_wipe(scrap, sizeof scrap);
  return whole;
}

static outcome receive_frame(exchange *x, uint32_t patience_ms,
                             const response_part response[PACKET_PARTS], size_t *received) {
  const protocol_request_header *question = x->request[1].bytes;
  const protocol_response_header *answer = response[0].bytes;
  uint8_t header[4];
  bool mine = true;

  x->crc = CRC_START;
  if (!read_exactly(x, header, 1, patience_ms)) return SILENCE;
  if (header[0] != FRAME_RESPONSE_MARK || !read_exactly(x, header + 1, 3, QUIET_MS)) return DAMAGED;

  size_t left = *received = LANE_BYTES * (size_t)(header[2] | header[3] << 8);
  if (left > PROTOCOL_MAX_RESPONSE_BYTES) return DAMAGED;

  for (int i = 0; i < PACKET_PARTS && mine && left > 0; i++) {
    const size_t length = left < response[i].length ? left : response[i].length;

    if (!read_exactly(x, response[i].bytes, length, QUIET_MS)) return DAMAGED;
    left -= length;
    mine = memcmp(answer->tag, question->tag, sizeof answer->tag) == 0;
  }
  if (!skip(x, left + sizeof x->crc, QUIET_MS) || x->crc != CRC_RESIDUE) return DAMAGED;

  x->link->buffer_bytes = BUFFER_UNIT_BYTES * (size_t)header[1];
  return *received == 0 ? REFUSED : mine ? ANSWERED : FOR_ANOTHER;
}

kemcore_status frame_exchange(byte_link *link, const request_part request[PACKET_PARTS],
                              const response_part response[PACKET_PARTS], size_t *received) {
  size_t length = 0;

  for (int i = 0; i < PACKET_PARTS; i++) length += request[i].length;
  if (link->buffer_bytes > 0 && length > link->buffer_bytes) return KEMCORE_ERROR_BUFFER;

  const uint32_t wire_ms =
      (uint32_t)(length + PROTOCOL_MAX_RESPONSE_BYTES) * 1000 / link->bytes_per_s;
  exchange x = {
      .link = link, .start_ms = link->now_ms(link), .allowed_ms = GIVE_UP_MS + 4 * wire_ms};
  outcome result = SILENCE;
  bool noisy = false;
  int sent = 0;

  frame_request(&x, request, length / LANE_BYTES);
  while (result != ANSWERED && in_time(&x)) {
    if (result != FOR_ANOTHER) {
      if (!link->write(link, x.request)) break;
      sent++;
    }
    result = receive_frame(&x, ANSWER_MS + wire_ms, response, received);
    noisy |= result == DAMAGED || result == REFUSED;
    if (result == DAMAGED) skip(&x, SIZE_MAX, QUIET_MS);  // the next frame starts after a pause
  }
  // A request sent twice may be answered twice, and that must not be left for the next user.
  if (sent > 1) skip(&x, SIZE_MAX, QUIET_MS + wire_ms);

  secret_wipe(&x, sizeof x);
  return result == ANSWERED ? KEMCORE_OK : noisy ? KEMCORE_ERROR_NOISE : KEMCORE_ERROR_NO_ANSWER;
}
