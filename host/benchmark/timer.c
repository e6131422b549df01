// The benchmark's one timing loop. An operation is a list of calls to native functions, so a scheme
// needs no C of its own, and its library is needed only when the benchmark runs.
#include <linux/perf_event.h>
#include <stdint.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum { ARGUMENTS = 8 };

// In round i, the word `start + i * stride`, or with `load` the word at that address.
typedef struct {
  uintptr_t start, stride, load;
} operand;

typedef enum { ANYTHING, ZERO, POSITIVE, POINTER } expectation;

// On Linux, a function of fewer integers and pointers can be called as one of these.
typedef uintptr_t native(uintptr_t, uintptr_t, uintptr_t, uintptr_t, uintptr_t, uintptr_t,
                         uintptr_t, uintptr_t);

typedef struct {
  native *function;
  operand arguments[ARGUMENTS];
  operand result;  // where to keep it
  uintptr_t expected;
} step;

typedef struct {
  uint64_t cpu_ns, cpu_cycles;  // each run adds to them; no cycles where no counter is readable
} totals;

static uintptr_t value(const operand *o, size_t round) {
  const uintptr_t word = o->start + round * o->stride;

  return o->load ? *(const uintptr_t *)word : word;
}

static int perform(const step *s, size_t round) {
  uintptr_t a[ARGUMENTS];

  for (int i = 0; i < ARGUMENTS; i++) a[i] = value(&s->arguments[i], round);
  const uintptr_t result = s->function(a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7]);
  *(uintptr_t *)value(&s->result, round) = result;

  if (s->expected == ZERO) return (int)result == 0;
  if (s->expected == POSITIVE) return (int)result > 0;
  return s->expected == ANYTHING || result != 0;
}

static uint64_t nanoseconds(clockid_t clock) {
  struct timespec now;

  clock_gettime(clock, &now);
  return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

// Of this thread in user mode, which needs no privilege.
static int start_counting_cycles(void) {
  struct perf_event_attr counter = {.type = PERF_TYPE_HARDWARE,
                                    .size = sizeof counter,
                                    .config = PERF_COUNT_HW_CPU_CYCLES,
                                    .exclude_kernel = 1,
                                    .exclude_hv = 1};

  return (int)syscall(SYS_perf_event_open, &counter, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
}

// Runs the steps `rounds` times. Returns 0, or the number from 1 of a step whose result was not as
// expected. Without `wall_ns` and `used`, nothing is timed.
__attribute__((visibility("default"))) size_t kemcore_time(const step *steps, size_t count,
                                                           size_t rounds, uint64_t *wall_ns,
                                                           totals *used) {
  const int counter = used ? start_counting_cycles() : -1;
  const uint64_t cpu_start = nanoseconds(CLOCK_THREAD_CPUTIME_ID);
  uint64_t cycles = 0;
  size_t failed = 0;

  for (size_t round = 0; round < rounds && !failed; round++) {
    const uint64_t start = nanoseconds(CLOCK_MONOTONIC);

    for (size_t i = 0; i < count && !failed; i++) failed = perform(&steps[i], round) ? 0 : i + 1;
    if (wall_ns) wall_ns[round] = nanoseconds(CLOCK_MONOTONIC) - start;
  }
  if (used) used->cpu_ns += nanoseconds(CLOCK_THREAD_CPUTIME_ID) - cpu_start;
  if (counter >= 0 && read(counter, &cycles, sizeof cycles) == sizeof cycles)
    used->cpu_cycles += cycles;
  if (counter >= 0) close(counter);
  return failed;
}
