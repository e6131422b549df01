// A serial port on Linux.
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/serial.h>
#include <poll.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <termios.h>
#include <time.h>
#include <unistd.h>

#include "frame.h"

enum { DEFAULT_BAUD = 3000000, BITS_PER_BYTE = 10, WRITE_PATIENCE_MS = 5000 };

typedef struct {
  transport base;
  byte_link bytes;
  int fd;
  speed_t speed;
  pthread_mutex_t *turn;
} uart;

// fcntl locks make processes take turns, but not two opens within one process; and closing either
// would drop the other's lock. Ports that share a mutex by chance merely wait for each other.
static pthread_mutex_t turns[8];

static void free_turns(void) {
  for (size_t i = 0; i < sizeof turns / sizeof *turns; i++) pthread_mutex_init(&turns[i], NULL);
}

// A forked child has none of the threads that held these.
static __attribute__((constructor)) void set_up_turns(void) {
  free_turns();
  pthread_atfork(NULL, NULL, free_turns);
}

static uart *uart_of(byte_link *bytes) { return (uart *)((char *)bytes - offsetof(uart, bytes)); }

static uint32_t now_ms(byte_link *self) {
  struct timespec now;

  (void)self;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (uint32_t)now.tv_sec * 1000 + (uint32_t)(now.tv_nsec / 1000000);
}

static bool wait_for(byte_link *self, short event, uint32_t patience_ms) {
  struct pollfd port = {.fd = uart_of(self)->fd, .events = event};
  const uint32_t start = now_ms(self);

  for (uint32_t waited = 0; waited < patience_ms; waited = now_ms(self) - start) {
    const int ready = poll(&port, 1, (int)(patience_ms - waited));

    if (ready >= 0 || errno != EINTR) return ready > 0 && port.revents == event;
  }
  return false;
}

static bool write_parts(byte_link *self, const request_part parts[FRAME_PARTS]) {
  struct iovec rest[FRAME_PARTS];

  for (int i = 0; i < FRAME_PARTS; i++)
    rest[i] = (struct iovec){(void *)parts[i].bytes, parts[i].length};
  while (rest[FRAME_PARTS - 1].iov_len > 0) {
    const ssize_t written = writev(uart_of(self)->fd, rest, FRAME_PARTS);

    if (written < 0 && errno != EAGAIN && errno != EINTR) return false;
    if (written < 0 && !wait_for(self, POLLOUT, WRITE_PATIENCE_MS)) return false;
    for (size_t i = 0, left = written < 0 ? 0 : (size_t)written; left > 0; i++) {
      const size_t gone = left < rest[i].iov_len ? left : rest[i].iov_len;

      if (gone > 0)
        rest[i] = (struct iovec){(char *)rest[i].iov_base + gone, rest[i].iov_len - gone};
      left -= gone;
    }
  }
  return true;
}

static size_t read_some(byte_link *self, uint8_t *bytes, size_t room, uint32_t patience_ms) {
  const ssize_t got =
      wait_for(self, POLLIN, patience_ms) ? read(uart_of(self)->fd, bytes, room) : 0;

  return got > 0 ? (size_t)got : 0;
}

static bool set_lock(const uart *port, short type) {
  struct flock whole = {.l_type = type, .l_whence = SEEK_SET};

  // Linux takes a process for one thread, and so can see a deadlock between two ports that is none.
  while (fcntl(port->fd, F_SETLKW, &whole) != 0) {
    if (errno != EINTR && errno != EDEADLK) return false;
    usleep(1000);
  }
  return true;
}

// Raw mode, or the terminal driver would act on bytes such as 0x0d, 0x11 and 0x13.
static kemcore_status configure(int fd, speed_t speed) {
  struct termios mode;
  struct serial_struct serial;

  if (tcgetattr(fd, &mode) != 0) return KEMCORE_ERROR_NOT_A_PORT;
  cfmakeraw(&mode);
  mode.c_iflag &= ~(tcflag_t)(IXOFF | IXANY | INPCK | IUCLC);
  mode.c_cflag = (mode.c_cflag | CLOCAL | CREAD) & ~(tcflag_t)(CSTOPB | CRTSCTS);
  // tcsetattr succeeds if it could make any of the changes, so the speed is read back.
  if (cfsetspeed(&mode, speed) != 0 || tcsetattr(fd, TCSANOW, &mode) != 0 ||
      tcgetattr(fd, &mode) != 0 || cfgetospeed(&mode) != speed) {
    return KEMCORE_ERROR_BAUD;
  }
  // An FTDI chip otherwise holds a short answer for 16 ms. Other ports lack this, and need none.
  if (ioctl(fd, TIOCGSERIAL, &serial) == 0) {
    serial.flags |= (int)ASYNC_LOW_LATENCY;
    ioctl(fd, TIOCSSERIAL, &serial);
  }
  return KEMCORE_OK;
}

