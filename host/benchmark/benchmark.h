// SPDX-License-Identifier: Apache-2.0
// What the benchmark's timing loop and the operations that it times have in common.
// kemcore/benchmark/native.py declares the same types for Python, which owns their memory.
#ifndef KEMCORE_BENCHMARK_H
#define KEMCORE_BENCHMARK_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "kemcore.h"

typedef struct {
  uint8_t *bytes;
  size_t length;
} buffer;

// A scheme uses the members that suit it: bytes, a slot's handle, or OpenSSL's objects.
typedef struct {
  buffer public_key;
  buffer private_key;
  kemcore_key handle;
  struct evp_pkey_st *object;
  struct evp_pkey_st *peer;           // ECDH decodes the other side's public key into this
  struct evp_pkey_ctx_st *sending;    // ready to encapsulate, encrypt or sign
  struct evp_pkey_ctx_st *receiving;  // ready to decapsulate, decrypt or verify
} key_pair;

// One use of a key. Sending writes `message` and `sent`, and receiving writes `received`.
typedef struct {
  key_pair *key;
  buffer message;           // a ciphertext or a signature
  buffer sent;              // the sender's secret; empty for a signature
  buffer received;          // the receiver's secret
  size_t signature_length;  // where that varies
} exchange;

// An operation gives one of these, or the kemcore_status of a device's failure.
enum { SUCCEEDED = KEMCORE_OK, PEER_FAILED = -1, WRONG_RESULT = -2 };

// `context` is what the operation needs besides the exchange. Each source file defines its own.
typedef int operation(void *context, exchange *e);

static inline int outcome(bool has_succeeded) { return has_succeeded ? SUCCEEDED : PEER_FAILED; }

#endif
