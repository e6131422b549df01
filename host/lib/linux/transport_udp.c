// SPDX-License-Identifier: Apache-2.0
// A board on the network: keeps a window of requests in flight, and sends again what is lost.
#include <stdlib.h>

#include "clock.h"
#include "hosted.h"
#include "pace.h"
#include "packets.h"
#include "secret.h"
#include "session.h"
#include "stopwatch.h"
#include "transports.h"

// In bytes of datagrams.
enum {
  MOST_WINDOW = 255 * TRANSPORT_BUFFER_UNIT_BYTES,  // the largest share that a board can give
  LEAST_WINDOW = 4 * DATAGRAM_BYTES,                // the longest request
  LEAST_COST = 1024,    // a datagram takes room in a socket however short it is
  WINDOW_GROWTH = 128,  // for each answer: so a request more for about every eight
};

typedef struct {
  exchange *x;
  size_t cost;  // in whichever direction has more
  bool in_flight;
  uint64_t sent_as;  // the sequence of its latest sending

  // Of the response that is arriving.
  uint64_t collecting;  // its sequence
  uint8_t parts;        // a bit for each that has come
  uint8_t all_parts;    // and once the last has, for all
  size_t length;
} progress;

typedef struct {
  transport base;
  uint64_t process;  // that the socket and the session belong to
  datagrams wire;
  session link;
  pace speed;
  size_t window;  // halves at a loss, as others may be filling the board's queue, and then grows
  int64_t looked_at;
  bool behind;  // that look left answers waiting

  // Of the present call.
  size_t count;
  size_t answered;
  size_t unsent;     // none before this waits to be sent
  size_t in_flight;  // their cost
  size_t finished;   // the cost of those answered in this round
  bool caught_up;    // in this round, a needless copy was answered: the queue is getting shorter
  uint64_t first_sequence;
  uint64_t oldest;                          // no sequence before this is in flight
  progress of[TRANSPORT_MOST_AT_ONCE + 1];  // one more, for the fence
  uint16_t sent_for[SESSION_REMEMBERED];
  exchange fence;
} udp;

static size_t lesser(size_t a, size_t b) { return a < b ? a : b; }

static void add(udp *u, exchange *x) {
  size_t bytes = 0;

  for (int i = 0; i < PACKET_PARTS; i++) bytes += x->response[i].length;
  if (bytes < transport_request_bytes(x)) bytes = transport_request_bytes(x);
  bytes += (bytes + SESSION_PART_BYTES - 1) / SESSION_PART_BYTES * SESSION_SEAL_BYTES;
  u->of[u->count++] = (progress){x, .cost = bytes > LEAST_COST ? bytes : LEAST_COST};
}

// Sending.

static size_t usable_window(const udp *u) {
  const size_t share = u->link.share_bytes > 0 ? u->link.share_bytes : LEAST_WINDOW;
  const size_t window = lesser(u->window, lesser(share, u->wire.room_bytes));

  return window > LEAST_WINDOW ? window : LEAST_WINDOW;
}

// Marks the next requests that fit the window as sent, and returns how many.
static size_t choose_burst(udp *u, const exchange *burst[SESSION_SEAL_AT_ONCE]) {
  const size_t window = usable_window(u);
  size_t count = 0;

  for (; u->unsent < u->count && count < SESSION_SEAL_AT_ONCE; u->unsent++) {
    progress *p = &u->of[u->unsent];

    if (p->in_flight || p->x->received > 0) continue;
    if (u->in_flight + p->cost > window) break;
    p->sent_as = u->link.next_sequence + count;
    p->in_flight = true;
    u->sent_for[p->sent_as % SESSION_REMEMBERED] = (uint16_t)u->unsent;
    u->in_flight += p->cost;
    burst[count++] = p->x;
  }
  return count;
}

// After a time-out it greets too, as the board may have begun a new life. False without randomness.
static bool send_what_fits(udp *u, bool timed_out) {
  const exchange *burst[SESSION_SEAL_AT_ONCE];
  bool sealed = true;

  if (u->link.id == 0 || timed_out) sealed = session_greet(&u->link, &u->wire);
  while (sealed && u->link.id != 0) {
    const size_t count = choose_burst(u, burst);

    if (count == 0) break;
    sealed = session_seal(&u->link, burst, count, &u->wire);
  }
  datagrams_flush(&u->wire);
  return sealed;
}

