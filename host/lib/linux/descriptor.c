// SPDX-License-Identifier: Apache-2.0
#define _GNU_SOURCE  // F_SETSIG
#include "descriptor.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MARKS = 64 };  // as many as Linux has signals

int descriptor_lift(int number) {
  if (number < 0 || number > STDERR_FILENO) return number;
  const int lifted = fcntl(number, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);

  close(number);
  if (lifted < 0) errno = EMFILE;  // with a limit of three, Linux says EINVAL
  return lifted;
}

// Every socket has an inode of its own, but all openings of a node share one, as do all eventfds.
// Each opening does hold the number of a signal, which is never sent without O_ASYNC, and that
// serves as its mark.
static int next_mark(void) {
  static atomic_uint count;
  const unsigned this_copy = (unsigned)((uintptr_t)&count >> 12);  // of the library

  return 1 + (int)((this_copy + count++) % MARKS);
}

bool descriptor_keep(descriptor *self, int number) {
  struct stat file;

  *self = NO_DESCRIPTOR;
  number = descriptor_lift(number);
  if (number < 0) return false;
  if (fstat(number, &file) != 0) {
    close(number);
    return false;
  }
  *self = (descriptor){number, file.st_dev, file.st_ino, 0};
  if (!S_ISSOCK(file.st_mode)) {
    const int mark = next_mark();

    if (fcntl(number, F_SETSIG, mark) == 0) self->mark = mark;
  }
  return true;
}

static bool examine(const descriptor *self, struct stat *file) {
  if (self->number < 0 || fstat(self->number, file) != 0) return false;
  if (file->st_dev != self->device || file->st_ino != self->inode) return false;
  return self->mark == 0 || fcntl(self->number, F_GETSIG) == self->mark;
}

bool descriptor_is_ours(const descriptor *self) {
  struct stat file;

  return examine(self, &file);
}

bool descriptor_is_usable(const descriptor *self) {
  struct stat file;

  return examine(self, &file) && file.st_nlink > 0;
}

void descriptor_close(descriptor *self) {
  if (descriptor_is_ours(self)) close(self->number);
  *self = NO_DESCRIPTOR;
}

kemcore_status descriptor_error(kemcore_status otherwise) {
  if (errno == EMFILE || errno == ENFILE) return KEMCORE_ERROR_NO_DESCRIPTORS;
  return errno == ENOMEM || errno == ENOBUFS ? KEMCORE_ERROR_MEMORY : otherwise;
}
