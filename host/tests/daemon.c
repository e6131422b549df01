// SPDX-License-Identifier: Apache-2.0
// Programs that treat descriptors, and exit, as daemons do. `daemon CASE DEVICE [FILE]` exits with
// 0 if the case holds.
#define _GNU_SOURCE  // closefrom
#include <fcntl.h>
#include <stdbool.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "check.h"
#include "kemcore.h"

enum { FIRST_FREE = 3, LOGS = 8 };

static kemcore_device *device;
static uint8_t ek[800], dk[1632];

static kemcore_status keygen(void) {
  return kemcore_keygen(device, KEMCORE_ML_KEM_512, ek, sizeof ek, dk, sizeof dk);
}

static bool is_closed(int number) { return fcntl(number, F_GETFD) < 0; }

static void without_standard_descriptors(const char *name) {
  closefrom(0);
  CHECK(kemcore_open(&device, name) == KEMCORE_OK && keygen() == KEMCORE_OK);
  CHECK(is_closed(0) && is_closed(1) && is_closed(2));
}

static void open_in_every_place(const char *path) {
  closefrom(FIRST_FREE);
  for (int i = 0; i < LOGS; i++) CHECK(open(path, O_RDWR | O_NOCTTY) == FIRST_FREE + i);
}

static void check_all_are_still(const char *path) {
  struct stat wanted, found;

  CHECK(stat(path, &wanted) == 0 && wanted.st_size == 0);
  for (int i = 0; i < LOGS; i++)
    CHECK(fstat(FIRST_FREE + i, &found) == 0 && found.st_ino == wanted.st_ino);
}

// In the same process, in a child, and when it only closes the device.
static void reusing_our_number(const char *name, const char *path) {
  int status;

  CHECK(kemcore_open(&device, name) == KEMCORE_OK);
  open_in_every_place(path);
  CHECK(keygen() == KEMCORE_OK);
  check_all_are_still(path);

  open_in_every_place(path);
  if (fork() == 0) {
    CHECK(keygen() == KEMCORE_OK);
    check_all_are_still(path);
    _exit(0);
  }
  CHECK(wait(&status) > 0 && status == 0);

  closefrom(FIRST_FREE);
  CHECK(keygen() == KEMCORE_OK);
  open_in_every_place(path);
  kemcore_close(device);
  check_all_are_still(path);
}

static void out_of_descriptors(const char *name) {
  closefrom(FIRST_FREE);
  CHECK(setrlimit(RLIMIT_NOFILE, &(struct rlimit){FIRST_FREE, FIRST_FREE}) == 0);
  CHECK(kemcore_open(&device, name) == KEMCORE_ERROR_NO_DESCRIPTORS);
}

// Its child's exit frees nothing.
static void exiting_with_a_key(const char *name) {
  uint8_t c[768], secret[KEMCORE_SECRET_BYTES];
  kemcore_key key;

  CHECK(kemcore_open(&device, name) == KEMCORE_OK);
  CHECK(kemcore_keygen_resident(device, KEMCORE_ML_KEM_512, ek, sizeof ek, &key) == KEMCORE_OK);
  if (fork() == 0) exit(0);
  CHECK(wait(NULL) > 0);
  CHECK(kemcore_encaps_resident(device, &key, c, sizeof c, secret) == KEMCORE_OK);
}

int main(int argc, char **argv) {
  CHECK(argc >= 3);
  if (strcmp(argv[1], "without_standard_descriptors") == 0) {
    without_standard_descriptors(argv[2]);
  } else if (strcmp(argv[1], "reusing_our_number") == 0) {
    reusing_our_number(argv[2], argv[3]);
  } else if (strcmp(argv[1], "out_of_descriptors") == 0) {
    out_of_descriptors(argv[2]);
  } else {
    CHECK(strcmp(argv[1], "exiting_with_a_key") == 0);
    exiting_with_a_key(argv[2]);
  }
  return 0;
}
