# SPDX-License-Identifier: Apache-2.0
"""A run's results, and their files."""

import csv
import dataclasses
import io
import json
import math
import statistics
import types
import typing
from dataclasses import dataclass, field
from typing import Any

from kemcore.benchmark.inference import critical_t, ratio_interval, welch
from kemcore.benchmark.timing import Timing
from kemcore.errors import KemcoreError

FORMAT = "kemcore-bench"
VERSION = 2  # which added fields to 1
MAX_BYTES = 200_000_000
_ALWAYS_IN_CSV = ("samples", "board")


@dataclass
class Result:
    """One row. What does not apply, or could not be read, is None and is left out of files."""

    suite: str
    scheme: str
    operation: str
    on: str  # an implementation, a device, a link, or someone else's machine
    kind: str  # measured, projected, simulated or published
    role: str  # accelerated; or on a CPU, optimised or plain
    time_us: float | None = None  # where measured, the median; in a batch's row, of the whole batch
    per_second: float | None = None  # operations, also in a batch's row
    mean_us: float | None = None
    stdev_us: float | None = None
    ci95_us: float | None = None  # half the width of the mean's interval
    p90_us: float | None = None
    p99_us: float | None = None
    cpu_us: float | None = None
    cpu_cycles: float | None = None
    energy_uj: float | None = None
    core_us: float | None = None
    link_us: float | None = None
    host_us: float | None = None
    core_cycles: int | None = None
    link_bytes: int | None = None
    against: str | None = None  # the fastest CPU peer, like for like
    against_us: float | None = None
    speedup: float | None = None
    speedup_low: float | None = None  # its 95% interval
    speedup_high: float | None = None
    welch_t: float | None = None
    welch_p: float | None = None
    workers: int | None = None
    batch: int | None = None
    public_bytes: int | None = None
    private_bytes: int | None = None
    message_bytes: int | None = None
    public_file_bytes: int | None = None
    private_file_bytes: int | None = None
    peak_memory_kb: int | None = None
    flight_bytes: list[int] | None = None
    # Each sample is of a call, of a batch, or the mean of a round of threads.
    samples_ns: list[int] | None = None

    @property
    def key(self) -> tuple[object, ...]:
        return self.suite, self.scheme, self.operation, self.on, self.kind, self.workers, self.batch

    @property
    def is_on_the_runs_board(self) -> bool:
        return self.role == "accelerated" and self.suite != "boards"

    def record(self, timing: Timing) -> "Result":
        us = [ns / 1000 for ns in timing.samples_ns]
        percentiles = statistics.quantiles(us, n=100, method="inclusive")
        self.samples_ns = timing.samples_ns
        self.time_us = statistics.median(us)
        self.mean_us = statistics.fmean(us)
        self.stdev_us = statistics.stdev(us)
        self.ci95_us = critical_t(len(us) - 1) * self.stdev_us / math.sqrt(len(us))
        self.p90_us = percentiles[89]
        self.p99_us = percentiles[98]
        self.per_second = 1e6 / self.mean_us
        self.cpu_us = timing.cpu_ns / 1000 / len(us)
        self.cpu_cycles = timing.cpu_cycles / len(us) or None
        self.energy_uj = timing.watts * self.mean_us if timing.watts else None
        return self

    def record_rate(self, samples_ns: list[int], operations_in_each: int = 1) -> "Result":
        self.samples_ns = samples_ns
        self.per_second = operations_in_each * 1e9 / statistics.median(samples_ns)
        return self

    def set_speedup(self, speedup: float, peer_ns: list[int], own_ns: list[int]) -> None:
        self.speedup = speedup
        if interval := ratio_interval(speedup, peer_ns, own_ns):
            self.speedup_low, self.speedup_high = interval

    def set_against(self, peer: "Result") -> None:
        self.against = peer.on
        self.against_us = peer.time_us
        self.speedup = (peer.time_us or 0) / (self.time_us or 1)
        if peer is self:
            return
        self.set_speedup(self.speedup, peer.samples_ns or [], self.samples_ns or [])
        if test := welch(self.samples_ns or [], peer.samples_ns or []):
            self.welch_t, self.welch_p = test


