# SPDX-License-Identifier: Apache-2.0
"""The studies. Each lists its work first, so that a progress bar knows how much there is."""

import contextlib
import datetime
import functools
import os
import platform
import statistics
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence

from tqdm import tqdm

from kemcore import descriptors
from kemcore.benchmark import apart, boards, machine, native, projection, sensors
from kemcore.benchmark.counterparts import counterparts
from kemcore.benchmark.native import WrongResultError
from kemcore.benchmark.on_device import FromASeed, InASlot, OnDevice
from kemcore.benchmark.openssl import MlKemFromBytes
from kemcore.benchmark.peers import Peers
from kemcore.benchmark.results import Result, Run
from kemcore.benchmark.scheme import Scheme
from kemcore.benchmark.target import Target
from kemcore.benchmark.timing import ROUNDS, WARM_UP_CALLS, Limits, Plan, measure, measure_teams
from kemcore.benchmark.tls_study import TlsStudy
from kemcore.cycles import OPERATIONS
from kemcore.device import ParameterSet
from kemcore.errors import KemcoreError

Task = tuple[str, Callable[[], Iterable[Result]]]

USUAL = ParameterSet.ML_KEM_768
SCALED = "decaps_resident"  # the operation whose throughput is studied
MOST_CALLERS = 64  # threads that each wait for the device
_TLS_THREADS_AT_LEAST = 16
_TLS_THREADS_AT_MOST = 64  # each has two sockets for each contestant
FULL_BATCH = 512
BATCHES = (1, 2, 4, 8, 16, 32, 64, 128, 256, FULL_BATCH)
# Ends in time for Ctrl-C to erase its key. A smaller one would overstate the CPU time.
SIMULATED_BATCH = 128


def _thread_counts(at_least: int = 0) -> list[int]:
    """The count of cores, and the powers of two up to twice that."""
    cores = len(os.sched_getaffinity(0))
    most = max(2 * cores, 4, at_least)
    return sorted({cores, *(2**n for n in range(most.bit_length()))})


