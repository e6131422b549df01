# SPDX-License-Identifier: Apache-2.0
"""What samples allow one to say: whether two means differ, and how far a ratio of medians holds."""

import bisect
import functools
import itertools
import math
import operator
import random
import statistics
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import mpmath

from kemcore.benchmark.timing import ROUNDS

_RESAMPLES = 500


def _two_sided_p(t: Any, degrees: float) -> Any:
    if abs(t) > 40 and degrees > 100:  # below 1e-60, where the series converges slowly
        return 0.0
    return mpmath.betainc(degrees / 2, 0.5, 0, degrees / (degrees + t * t), regularized=True)


@functools.cache
def critical_t(degrees: int) -> float:
    return float(
        mpmath.findroot(
            lambda t: _two_sided_p(t, degrees) - 0.05, (1.9, 13), solver="illinois", tol=1e-12
        )
    )


class Welch(NamedTuple):
    t: float
    p: float


def welch(a: list[int], b: list[int]) -> Welch | None:
    """Whether two means differ, without assuming equal variances. None without any variance."""
    if min(len(a), len(b)) < 2 or not any(
        spreads := [statistics.variance(x) / len(x) for x in (a, b)]
    ):
        return None
    t = (statistics.fmean(a) - statistics.fmean(b)) / math.sqrt(sum(spreads))
    degrees = sum(spreads) ** 2 / (spreads[0] ** 2 / (len(a) - 1) + spreads[1] ** 2 / (len(b) - 1))
    return Welch(t, float(_two_sided_p(t, degrees)))


class Interval(NamedTuple):
    """With 95% confidence."""

    low: float
    high: float


def _median_of(blocks: Sequence[Sequence[int]], candidates: Sequence[int]) -> int:
    """Of sorted blocks, without merging them."""
    half = sum(map(len, blocks)) / 2

    def count_up_to(value: int) -> int:
        return sum(bisect.bisect_right(block, value) for block in blocks)

    return candidates[bisect.bisect_left(candidates, half, key=count_up_to)]


@functools.lru_cache(512)
def _resampled_medians(samples: tuple[int, ...], count: int) -> list[int]:
    """Every contestant gets the same draws, which keeps the rounds of two of them in pairs."""
    edges = [len(samples) * number // count for number in range(count + 1)]
    blocks = [sorted(samples[start:end]) for start, end in itertools.pairwise(edges)]
    candidates = sorted(samples)
    draws = random.Random(count)
    medians = (_median_of(draws.choices(blocks, k=count), candidates) for _ in range(_RESAMPLES))
    return [max(median, 1) for median in medians]


def interval_of(
    ratio: float, formula: Callable[..., float], sides: Sequence[Sequence[int]]
) -> Interval | None:
    """For a ratio that the formula makes of the sides' medians. A side without samples is exact.

    Samples that were taken together are alike, so the bootstrap draws whole rounds of them.
    """
    count = min(ROUNDS, *(len(side) or ROUNDS for side in sides))
    if count < 2 or not any(sides):
        return None
    medians = [
        _resampled_medians(tuple(side), count) if side else [1] * _RESAMPLES for side in sides
    ]
    spread = statistics.stdev(math.log(formula(*draw)) for draw in zip(*medians, strict=True))
    margin = math.exp(min(critical_t(count - 1) * spread * math.sqrt(count / (count - 1)), 50))
    return Interval(ratio / margin, ratio * margin)


def ratio_interval(ratio: float, above: Sequence[int], below: Sequence[int]) -> Interval | None:
    """For the ratio of two medians."""
    return interval_of(ratio, operator.truediv, (above, below))
