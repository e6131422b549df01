// SPDX-License-Identifier: Apache-2.0
#include "consoles.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

// As screen does. It bars later openings, but not root's, and not those that were there before.
static bool is_exclusive(const port *node) {
  int exclusive = 0;

  return ioctl(node->file.number, TIOCGEXCL, &exclusive) == 0 && exclusive;
}

// As minicom and cu do: a file that is named after the node holds the number of a process.
static bool has_lock_file(const char *node_path) {
  char path[PATH_MAX], text[16] = {0};

  snprintf(path, sizeof path, "/var/lock/LCK..%s", strrchr(node_path, '/') + 1);
  const int file = descriptor_lift(open(path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC));
  if (file < 0) return false;
  const pid_t holder = read(file, text, sizeof text - 1) > 0 ? (pid_t)strtol(text, NULL, 10) : 0;
  close(file);
  if (holder <= 0 || holder == getpid()) return false;
  return kill(holder, 0) == 0 || errno == EPERM;
}

bool console_is_attached(const port *node) {
  char real[PATH_MAX];

  if (is_exclusive(node) || has_lock_file(node->path)) return true;
  return realpath(node->path, real) && strcmp(real, node->path) != 0 && has_lock_file(real);
}