class Suites:
    def __init__(self, target: Target, peers: Peers, limits: Limits) -> None:
        self.target = target
        self.peers = peers
        self.limits = limits
        self.sensor = sensors.find()
        self.run = Run({})

    def _row(self, suite: str, scheme: Scheme, operation: str) -> Result:
        if scheme.on == self.target.name:
            role = "accelerated"
        elif scheme.optimised:
            role = "optimised"
        else:
            role = "plain"
        return Result(suite, scheme.name, operation, scheme.on, "measured", role)

    def _with_key_sent(self, alg: ParameterSet) -> list[OnDevice]:
        """Empty where the device is simulated: that wall time is not the accelerator's."""
        device = self.target.real_device
        return [OnDevice(alg, device, self.peers.reference)] if device else []

    def _with_key_resident(self, alg: ParameterSet) -> list[InASlot]:
        """Empty where the device is simulated."""
        device = self.target.real_device
        return [InASlot(alg, device, self.peers.reference)] if device else []

    def _with_seed_sent(self, alg: ParameterSet) -> list[FromASeed]:
        """Empty where the device is simulated."""
        device = self.target.real_device
        return [FromASeed(alg, device, self.peers.reference)] if device else []

    def _contest(self, suite: str, schemes: Iterable[Scheme]) -> Iterator[Result]:
        schemes = list(schemes)
        with contextlib.ExitStack() as held:
            makers = dict.fromkeys(scheme.key_maker for scheme in schemes)
            keys = {maker: held.enter_context(maker.one_key()) for maker in makers}
            plans = {
                (scheme, operation): plan
                for scheme in schemes
                for operation, plan in scheme.plans(keys[scheme.key_maker]).items()
            }
            timings = measure([*plans.values()], self.limits, self.sensor)
        for (scheme, operation), timing in zip(plans, timings, strict=True):
            row = self._row(suite, scheme, operation).record(timing)
            if row.role == "accelerated" and isinstance(scheme, OnDevice):
                self.target.split_measured(row, scheme.alg)
            yield row

    def mlkem(self) -> Iterator[Task]:
        for alg in ParameterSet:
            on_the_device = (self._with_key_sent, self._with_key_resident, self._with_seed_sent)
            schemes = [*self.peers.ml_kem(alg), *(s for way in on_the_device for s in way(alg))]
            yield alg.label, functools.partial(self._contest, "mlkem", schemes)
        if self.target.name.startswith("udp:"):
            yield "the host's share of a batch", self._host_cost
        yield "the core's cycles", self._projected
        yield "published figures", projection.published

    def _host_cost(self) -> Iterator[Result]:
        """Its CPU time is the host's own even where the board is simulated. Its rate is not."""
        scheme = InASlot(USUAL, self.target.device, self.peers.reference)
        size = FULL_BATCH if self.target.real_device else min(FULL_BATCH, SIMULATED_BATCH)
        with scheme.one_key() as key:
            (timing,) = measure([scheme.batch_plan(key, size)], self.limits)
        operations = size * len(timing.samples_ns)
        row = self._row("host", scheme, SCALED)
        row.batch = size
        row.cpu_us = timing.cpu_ns / 1000 / operations
        if self.target.real_device:
            row.record_rate(timing.samples_ns, size)
        peers = [
            r
            for r in self.run.of("mlkem")
            if r.role == "optimised"
            and r.cpu_us
            and r.scheme == row.scheme
            and r.operation in counterparts(SCALED)
        ]
        if best := min(peers, key=lambda r: r.cpu_us or 0, default=None):
            row.against = best.on
            row.against_us = best.cpu_us
            if self.target.real_device:
                speedup = (best.time_us or 0) * 1000 * size / statistics.median(timing.samples_ns)
                row.set_speedup(speedup, best.samples_ns or [], timing.samples_ns)
        yield row

    def _projected(self) -> Iterator[Result]:
        for link in self.target.projected_links:
            for alg in ParameterSet:
                yield from (
                    self.target.project("mlkem", alg, operation, link) for operation in OPERATIONS
                )

    def classical(self) -> Iterator[Task]:
        yield "classical schemes", lambda: self._contest("classical", self.peers.classical())

    def postquantum(self) -> Iterator[Task]:
        yield "other schemes", lambda: self._contest("postquantum", self.peers.post_quantum())

    def hybrid(self) -> Iterator[Task]:
        schemes = self.peers.hybrid(*self._with_key_resident(USUAL))
        yield "hybrid encryption", lambda: self._contest("hybrid", schemes)

    def sizes(self) -> Iterator[Task]:
        for scheme in self.peers.each_once():
            yield f"{scheme.name}'s sizes", functools.partial(self._sizes, scheme)

    def _sizes(self, scheme: Scheme) -> Iterator[Result]:
        row = self._row("sizes", scheme, "sizes")
        with scheme.one_key() as key:
            vars(row).update(scheme.sizes(key))
        prefixes = [str(prefix) for prefix in self.peers.prefixes]
        row.peak_memory_kb = apart.run(apart.peak_memory_kb, prefixes, scheme.name, scheme.on)
        yield row

    def scaling(self) -> Iterator[Task]:
        yield "threads", self._threads
        for resident in self._with_key_resident(USUAL):
            yield "batches", functools.partial(self._batches, resident)
        counts = _thread_counts(MOST_CALLERS)
        yield "projected throughput", functools.partial(self._projected_scaling, counts)

    def _threads(self) -> Iterator[Result]:
        """Each has a key of its own; on a device, which has few slots, they share one."""
        optimised = [scheme for scheme in self.peers.ml_kem(USUAL) if scheme.optimised]
        on_cpu = [scheme for scheme in optimised if not isinstance(scheme, MlKemFromBytes)]
        teams: dict[tuple[Scheme, int], list[Plan]] = {}
        with contextlib.ExitStack() as held:
            for scheme in [*on_cpu, *self._with_key_resident(USUAL)]:
                if isinstance(scheme, InASlot):
                    counts = _thread_counts(MOST_CALLERS)
                    keys = [held.enter_context(scheme.one_key())] * max(counts)
                else:
                    counts = _thread_counts()
                    keys = [held.enter_context(scheme.one_key()) for _ in range(max(counts))]
                plans = [scheme.plans(key)[scheme.verbs.receive] for key in keys]
                teams |= {(scheme, count): plans[:count] for count in counts}
            measured = measure_teams([*teams.values()], self.limits)
        for (scheme, count), samples_ns in zip(teams, measured, strict=True):
            row = self._row("scaling", scheme, SCALED).record_rate(samples_ns)
            row.workers = count
            yield row

    def _batches(self, scheme: InASlot) -> Iterator[Result]:
        with scheme.one_key() as key:
            timings = measure([scheme.batch_plan(key, size) for size in BATCHES], self.limits)
        for size, timing in zip(BATCHES, timings, strict=True):
            row = self._row("scaling", scheme, SCALED).record(timing)
            row.batch = size
            yield row.record_rate(timing.samples_ns, size)

    def _projected_scaling(self, counts: Sequence[int]) -> Iterator[Result]:
        for link in (link for link in self.target.projected_links if not link.batched):
            split = self.target.split(USUAL, SCALED, link)
            row = functools.partial(
                Result, "scaling", USUAL.label, SCALED, link.name, "projected", "accelerated"
            )
            for count in counts:
                yield row(per_second=1e6 / split.threads_interval_us(count), workers=count)
            for size in BATCHES:
                yield row(per_second=1e6 * size / split.batch_us(size), batch=size)

    def tls(self) -> Iterator[Task]:
        if self.peers.crypto:
            study = TlsStudy(self.target, self.peers, self.limits)
            counts = [n for n in _thread_counts(_TLS_THREADS_AT_LEAST) if n <= _TLS_THREADS_AT_MOST]
            yield "TLS", lambda: study.perform(counts)

    def boards(self) -> Iterator[Task]:
        yield "each board", boards.rows

    @descriptors.above_standard()
    def perform(self, names: Sequence[str]) -> Run:
        watch = machine.Watch()
        missing = []
        tasks: list[Task] = [task for name in names for task in getattr(self, name)()]
        is_watched = sys.stderr is not None and sys.stderr.isatty()
        layout = "{bar:30} {n}/{total} {desc}"
        with tqdm(tasks, leave=False, disable=not is_watched, bar_format=layout) as bar:
            for label, task in bar:
                bar.set_description_str(label)
                try:
                    self.run.results += task()
                except WrongResultError as error:
                    raise KemcoreError(f"in {label}: {error}") from None
                except apart.CannotRunError as error:
                    missing.append(f"{label}, which failed here: {error}")
        lacking = [f"Missing: {peer}" for peer in (*self.peers.missing, *missing)]
        if not self.run.results:
            raise KemcoreError(". ".join(["there is nothing to measure", *lacking]))
        _compare_with_the_fastest_peer(self.run.of("mlkem") + self.run.of("tls"))

        self.run.about = {
            "date": datetime.datetime.now(datetime.timezone.utc).strftime("%Y-%m-%d %H:%M UTC"),
            **watch.describe(),
            "kemcore commit": projection.build_facts()["commit"],
            "Python": platform.python_version(),
            **self.peers.versions,
            **self.target.describe(),
            "method": f"{self.limits.iterations:,} iterations or {self.limits.seconds:g} s, "
            f"in {ROUNDS} rounds, after up to {WARM_UP_CALLS} to warm up; every result checked",
            **({"energy sensor": str(self.sensor.path)} if self.sensor else {}),
        }
        self.run.notes = [*watch.warnings(), *self.target.notes(), *lacking, *self._unread()]
        return self.run

    def _unread(self) -> Iterator[str]:
        timed = [row for row in self.run.results if row.mean_us]  # not rates by threads
        if timed and not any(row.cpu_cycles for row in timed):
            yield sensors.why_no_cycles(native.errno_of_counting_cycles())
        if timed and not self.sensor:
            yield sensors.why_no_energy()


def _compare_with_the_fastest_peer(results: list[Result]) -> None:
    results = [row for row in results if row.time_us]
    on_cpu = [r for r in results if r.kind == "measured" and r.role != "accelerated"]
    for row in results:
        alike = counterparts(row.operation)
        peers = [r for r in on_cpu if r.scheme == row.scheme and r.operation in alike]
        is_left_alone = row.kind == "published" or row.against
        if is_left_alone or not any(r.role == "optimised" for r in peers):
            continue
        row.set_against(min(peers, key=lambda r: r.time_us or 0))