// Receiving.

static void land(udp *u, progress *p) {
  if (p->in_flight) u->in_flight -= p->cost;
  p->in_flight = false;
}

static void lose_all_before(udp *u, uint64_t sequence) {
  bool any = false;

  for (; u->oldest < sequence; u->oldest++) {
    const size_t i = u->sent_for[u->oldest % SESSION_REMEMBERED];

    if (!u->of[i].in_flight || u->of[i].sent_as != u->oldest) continue;
    land(u, &u->of[i]);
    u->unsent = lesser(u->unsent, i);
    any = true;
  }
  if (!any) return;
  u->window = u->window > 2 * LEAST_WINDOW ? u->window / 2 : LEAST_WINDOW;
  u->base.retries++;
}

static void take(udp *u, const session_part *part) {
  progress *p = &u->of[u->sent_for[part->sequence % SESSION_REMEMBERED]];
  const size_t offset = part->index * SESSION_PART_BYTES;
  const bool is_needless = part->sequence < u->first_sequence || p->x->received > 0;

  if (is_needless) {
    u->caught_up |= part->is_newest;
    return;
  }
  if (p->collecting != part->sequence) p->parts = p->all_parts = 0;
  p->collecting = part->sequence;
  packet_scatter(p->x, offset, part->bytes, part->length);
  p->parts |= (uint8_t)(1 << part->index);
  if (part->last) {
    p->all_parts = (uint8_t)((2 << part->index) - 1);
    p->length = offset + part->length;
  }
  if (p->parts != p->all_parts || p->length == 0) return;

  p->x->received = p->length;
  u->answered++;
  u->finished += p->cost;
  land(u, p);
  u->window = lesser(u->window + WINDOW_GROWTH, MOST_WINDOW);
  // The board answers in order, so what was sent before this and is unanswered is lost.
  lose_all_before(u, part->sequence + 1);
}

static void look(udp *u) {
  u->looked_at = clock_us();
  const size_t count = datagrams_receive(&u->wire);

  for (size_t i = 0; i < count; i++) {
    session_part part;

    if (session_open(&u->link, u->wire.bytes[i], u->wire.lengths[i], &part)) take(u, &part);
    secret_wipe(u->wire.bytes[i], u->wire.lengths[i]);
  }
  u->behind = count == DATAGRAM_BURST;
}

// One round's wait: until a request is answered or the session is new. False after a time-out.
static bool collect(udp *u, stopwatch *silence) {
  const int64_t longest_wait = 1000 * STOPWATCH_STEP_MS;
  const uint64_t welcomes = u->link.welcomes;
  const int64_t start = clock_us();
  const int64_t deadline = start + pace_patience(&u->speed);
  const int64_t nap = pace_nap(&u->speed, u->in_flight, u->looked_at, start);

  u->finished = 0;
  u->caught_up = false;
  if (u->speed.busy) {
    if (nap > 0 && !u->behind) datagrams_wait(NULL, nap < longest_wait ? nap : longest_wait);
    look(u);
  }
  for (bool late = false; u->finished == 0 && u->link.welcomes == welcomes;) {
    if (late) return u->caught_up;
    const int64_t now = clock_us();
    const int64_t left = now < deadline ? deadline - now : 0;

    stopwatch_read(silence, (uint32_t)(now / 1000));
    datagrams_wait(&u->wire, left < longest_wait ? left : longest_wait);
    look(u);
    late = left == 0;
  }
  return true;
}

// A call.

static bool is_closed(const udp *u, const progress *p) { return p->sent_as < u->link.first_open; }

// An answer may be to an earlier sending, while a later one is still on its way and could undo
// what is done next. Any answered request after it shuts it out, such as a lane of zeros.
static void fence_if_needed(udp *u) {
  static const uint8_t ZEROS[LANE_BYTES];
  const bool has_fence = u->of[u->count - 1].x == &u->fence;

  if (has_fence || u->link.first_open == u->link.next_sequence) return;
  u->fence = (exchange){.request = {{ZEROS, sizeof ZEROS}}};
  add(u, &u->fence);
}

