// SPDX-License-Identifier: Apache-2.0
// A process's session with a board: sealed datagrams, by the rules of docs/ethernet-protocol.md.
// It knows nothing of sockets, of what is lost, or of when to send.
#ifndef KEMCORE_SESSION_H
#define KEMCORE_SESSION_H

#include "datagrams.h"
#include "pairing.h"
#include "transport.h"

enum {
  SESSION_ASSOCIATED_BYTES = 16,
  SESSION_CLEAR_BYTES = ASCON_NONCE_BYTES + SESSION_ASSOCIATED_BYTES,
  SESSION_SEAL_BYTES = SESSION_CLEAR_BYTES + ASCON_TAG_BYTES,
  SESSION_PART_BYTES = DATAGRAM_BYTES - SESSION_SEAL_BYTES,
  SESSION_BITS_BYTES = ASCON_NONCE_BYTES - 1,  // a nonce's random part
  SESSION_HELLOS = 8,                          // whose welcomes still count
  SESSION_REMEMBERED = 256,                    // sequences whose answers still count
  SESSION_SEAL_AT_ONCE = 16,                   // getentropy gives at most 256 bytes
};

typedef struct {
  pairing with;
  uint64_t id;        // 0 for none
  uint64_t welcomes;  // taken so far; a new life may give the same id again
  uint8_t life[PAIRING_LIFE_BYTES];
  uint8_t traffic_key[ASCON_KEY_BYTES];
  size_t share_bytes;  // what the board lets this session have in flight; 0 until it has said

  // Sequences go on rising from one session to the next.
  uint64_t next_sequence;
  uint64_t first_open;  // no request with a lower sequence can still run
  uint8_t sent_bits[SESSION_REMEMBERED][SESSION_BITS_BYTES];

  uint64_t greetings_answered;  // each shows that the board has this pairing key
  size_t hello_count;
  uint8_t hello_bits[SESSION_HELLOS][SESSION_BITS_BYTES];
} session;

// A part of a response.
typedef struct {
  uint64_t sequence;
  unsigned index;
  bool last;
  const uint8_t *bytes;
  size_t length;
} session_part;

static inline size_t session_parts(size_t packet_bytes) {
  return (packet_bytes + SESSION_PART_BYTES - 1) / SESSION_PART_BYTES;
}

// Forgets the session, and all that was sent in it.
void session_end(session *self);

// Reads the pairing file again, and ends the session if the key has changed.
kemcore_status session_follow_key(session *self);

// Each queues datagrams, and is false if the random generator failed. The second needs an id, and
// gives the requests the next sequences, in order.
bool session_greet(session *self, datagrams *out);
bool session_seal(session *self, const exchange *const requests[], size_t count, datagrams *out);

// Opens a datagram in place. True if it is a part of an answer to this session. A welcome is taken
// here, and shows in `welcomes`.
bool session_open(session *self, uint8_t *datagram, size_t length, session_part *part);

#endif