static kemcore_status exchange(transport *self, const request_part request[PACKET_PARTS],
                               const response_part response[PACKET_PARTS], size_t *received) {
  uart *port = (uart *)self;
  kemcore_status status = KEMCORE_ERROR_NO_ANSWER;

  pthread_mutex_lock(port->turn);
  if (set_lock(port, F_WRLCK)) {
    struct termios mode;

    // The speed belongs to the port, so another open may have changed it. And whatever waits to be
    // read was meant for a process that has died.
    if (tcgetattr(port->fd, &mode) == 0 && tcflush(port->fd, TCIFLUSH) == 0) {
      status = cfgetospeed(&mode) == port->speed ? KEMCORE_OK : configure(port->fd, port->speed);
    }
    if (status == KEMCORE_OK) status = frame_exchange(&port->bytes, request, response, received);
    if (status != KEMCORE_OK) tcflush(port->fd, TCIOFLUSH);
    set_lock(port, F_UNLCK);
  }
  pthread_mutex_unlock(port->turn);
  return status;
}

static void close_uart(transport *self) {
  uart *port = (uart *)self;

  pthread_mutex_lock(port->turn);
  close(port->fd);
  pthread_mutex_unlock(port->turn);
  free(port);
}

static speed_t speed_of(unsigned long baud) {
  static const struct {
    unsigned long baud;
    speed_t speed;
  } SPEEDS[] = {{115200, B115200},   {230400, B230400},   {460800, B460800},   {921600, B921600},
                {1000000, B1000000}, {2000000, B2000000}, {3000000, B3000000}, {4000000, B4000000}};

  for (size_t i = 0; i < sizeof SPEEDS / sizeof *SPEEDS; i++) {
    if (SPEEDS[i].baud == baud) return SPEEDS[i].speed;
  }
  return B0;
}

kemcore_status transport_open_uart(transport **out, const char *name) {
  const char *at = strrchr(name, '@');
  const size_t path_length = at ? (size_t)(at - name) : strlen(name);
  char path[PATH_MAX] = {0}, *end = "";
  const unsigned long baud = at ? strtoul(at + 1, &end, 10) : DEFAULT_BAUD;
  struct stat node;

  if (*end != '\0' || speed_of(baud) == B0) return KEMCORE_ERROR_BAUD;
  if (path_length >= sizeof path) return KEMCORE_ERROR_NO_PORT;
  memcpy(path, name, path_length);
  if (stat(path, &node) != 0)
    return errno == EACCES ? KEMCORE_ERROR_PERMISSION : KEMCORE_ERROR_NO_PORT;
  if (!S_ISCHR(node.st_mode)) return KEMCORE_ERROR_NOT_A_PORT;

  const int fd = open(path, O_RDWR | O_NOCTTY | O_NONBLOCK | O_CLOEXEC);
  if (fd < 0)
    return errno == EACCES || errno == EBUSY ? KEMCORE_ERROR_PERMISSION : KEMCORE_ERROR_NO_PORT;

  uart *port = malloc(sizeof *port);
  if (!port) {
    close(fd);
    return KEMCORE_ERROR_MEMORY;
  }
  *port = (uart){
      .base = {.exchange = exchange, .close = close_uart},
      .bytes = {write_parts, read_some, now_ms, .bytes_per_s = (uint32_t)baud / BITS_PER_BYTE},
      .fd = fd,
      .speed = speed_of(baud),
      .turn = &turns[node.st_rdev % (sizeof turns / sizeof *turns)],
  };
  *out = &port->base;  // from here on the caller closes it

  pthread_mutex_lock(port->turn);
  const kemcore_status status =
      set_lock(port, F_WRLCK) ? configure(fd, port->speed) : KEMCORE_ERROR_NOT_A_PORT;
  set_lock(port, F_UNLCK);
  pthread_mutex_unlock(port->turn);
  return status;
}
