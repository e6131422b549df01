// SPDX-License-Identifier: Apache-2.0
// kemcore_axil_top through Linux's UIO, as uio_pdrv_genirq presents it.
#include <endian.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "clock.h"
#include "port.h"
#include "registers.h"
#include "secret.h"
#include "stopwatch.h"
#include "transports.h"

enum {
  WORD_BYTES = 4,
  SPINS = 200,       // the core often answers sooner than an interrupt could wake this thread
  INTERRUPT_MS = 5,  // the port closes after 20 ms without an access
};

typedef struct {
  transport base;
  port node;
  void *registers;
  stopwatch waited;  // for the first unanswered request
  uint32_t actions;  // what REG_ACTIONS holds if nobody else has touched the port
} uio;

typedef struct {
  bool open;
  size_t buffer_bytes, response_bytes;
} port_status;

static port_status read_status(uio *bus) {
  const uint32_t word = register_read(bus->registers, REG_STATUS);

  return (port_status){word & 1, TRANSPORT_BUFFER_UNIT_BYTES * (word >> 8 & 0xff),
                       WORD_BYTES * (word >> 16)};
}

static void write_register(uio *bus, register_offset offset, uint32_t value) {
  register_write(bus->registers, offset, value);
  bus->actions++;
}

static uint32_t read_response(uio *bus) {
  bus->actions++;
  return register_read(bus->registers, REG_RESPONSE);
}

// Since this host opened the port, it has not closed, and nobody else has reopened or used it.
static bool is_undisturbed(uio *bus) {
  return read_status(bus).open && register_read(bus->registers, REG_ACTIONS) == bus->actions;
}

static bool in_time(uio *bus) {
  return stopwatch_read(&bus->waited, clock_ms()) < bus->base.patience_ms;
}

// The kernel masks the interrupt each time that it comes. Where none is wired, this only sleeps.
static void await_interrupt(uio *bus) {
  int32_t unmask = 1, events;

  if (write(port_number(&bus->node), &unmask, sizeof unmask) < 0) {
    usleep(100);
  } else if (port_wait(&bus->node, POLLIN, INTERRUPT_MS) &&
             read(port_number(&bus->node), &events, sizeof events) < 0) {
    usleep(100);
  }
}

static port_status reopen(uio *bus) {
  port_status status;

  bus->actions = register_read(bus->registers, REG_ACTIONS);
  write_register(bus, REG_CONTROL, CONTROL_OPEN);
  for (int spin = 0; !(status = read_status(bus)).open && spin < SPINS; spin++) continue;
  if (!status.open) usleep(1000);
  return status;
}

static void send_request(uio *bus, const exchange *x) {
  uint32_t word;

  for (int i = 0; i < PACKET_PARTS; i++) {
    for (size_t at = 0; at < x->request[i].length; at += WORD_BYTES) {
      memcpy(&word, (const uint8_t *)x->request[i].bytes + at, WORD_BYTES);
      write_register(bus, REG_REQUEST, le32toh(word));
    }
  }
  write_register(bus, REG_CONTROL, CONTROL_SEND);
  secret_wipe(&word, sizeof word);
}

// False if the port was disturbed meanwhile: what was read may then be zeros.
static bool receive_response(uio *bus, exchange *x) {
  port_status status;
  uint32_t word;

  for (int spin = 0; (status = read_status(bus)).response_bytes == 0; spin++) {
    if (!status.open || !in_time(bus)) return false;
    if (spin < SPINS) continue;
    if (!is_undisturbed(bus)) return false;
    await_interrupt(bus);
  }
  size_t left = status.response_bytes;
  for (int i = 0; i < PACKET_PARTS; i++) {
    for (size_t at = 0; at < x->response[i].length && left > 0;
         at += WORD_BYTES, left -= WORD_BYTES) {
      word = htole32(read_response(bus));
      memcpy((uint8_t *)x->response[i].bytes + at, &word, WORD_BYTES);
    }
  }
  for (; left > 0; left -= WORD_BYTES) read_response(bus);
  secret_wipe(&word, sizeof word);

  if (is_undisturbed(bus)) x->received = status.response_bytes;
  return x->received > 0;
}

// From one opening of the port until it closes. Returns how many it answered.
static size_t run_while_open(uio *bus, exchange *list, size_t count, size_t buffer_bytes) {
  size_t answered = 0;

  for (size_t sent = 0; answered < count; answered++) {
    while (sent < count && transport_fits(list + answered, sent - answered + 1, buffer_bytes))
      send_request(bus, &list[sent++]);
    if (!receive_response(bus, &list[answered])) break;
    bus->waited = stopwatch_start(clock_ms());
  }
  return answered;
}

// A port of protocol 1 does not count, and so reads as zero even after it has been opened.
static bool is_too_old(uio *bus) {
  const bool was_zero = bus->actions == 1;  // with this host's opening

  return was_zero && register_read(bus->registers, REG_ACTIONS) == 0 && read_status(bus).open;
}

static kemcore_status run_in_turn(transport *self, exchange *list, size_t count) {
  uio *bus = (uio *)self;
  size_t answered = 0;

  bus->waited = stopwatch_start(clock_ms());
  while (answered < count) {
    if (!in_time(bus)) return KEMCORE_ERROR_NO_ANSWER;
    const port_status status = reopen(bus);

    if (!status.open) continue;
    if (is_too_old(bus)) return KEMCORE_ERROR_VERSION;
    answered += run_while_open(bus, list + answered, count - answered, status.buffer_bytes);
    bus->base.retries += answered < count;
  }
  return KEMCORE_OK;
}

static kemcore_status run(transport *self, exchange *list, size_t count) {
  return port_run(&((uio *)self)->node, run_in_turn, self, list, count);
}

static void let_go(uio *bus) {
  if (bus->registers != MAP_FAILED) munmap(bus->registers, REGISTERS_BYTES);
  bus->registers = MAP_FAILED;
  port_close(&bus->node);
}

static kemcore_status renew(transport *self) {
  uio *bus = (uio *)self;

  if (descriptor_is_usable(&bus->node.file)) return KEMCORE_OK;
  self->proven = false;
  let_go(bus);
  const kemcore_status status = port_open(&bus->node);
  if (status != KEMCORE_OK) return status;

  // Nothing is written to a peripheral until it has named itself.
  bus->registers =
      mmap(NULL, REGISTERS_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED, bus->node.file.number, 0);
  const bool ours = bus->registers != MAP_FAILED &&
                    register_read(bus->registers, REG_IDENTITY) == REGISTERS_IDENTITY;
  if (!ours) let_go(bus);
  return ours ? KEMCORE_OK : KEMCORE_ERROR_NOT_A_PORT;
}

static void close_uio(transport *self) {
  let_go((uio *)self);
  free(self);
}

kemcore_status transport_open_uio(transport **out, const char *name) {
  if (strchr(name, '@')) return KEMCORE_ERROR_RATE;

  uio *bus = malloc(sizeof *bus);
  if (!bus) return KEMCORE_ERROR_MEMORY;
  *bus = (uio){{.run = run, .renew = renew, .close = close_uio}, .registers = MAP_FAILED};
  *out = &bus->base;

  const kemcore_status status = port_locate(&bus->node, name);
  return status == KEMCORE_OK ? renew(*out) : status;
}