def _present(result: Result) -> dict[str, Any]:
    return {name: value for name, value in vars(result).items() if value is not None}


@dataclass
class Run:
    about: dict[str, str]  # the machine, the software, the device and the method
    notes: list[str] = field(default_factory=list)
    results: list[Result] = field(default_factory=list)

    def of(self, suite: str) -> list[Result]:
        return [result for result in self.results if result.suite == suite]

    def to_json(self) -> str:
        head = json.dumps(
            {"format": FORMAT, "version": VERSION, "about": self.about, "notes": self.notes},
            indent=1,
        )
        rows = ",\n".join(f"  {json.dumps(_present(result))}" for result in self.results)
        return f'{head[:-2]},\n "results": [\n{rows}\n ]\n}}\n'

    def spreadsheet_rows(self) -> list[dict[str, Any]]:
        """With the count of each result's samples in their place."""
        return [
            vars(result)
            | {"samples_ns": None, "samples": len(result.samples_ns or ()) or None}
            | {"board": self.about.get("board") if result.is_on_the_runs_board else None}
            for result in self.results
        ]

    def to_csv(self) -> str:
        return as_csv(self.spreadsheet_rows())


def as_csv(rows: list[dict[str, Any]]) -> str:
    """Without the columns that no row has."""
    names = [
        name
        for name in dict.fromkeys(name for row in rows for name in row)
        if name in _ALWAYS_IN_CSV or any(row.get(name) is not None for row in rows)
    ]
    writer = csv.DictWriter(text := io.StringIO(), names, extrasaction="ignore")
    writer.writeheader()
    writer.writerows({name: _cell(value) for name, value in row.items()} for row in rows)
    return text.getvalue()


def _cell(value: object) -> object:
    """A spreadsheet would run text that starts like a formula."""
    if isinstance(value, list):
        return " ".join(map(str, value))
    return f"'{value}" if isinstance(value, str) and value.startswith(tuple("=+-@\t\r")) else value


class RunFileError(KemcoreError):
    pass


def _fits(value: Any, hint: Any) -> bool:
    inner = typing.get_args(hint)
    if isinstance(hint, types.UnionType):
        return any(_fits(value, each) for each in inner)
    if inner:
        items = value.values() if isinstance(value, dict) else value
        return isinstance(value, typing.get_origin(hint)) and all(
            _fits(item, inner[-1]) for item in items
        )
    if hint in (int, float):
        return isinstance(value, int | hint) and abs(value) < 1e30
    return isinstance(value, hint)


def load(data: bytes) -> Run:
    if len(data) > MAX_BYTES:
        raise RunFileError("it is over 200 MB")
    try:
        saved = json.loads(data)
    except (ValueError, RecursionError) as error:
        raise RunFileError(f"it is not JSON, as `kemcore bench --json` writes: {error}") from None
    if not isinstance(saved, dict) or saved.get("format") != FORMAT:
        raise RunFileError("it is not a run that `kemcore bench --json` saved")
    if saved.get("version") not in range(1, VERSION + 1):
        raise RunFileError(
            f"its format is version {saved.get('version')!a:.20}, and this kemcore reads "
            f"up to {VERSION}"
        )
    try:
        run = Run(saved["about"], saved["notes"], [Result(**row) for row in saved["results"]])
    except (KeyError, TypeError) as error:
        raise RunFileError(
            f"it is damaged: a field is missing or unknown ({str(error)!a})"
        ) from None
    parts: list[Run | Result] = [run, *run.results]
    for each in parts:
        for declared in dataclasses.fields(each):
            if not _fits(getattr(each, declared.name), declared.type):
                raise RunFileError(f"it is damaged: a value of {declared.name} has the wrong type")
    if not run.results:
        raise RunFileError("it has no results")
    if len({result.key for result in run.results}) < len(run.results):
        raise RunFileError("it is damaged: it has a row twice")
    if any(min(r.time_us or 0, r.per_second or 0, r.speedup or 0) < 0 for r in run.results):
        raise RunFileError("it is damaged: a time or a rate is negative")
    return run
