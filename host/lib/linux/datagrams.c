// SPDX-License-Identifier: Apache-2.0
#define _GNU_SOURCE  // sendmmsg, recvmmsg, ppoll
#include "datagrams.h"

#include <errno.h>
#include <netinet/udp.h>
#include <poll.h>
#include <string.h>
#include <sys/socket.h>

// Linux charges a socket for the buffer that a datagram lies in, which can be a page and its
// records: 4.6 kB. The worst case is an answer of one full datagram and one nearly empty.
enum { CHARGE_PER_BYTE = 6 };

// Linux doubles what is asked for, and grants no more than net.core.rmem_max or wmem_max allows.
static size_t ask_for_room(int socket, int option, size_t bytes) {
  int charge = (int)(bytes * CHARGE_PER_BYTE / 2);
  socklen_t length = sizeof charge;

  setsockopt(socket, SOL_SOCKET, option, &charge, length);
  getsockopt(socket, SOL_SOCKET, option, &charge, &length);
  return (size_t)charge / CHARGE_PER_BYTE;
}

kemcore_status datagrams_connect(datagrams *self, const struct sockaddr_in *board,
                                 size_t window_bytes) {
  if (descriptor_is_ours(&self->socket)) return KEMCORE_OK;
  if (!descriptor_keep(&self->socket,
                       socket(AF_INET, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0)))
    return descriptor_error(KEMCORE_ERROR_NO_ROUTE);

  const int number = self->socket.number;
  // Linux before 4.18 would ignore the option in a message, and send that as one datagram.
  self->singly = setsockopt(number, SOL_UDP, UDP_SEGMENT, &(int){0}, sizeof(int)) != 0;
  self->room_bytes = ask_for_room(number, SO_RCVBUF, window_bytes);
  ask_for_room(number, SO_SNDBUF, window_bytes);
  if (connect(number, (const struct sockaddr *)board, sizeof *board) == 0) return KEMCORE_OK;
  datagrams_close(self);
  return KEMCORE_ERROR_NO_ROUTE;
}

void datagrams_close(datagrams *self) { descriptor_close(&self->socket); }

void datagrams_reserve(datagrams *self, size_t count) {
  if (self->queued + count > DATAGRAM_BURST) datagrams_flush(self);
}

uint8_t *datagrams_queue(datagrams *self, size_t length) {
  datagrams_reserve(self, 1);
  self->lengths[self->queued] = length;
  return self->bytes[self->queued++];
}

typedef struct {
  _Alignas(struct cmsghdr) char bytes[CMSG_SPACE(sizeof(uint16_t))];
} segment_option;

static void cut_into(struct msghdr *message, segment_option *option, uint16_t length) {
  message->msg_control = memset(option, 0, sizeof *option);
  message->msg_controllen = sizeof *option;
  *CMSG_FIRSTHDR(message) = (struct cmsghdr){
      .cmsg_len = CMSG_LEN(sizeof length), .cmsg_level = SOL_UDP, .cmsg_type = UDP_SEGMENT};
  memcpy(CMSG_DATA(CMSG_FIRSTHDR(message)), &length, sizeof length);
}

// Datagrams of one length, and a shorter one after them, can cross Linux's stack as one message,
// which it cuts up at the end. So other processes' parts do not come between a request's.
// Returns how many messages those from `first` on make.
static unsigned join(const datagrams *self, size_t first, struct iovec *buffers,
                     struct mmsghdr *messages, segment_option *options) {
  unsigned count = 0;

  while (first < self->queued) {
    struct msghdr *message = &messages[count].msg_hdr;
    const size_t length = self->lengths[first];
    size_t end = first + 1;

    while (!self->singly && end < self->queued && self->lengths[end] == length) end++;
    if (!self->singly && end < self->queued && self->lengths[end] < length) end++;
    *message = (struct msghdr){.msg_iov = buffers + first, .msg_iovlen = end - first};
    if (message->msg_iovlen > 1) cut_into(message, &options[count], (uint16_t)length);
    first = end;
    count++;
  }
  return count;
}

void datagrams_flush(datagrams *self) {
  enum { TRIES = 2 };  // since an error may be an earlier datagram's
  struct mmsghdr messages[DATAGRAM_BURST];
  struct iovec buffers[DATAGRAM_BURST];
  segment_option options[DATAGRAM_BURST];

  for (size_t i = 0; i < self->queued; i++)
    buffers[i] = (struct iovec){self->bytes[i], self->lengths[i]};
  for (size_t done = 0, failures = 0; done < self->queued && failures < TRIES;) {
    const unsigned count = join(self, done, buffers, messages, options);
    const int sent = sendmmsg(self->socket.number, messages, count, 0);

    for (int i = 0; i < sent; i++) done += messages[i].msg_hdr.msg_iovlen;
    failures += sent <= 0;
    self->barred = sent < 0 && (errno == EPERM || errno == EACCES || errno == ENETUNREACH);
    // An interface without checksum offload, or with a small MTU, takes no joined message.
    self->singly |= sent < 0 && (errno == EIO || errno == EINVAL || errno == EMSGSIZE);
  }
  self->queued = 0;
}

size_t datagrams_receive(datagrams *self) {
  struct mmsghdr messages[DATAGRAM_BURST];
  struct iovec buffers[DATAGRAM_BURST];

  for (size_t i = 0; i < DATAGRAM_BURST; i++) {
    buffers[i] = (struct iovec){self->bytes[i], DATAGRAM_BYTES};
    messages[i] = (struct mmsghdr){.msg_hdr = {.msg_iov = &buffers[i], .msg_iovlen = 1}};
  }
  const int count = recvmmsg(self->socket.number, messages, DATAGRAM_BURST, 0, NULL);
  for (int i = 0; i < count; i++) self->lengths[i] = messages[i].msg_len;
  return count > 0 ? (size_t)count : 0;
}

void datagrams_wait(const datagrams *self, int doorbell, int64_t us) {
  struct pollfd ends[] = {{.fd = self ? self->socket.number : -1, .events = POLLIN},
                          {.fd = doorbell, .events = POLLIN}};
  const struct timespec time = {(time_t)(us / 1000000), (long)(us % 1000000 * 1000)};

  ppoll(ends, sizeof ends / sizeof *ends, &time, NULL);
}
