# SPDX-License-Identifier: Apache-2.0
"""Samples an operation's time, within limits on the count and on the seconds."""

import time
from collections.abc import Sequence
from typing import NamedTuple

from kemcore.benchmark.native import CpuUsage, Exchanges, Operation
from kemcore.benchmark.sensors import Sensor

WARM_UP_ROUNDS = 50
LEAST_SAMPLES = 5


class Plan(NamedTuple):
    """What to time. `before` makes its inputs and `after` checks its results, both untimed."""

    exchanges: Exchanges
    timed: Operation
    before: Sequence[Operation] = ()
    after: Sequence[Operation] = ()


class Limits(NamedTuple):
    iterations: int
    seconds: float


class Timing(NamedTuple):
    samples_ns: list[int]
    cpu_ns: int
    cpu_cycles: int
    watts: float | None


def _sample(plan: Plan, limits: Limits, least: int, sensor: Sensor | None = None) -> Timing:
    """Times a few operations back to back, then checks them, and so on."""
    samples: list[int] = []
    used = CpuUsage()
    start = time.monotonic()
    meter = sensor.start() if sensor else None
    count = 1
    while count > 0:
        plan.exchanges.run(plan.before, count)
        samples += plan.exchanges.time(plan.timed, count, used)
        plan.exchanges.run(plan.after, count)
        watts = meter() if meter else None

        spent = time.monotonic() - start
        affordable = int((limits.seconds - spent) / spent * len(samples))
        required = least - len(samples)
        allowed = limits.iterations - len(samples)
        count = min(max(affordable, required), allowed, len(plan.exchanges))
    return Timing(samples, used.nanoseconds, used.cycles, watts)


def measure(plan: Plan, limits: Limits, sensor: Sensor | None = None) -> Timing:
    warm_up = Limits(min(WARM_UP_ROUNDS, limits.iterations), limits.seconds / 10)
    _sample(plan, warm_up, least=1)
    return _sample(plan, limits, LEAST_SAMPLES, sensor)
