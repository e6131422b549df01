# SPDX-License-Identifier: Apache-2.0
"""Times contestants in turns, so that a machine's drift hits all of them alike."""

import contextlib
import math
import random
import sys
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

from kemcore.benchmark.native import CpuUsage, Exchanges, Operation, WrongResultError
from kemcore.benchmark.sensors import Sensor

ROUNDS = 20
ROUNDS_OF_THREADS = 5  # few, since starting the threads is timed too
WARM_UP_CALLS = 50
LEAST_SAMPLES = 5
_QUICK_NS = 1_000_000  # cold caches matter below this, and a return to Python does too
_METERED_SECONDS = 0.25


class Plan(NamedTuple):
    """What to time. `before` makes its inputs and `after` checks its results, both untimed."""

    exchanges: Exchanges
    timed: Operation
    before: Sequence[Operation] = ()
    after: Sequence[Operation] = ()
    label: str = ""  # for an error


class Limits(NamedTuple):
    iterations: int
    seconds: float


class Timing(NamedTuple):
    samples_ns: list[int]
    cpu_ns: int
    cpu_cycles: int
    watts: float | None


@contextlib.contextmanager
def _naming(plan: Plan) -> Iterator[None]:
    try:
        yield
    except WrongResultError as error:
        raise WrongResultError(f"{plan.label}: {error}") from None


class _Contestant:
    def __init__(self, plan: Plan) -> None:
        self.samples: list[int] = []
        self._plan = plan
        self._used = CpuUsage()
        self._seconds = 0.0

    def _time(self, count: int, used: CpuUsage) -> list[int]:
        """A few operations back to back, and then their checks."""
        plan = self._plan
        with _naming(plan):
            plan.exchanges.run(plan.before, count)
            samples = plan.exchanges.time(plan.timed, count, used)
            plan.exchanges.run(plan.after, count)
        return samples

    def _next_count(self, limits: Limits, least: int) -> int:
        taken = len(self.samples)
        if not taken:
            return 1
        affordable = int((limits.seconds - self._seconds) / self._seconds * taken)
        return min(max(affordable, least - taken), limits.iterations - taken)

    def advance(self, limits: Limits, least: int) -> None:
        """Until all its turns so far have reached a limit."""
        is_quick = bool(self.samples) and self.samples[-1] < _QUICK_NS
        if is_quick and self._next_count(limits, least) > 0:
            self._time(1, CpuUsage())  # the others have had the caches meanwhile
        while (count := self._next_count(limits, least)) > 0:
            start = time.monotonic()
            self.samples += self._time(min(count, len(self._plan.exchanges)), self._used)
            self._seconds += time.monotonic() - start

    def timing(self, watts: float | None) -> Timing:
        return Timing(self.samples, self._used.nanoseconds, self._used.cycles, watts)


def _watts(plan: Plan, sensor: Sensor, seconds: float) -> float | None:
    """In a pass of its own, since a turn may be shorter than the sensor's tick."""
    contestant = _Contestant(plan)
    meter = sensor.start()
    for reading in range(1, ROUNDS + 1):
        contestant.advance(Limits(sys.maxsize, seconds * reading / ROUNDS), least=1)
        watts = meter()
    return watts


def measure(plans: Sequence[Plan], limits: Limits, sensor: Sensor | None = None) -> list[Timing]:
    """The limits are for each plan."""
    warm_up = Limits(min(WARM_UP_CALLS, limits.iterations), limits.seconds / 10)
    for plan in plans:
        _Contestant(plan).advance(warm_up, least=1)
    contestants = [_Contestant(plan) for plan in plans]
    for number in range(1, ROUNDS + 1):
        share = number / ROUNDS
        so_far = Limits(math.ceil(limits.iterations * share), limits.seconds * share)
        for contestant in random.sample(contestants, len(contestants)):
            contestant.advance(so_far, least=math.ceil(LEAST_SAMPLES * share))
    metered_s = min(limits.seconds, _METERED_SECONDS)
    powers = [_watts(plan, sensor, metered_s) if sensor else None for plan in plans]
    return [each.timing(watts) for each, watts in zip(contestants, powers, strict=True)]


def _work_together(team: Sequence[Plan], seconds: float) -> int:
    def work(plan: Plan) -> int:
        done = 0
        count = 1
        while not done or time.monotonic() < deadline:
            start = time.monotonic_ns()
            with _naming(plan):
                plan.exchanges.run([plan.timed, *plan.after], count)
            done += count
            is_quick = time.monotonic_ns() - start < count * _QUICK_NS
            count = len(plan.exchanges) if is_quick else 1
        return done

    deadline = time.monotonic() + seconds
    with ThreadPoolExecutor(len(team)) as pool:
        return sum(pool.map(work, team))


def measure_teams(teams: Sequence[Sequence[Plan]], limits: Limits) -> list[list[int]]:
    """For each team, with a thread for each of its plans: each round's nanoseconds an operation."""
    samples: list[list[int]] = [[] for _ in teams]
    for plan in (plan for team in teams for plan in team):
        plan.exchanges.run(plan.before, len(plan.exchanges))
    for _ in range(min(ROUNDS_OF_THREADS, limits.iterations // LEAST_SAMPLES)):
        for index, team in random.sample([*enumerate(teams)], len(teams)):
            start = time.monotonic_ns()
            done = _work_together(team, limits.seconds / 3 / ROUNDS_OF_THREADS)
            samples[index].append(round((time.monotonic_ns() - start) / done))
    return samples
