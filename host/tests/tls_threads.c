// SPDX-License-Identifier: Apache-2.0
// A TLS server and client on plain libssl, with a thread for each connection on the loopback.
//
// `tls_threads server GROUP` prints its port, and serves with tls.pem and tls.key until it is
// ended. `tls_threads client GROUP PORT` reads numbers. For each, it makes that many connections at
// once, and prints a line when all have had the server's greeting.
#include <netinet/in.h>
#include <openssl/ssl.h>
#include <pthread.h>
#include <string.h>
#include <unistd.h>

#include "check.h"

enum { MOST_THREADS = 64 };

static const char GREETING[] = "hello";
static SSL_CTX *settings;
static struct sockaddr_in address = {.sin_family = AF_INET};

static SSL *connection_on(int descriptor) {
  SSL *connection = SSL_new(settings);

  CHECK(connection && SSL_set_fd(connection, descriptor) == 1);
  return connection;
}

static void end_connection(SSL *connection) {
  close(SSL_get_fd(connection));
  SSL_free(connection);
}

static void *greet(void *connection) {
  CHECK(SSL_accept(connection) == 1);
  CHECK(SSL_write(connection, GREETING, sizeof GREETING) == sizeof GREETING);
  end_connection(connection);
  return NULL;
}

static void serve(void) {
  const int listener = socket(AF_INET, SOCK_STREAM, 0);
  socklen_t length = sizeof address;

  CHECK(SSL_CTX_use_certificate_file(settings, "tls.pem", SSL_FILETYPE_PEM) == 1);
  CHECK(SSL_CTX_use_PrivateKey_file(settings, "tls.key", SSL_FILETYPE_PEM) == 1);
  CHECK(bind(listener, (struct sockaddr *)&address, length) == 0);
  CHECK(listen(listener, MOST_THREADS) == 0);
  CHECK(getsockname(listener, (struct sockaddr *)&address, &length) == 0);
  printf("%d\n", ntohs(address.sin_port));
  for (;;) {
    SSL *connection = connection_on(accept(listener, NULL, NULL));
    pthread_t thread;

    CHECK(pthread_create(&thread, NULL, greet, connection) == 0);
    pthread_detach(thread);
  }
}

static void *be_greeted(void *unused) {
  const int descriptor = socket(AF_INET, SOCK_STREAM, 0);
  SSL *connection = connection_on(descriptor);
  char heard[sizeof GREETING];

  CHECK(connect(descriptor, (struct sockaddr *)&address, sizeof address) == 0);
  CHECK(SSL_connect(connection) == 1);
  CHECK(SSL_read(connection, heard, sizeof heard) == sizeof heard);
  CHECK(memcmp(heard, GREETING, sizeof heard) == 0);
  end_connection(connection);
  return unused;
}

static void connect_in_rounds(void) {
  pthread_t threads[MOST_THREADS];
  int count;

  while (scanf("%d", &count) == 1) {
    CHECK(count <= MOST_THREADS);
    for (int i = 0; i < count; i++) CHECK(pthread_create(&threads[i], NULL, be_greeted, NULL) == 0);
    for (int i = 0; i < count; i++) pthread_join(threads[i], NULL);
    printf("greeted\n");
  }
}

int main(int argc, char **argv) {
  CHECK(argc >= 3);
  setvbuf(stdout, NULL, _IOLBF, 0);
  address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
  settings = SSL_CTX_new(TLS_method());
  CHECK(settings && SSL_CTX_set1_groups_list(settings, argv[2]) == 1);
  if (strcmp(argv[1], "server") == 0) serve();

  CHECK(argc == 4);
  address.sin_port = htons((uint16_t)atoi(argv[3]));
  connect_in_rounds();
  return 0;
}
