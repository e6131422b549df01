# SPDX-License-Identifier: Apache-2.0
"""Saved runs side by side, each later one against the first."""

import dataclasses
import functools
from collections.abc import Iterator
from typing import NamedTuple

from kemcore.benchmark import tables
from kemcore.benchmark.inference import ratio_interval, welch
from kemcore.benchmark.results import Result, Run, as_csv
from kemcore.benchmark.tables import Columns, Table

# Of a run's facts, those that say which machine it was, and how that fared. The rest are versions
# and settings.
_OF_THE_MACHINE = ("date", "machine", "cores", "system", "load", "throttled", "energy sensor")


class Change(NamedTuple):
    """A row's time against that of the same row in the first run. These are the CSV's names."""

    times_first: float | None = None
    times_first_low: float | None = None
    times_first_high: float | None = None
    welch_p_against_first: float | None = None


def cost_us(r: Result) -> float | None:
    """Of one operation."""
    if r.batch and r.time_us:
        return r.time_us / r.batch
    is_a_rate = r.batch or r.workers
    return 1e6 / r.per_second if is_a_rate and r.per_second else r.time_us


def place_of(r: Result) -> str:
    """Only a real device's link, since its port or address differs between machines."""
    return r.on.partition(":")[0] if r.role == "accelerated" and r.kind == "measured" else r.on


def _key(r: Result) -> tuple[object, ...]:
    return dataclasses.replace(r, on=place_of(r)).key


def _change(first: Result | None, later: Result) -> Change:
    if not first or not (before := cost_us(first)) or not (after := cost_us(later)):
        return Change()
    samples = (later.samples_ns or [], first.samples_ns or [])
    test = welch(*samples)
    interval = ratio_interval(after / before, *samples) if all(samples) else None
    low, high = interval or (None, None)
    return Change(after / before, low, high, test.p if test else None)


class Comparison:
    def __init__(self, runs: dict[str, Run]) -> None:
        self.runs = runs
        self._rows = {name: {_key(r): r for r in run.results} for name, run in runs.items()}
        (_, first), *later = self._rows.items()
        self._changes = {
            name: {key: _change(first.get(key), r) for key, r in rows.items()}
            for name, rows in later
        }

    def differences(self) -> Iterator[str]:
        for fact, *values in tables.about(self.runs).rows:
            if fact not in _OF_THE_MACHINE and len(set(values)) > 1:
                each = (f"{v or 'none'} in {n}" for n, v in zip(self.runs, values, strict=True))
                yield f"They differ in {fact}: {'; '.join(each)}."

    def _change(self, name: str, r: Result) -> Change:
        return self._changes.get(name, {}).get(_key(r), Change())

    def _figures(self) -> Columns:
        def cost(name: str, r: Result) -> float | None:
            return cost_us(own) if (own := self._rows[name].get(_key(r))) else None

        def ratio(name: str, r: Result) -> float | None:
            return self._change(name, r).times_first

        def interval(name: str, r: Result) -> str:
            _, low, high, _ = self._change(name, r)
            return (
                tables.NO_DIFFERENCE
                if low and high and low <= 1 <= high
                else tables.interval(low, high)
            )

        def p(name: str, r: Result) -> str | None:
            return tables.p_value(self._change(name, r).welch_p_against_first)

        figures: Columns = {f"{name}, µs": functools.partial(cost, name) for name in self.runs}
        for name in self._changes:
            figures[f"{name} / first"] = functools.partial(ratio, name)
            figures[f"{name}, 95% interval"] = functools.partial(interval, name)
            figures[f"{name}, Welch p"] = functools.partial(p, name)
        return figures

    def tables(self) -> Iterator[Table]:
        timed = {
            _key(r): r
            for run in self.runs.values()
            for r in run.results
            if cost_us(r) and r.kind != "published"
        }
        labels = tables.WHAT | {
            "On": place_of,
            "Figure": lambda r: r.kind,
            "Workers": lambda r: r.workers,
            "Batch": lambda r: r.batch,
        }
        for suite in dict.fromkeys(r.suite for r in timed.values()):
            rows = (r for r in timed.values() if r.suite == suite)
            title = f"{suite}: time for one operation"
            yield from tables.table_of(title, "", rows, labels, self._figures())
        yield from self._memory()

    def _memory(self) -> Iterator[Table]:
        def peak_kb(name: str, r: Result) -> int | None:
            return own.peak_memory_kb if (own := self._rows[name].get(_key(r))) else None

        sized = {_key(r): r for run in self.runs.values() for r in run.of("sizes")}
        labels: Columns = {"Scheme": lambda r: r.scheme, "On": place_of}
        figures: Columns = {f"{name}, kB": functools.partial(peak_kb, name) for name in self.runs}
        yield from tables.table_of(
            "sizes: peak memory, measured", "", sized.values(), labels, figures
        )

    def to_csv(self) -> str:
        return as_csv(
            [
                {"run": name} | row | self._change(name, result)._asdict()
                for name, run in self.runs.items()
                for result, row in zip(run.results, run.spreadsheet_rows(), strict=True)
            ]
        )
