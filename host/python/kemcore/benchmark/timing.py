"""Operations as lists of native calls, and their timing by host/benchmark/timer.c."""

import ctypes
import enum
import functools
import time
from collections.abc import Sequence
from ctypes import c_size_t, c_uint64, c_void_p
from typing import Any, NamedTuple

from kemcore import library
from kemcore.benchmark.sensors import Sensor
from kemcore.errors import KemcoreError

WORD = ctypes.sizeof(c_void_p)
WARM_UP_ROUNDS = 50
LEAST_SAMPLES = 5
LIBC = ctypes.CDLL(None)


class Expect(enum.IntEnum):
    ANYTHING = 0
    ZERO = 1
    POSITIVE = 2
    POINTER = 3


class Operand(NamedTuple):
    start: int
    stride: int = 0
    load: int = 0


class Column:
    """A buffer for each round, or one for all. As an argument, it is its address."""

    def __init__(self, size: int = WORD, rows: int = 1) -> None:
        self.size, stride = size, -(-size // 8) * 8
        self._buffer = (c_uint64 * (stride * rows // 8 + 1))()
        self.address = Operand(ctypes.addressof(self._buffer), stride * (rows > 1))

    @classmethod
    def of(cls, data: bytes) -> "Column":
        ctypes.memmove((column := cls(len(data))).address.start, data, len(data))
        return column

    def row(self, index: int) -> ctypes.c_char_p:
        return ctypes.c_char_p(self.address.start + index * self.address.stride)

    def part(self, offset: int = 0, *, load: bool = False) -> "Part":
        return Part(self, self.address._replace(start=self.address.start + offset, load=load))

    @property
    def word(self) -> "Part":
        """As an argument, the word that it holds."""
        return self.part(load=True)

    @property
    def first_word(self) -> int:
        return int(c_size_t.from_address(self.address.start).value)


class Part(NamedTuple):
    column: Column  # which must stay alive
    address: Operand


class Step:
    def __init__(
        self, expect: Expect, function: Any, *arguments: Any, into: Column | None = None
    ) -> None:
        self.name = getattr(function, "__name__", "a call to Python")
        self.result = into or Column()
        self._kept = [
            function,
            *(Column.of(a) if isinstance(a, bytes) else a for a in arguments),
        ]
        operands = [
            a.address if isinstance(a, Column | Part) else Operand(a or 0) for a in self._kept[1:]
        ]
        operands += [Operand(0)] * (8 - len(operands)) + [self.result.address]
        address = ctypes.cast(function, c_void_p).value or 0
        self.words = [address, *(word for operand in operands for word in operand), expect]


Steps = list[Step]
succeeds = functools.partial(Step, Expect.ZERO)
does = functools.partial(Step, Expect.ANYTHING)


class Plan(NamedTuple):
    """One operation. `before` and `after` are not timed; `after` checks each round's result."""

    before: Steps
    timed: Steps
    after: Steps
    rows: int


class Limits(NamedTuple):
    iterations: int
    seconds: float


class Timing(NamedTuple):
    samples_ns: list[int]
    cpu_ns: int
    cpu_cycles: int
    watts: float | None


class WrongResultError(KemcoreError):
    pass


@functools.cache
def _loop() -> Any:
    loop = library.open_shared(library.PATH.resolve().with_name("libkemcore-bench.so")).kemcore_time
    loop.argtypes, loop.restype = (c_void_p, c_size_t, c_size_t, c_void_p, c_void_p), c_size_t
    return loop


def perform(steps: Sequence[Step], rounds: int = 1, wall_ns: Any = None, used: Any = None) -> None:
    words = [word for step in steps for word in step.words]
    if failed := _loop()((c_size_t * len(words))(*words), len(steps), rounds, wall_ns, used):
        name, result = steps[failed - 1].name, steps[failed - 1].result
        if name.startswith("kemcore_"):
            raise library.error_for(ctypes.c_int(result.first_word).value)
        raise WrongResultError("a result is wrong" if name == "memcmp" else f"{name} failed")


def _sample(plan: Plan, limits: Limits, least: int, sensor: Sensor | None = None) -> Timing:
    """Times a few rounds back to back, then checks them, and so on."""
    samples: list[int] = []
    used, wall_ns, start, rounds = (c_uint64 * 2)(), (c_uint64 * plan.rows)(), time.monotonic(), 1
    meter = sensor.start() if sensor else None
    while rounds > 0:
        perform(plan.before, rounds)
        perform(plan.timed, rounds, wall_ns, used)
        perform(plan.after, rounds)
        samples += wall_ns[:rounds]
        watts = meter() if meter else None
        spent = time.monotonic() - start
        affordable = max(int((limits.seconds - spent) / spent * len(samples)), least - len(samples))
        rounds = min(plan.rows, limits.iterations - len(samples), affordable)
    return Timing(samples, used[0], used[1], watts)


def measure(plan: Plan, limits: Limits, sensor: Sensor | None = None) -> Timing:
    _sample(plan, Limits(min(WARM_UP_ROUNDS, limits.iterations), limits.seconds / 10), 1)
    return _sample(plan, limits, LEAST_SAMPLES, sensor)