static kemcore_status why_silent(const udp *u, kemcore_status of_pairing_file,
                                 bool greetings_are_answered) {
  const bool file_is_refused = of_pairing_file == KEMCORE_ERROR_PAIRING_EXPOSED ||
                               of_pairing_file == KEMCORE_ERROR_PAIRING_OWNER ||
                               of_pairing_file == KEMCORE_ERROR_NO_DESCRIPTORS;

  if (u->wire.barred) return KEMCORE_ERROR_NO_ROUTE;
  if (greetings_are_answered)
    return KEMCORE_ERROR_NOISE;  // short datagrams pass, and not long ones
  return file_is_refused ? of_pairing_file : KEMCORE_ERROR_UNPAIRED;
}

static kemcore_status exchange_all(udp *u) {
  const int64_t start = clock_us();
  stopwatch silence = stopwatch_start((uint32_t)(start / 1000));
  kemcore_status of_pairing_file = KEMCORE_OK;
  uint64_t greetings = u->link.greetings_answered;
  bool timed_out = false;

  pace_start_call(&u->speed, start);
  while (u->answered < u->count) {
    const uint64_t welcomes = u->link.welcomes;

    if (!send_what_fits(u, timed_out)) return KEMCORE_ERROR_RANDOM;
    timed_out = !collect(u, &silence);

    const int64_t now = clock_us();
    const uint32_t now_ms = (uint32_t)(now / 1000);
    const bool new_session = u->link.welcomes != welcomes;

    if (u->finished > 0) pace_answered(&u->speed, u->finished, u->behind, now);
    if (u->finished > 0 || u->caught_up) {
      silence = stopwatch_start(now_ms);
      greetings = u->link.greetings_answered;
    }
    if (stopwatch_read(&silence, now_ms) > TRANSPORT_GIVE_UP_MS)
      return why_silent(u, of_pairing_file, u->link.greetings_answered > greetings);
    if (timed_out || new_session) lose_all_before(u, u->link.next_sequence);
    if (timed_out) {
      pace_timed_out(&u->speed);
      of_pairing_file = session_follow_key(&u->link);  // the board may have been paired again
    }
    if (u->answered == u->count) fence_if_needed(u);
  }
  return KEMCORE_OK;
}

static kemcore_status run(transport *self, exchange *list, size_t count) {
  udp *u = (udp *)self;
  kemcore_status status = datagrams_connect(&u->wire, &u->link.with.board, MOST_WINDOW);

  if (status != KEMCORE_OK) return status;
  u->count = u->answered = u->unsent = u->in_flight = 0;
  u->first_sequence = u->oldest = u->link.next_sequence;
  for (size_t i = 0; i < count; i++) add(u, &list[i]);
  status = exchange_all(u);
  if (status == KEMCORE_OK) return status;

  for (size_t i = 0; i < count; i++) {
    if (!is_closed(u, &u->of[i])) list[i].received = 0;
  }
  datagrams_close(&u->wire);  // it keeps its source address, which this host may no longer have
  return status;
}

// The count of forks tells a child from its parent even where a process ID is used again.
static uint64_t this_process(void) { return (uint64_t)hosted_forks() << 32 | platform_process(); }

// A child reads the pairing file at once, since a server's worker is about to lose the right to.
static kemcore_status renew(transport *self) {
  udp *u = (udp *)self;

  if (u->process == this_process()) return KEMCORE_OK;
  u->process = this_process();
  datagrams_close(&u->wire);
  session_end(&u->link);
  session_follow_key(&u->link);
  return KEMCORE_OK;
}

static void close_udp(transport *self) {
  datagrams_close(&((udp *)self)->wire);
  secret_wipe(self, sizeof(udp));
  free(self);
}

kemcore_status transport_open_udp(transport **out, const char *name) {
  udp *u = calloc(1, sizeof *u);

  if (!u) return KEMCORE_ERROR_MEMORY;
  u->base = (transport){
      .run = run, .renew = renew, .close = close_udp, .at_once = TRANSPORT_MOST_AT_ONCE};
  u->process = this_process();
  u->wire.socket = NO_DESCRIPTOR;
  u->window = MOST_WINDOW;
  pace_reset(&u->speed);
  *out = &u->base;

  const kemcore_status status = pairing_locate(&u->link.with, name);
  return status == KEMCORE_OK ? pairing_read(&u->link.with) : status;
}
