// SPDX-License-Identifier: Apache-2.0
// A TLS 1.3 handshake in OpenSSL, with both ends in one thread.
#include <poll.h>
#include <stdlib.h>

#include "benchmark.h"
#include "lookup.h"

enum { PATIENCE_MS = 10000 };  // for a flight to cross the loopback

typedef struct bio_st BIO;
typedef struct ssl_st SSL;
typedef struct ssl_ctx_st SSL_CTX;

typedef struct {
  SSL *(*SSL_new)(SSL_CTX *);
  int (*SSL_set_fd)(SSL *, int socket);
  int (*SSL_connect)(SSL *);
  int (*SSL_accept)(SSL *);
  BIO *(*SSL_get_wbio)(const SSL *);
  uint64_t (*BIO_number_written)(BIO *);
  void (*SSL_free)(SSL *);
} libssl;

typedef struct {
  SSL_CTX *settings;
  int socket;  // which does not block
  SSL *connection;
} tls_end;

typedef struct {
  const libssl *ssl;
  tls_end client;
  tls_end server;
  uint64_t flight_bytes[3];  // of the last handshake
} tls_context;

// Gives NULL if the library lacks a function.
KEMCORE_API libssl *kemcore_benchmark_look_up_libssl(void *library) {
  libssl *table = malloc(sizeof *table);

  if (!table) return NULL;
  bool is_whole = true;
  is_whole &= LOOK_UP(library, table, SSL_new);
  is_whole &= LOOK_UP(library, table, SSL_set_fd);
  is_whole &= LOOK_UP(library, table, SSL_connect);
  is_whole &= LOOK_UP(library, table, SSL_accept);
  is_whole &= LOOK_UP(library, table, SSL_get_wbio);
  is_whole &= LOOK_UP(library, table, BIO_number_written);
  is_whole &= LOOK_UP(library, table, SSL_free);
  if (is_whole) return table;
  free(table);
  return NULL;
}

static bool open_end(const libssl *ssl, tls_end *end) {
  end->connection = ssl->SSL_new(end->settings);
  return end->connection && ssl->SSL_set_fd(end->connection, end->socket) > 0;
}

static bool wait_for_flight(const tls_end *end) {
  struct pollfd readable = {.fd = end->socket, .events = POLLIN};

  return poll(&readable, 1, PATIENCE_MS) > 0;
}

static uint64_t bytes_written(const libssl *ssl, const tls_end *end) {
  return ssl->BIO_number_written(ssl->SSL_get_wbio(end->connection));
}

// Each end checks the other's Finished, which proves that they have the same keys.
KEMCORE_API int kemcore_benchmark_tls_handshake(void *context, exchange *e) {
  tls_context *c = context;
  const libssl *ssl = c->ssl;

  (void)e;
  if (!open_end(ssl, &c->client)) return PEER_FAILED;
  if (!open_end(ssl, &c->server)) return PEER_FAILED;

  // Each end's first call sends a flight, and then fails for want of the answer.
  ssl->SSL_connect(c->client.connection);
  c->flight_bytes[0] = bytes_written(ssl, &c->client);

  if (!wait_for_flight(&c->server)) return PEER_FAILED;
  ssl->SSL_accept(c->server.connection);
  c->flight_bytes[1] = bytes_written(ssl, &c->server);

  if (!wait_for_flight(&c->client)) return PEER_FAILED;
  if (ssl->SSL_connect(c->client.connection) <= 0) return PEER_FAILED;
  c->flight_bytes[2] = bytes_written(ssl, &c->client) - c->flight_bytes[0];

  if (!wait_for_flight(&c->server)) return PEER_FAILED;
  return outcome(ssl->SSL_accept(c->server.connection) > 0);
}

KEMCORE_API int kemcore_benchmark_tls_release(void *context, exchange *e) {
  const tls_context *c = context;

  (void)e;
  c->ssl->SSL_free(c->client.connection);
  c->ssl->SSL_free(c->server.connection);
  return SUCCEEDED;
}
