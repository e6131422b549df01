# SPDX-License-Identifier: Apache-2.0
"""The studies. Each lists its work first, so that a progress bar knows how much there is."""

import contextlib
import datetime
import functools
import os
import platform
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor

from tqdm import tqdm

from kemcore import descriptors, openssl_config
from kemcore.benchmark import apart, machine, projection, sensors, tls
from kemcore.benchmark.counterparts import counterparts
from kemcore.benchmark.native import WrongResultError
from kemcore.benchmark.on_device import FromASeed, InASlot, OnDevice
from kemcore.benchmark.openssl import MlKemFromBytes
from kemcore.benchmark.peers import Peers
from kemcore.benchmark.results import Result, Run, welch
from kemcore.benchmark.scheme import Scheme
from kemcore.benchmark.target import Target
from kemcore.benchmark.timing import WARM_UP_ROUNDS, Limits, Plan, Timing, measure
from kemcore.cycles import OPERATIONS
from kemcore.device import Device, ParameterSet
from kemcore.errors import KemcoreError

Task = tuple[str, Callable[[], Iterable[Result]]]

USUAL = ParameterSet.ML_KEM_768
SCALED = "decaps_resident"  # the operation whose throughput is studied
IN_A_HANDSHAKE = ("keygen_public", "encaps", "decaps_seed")  # what the provider asks for
FULL_BATCH = 512
BATCHES = (1, 2, 4, 8, 16, 32, 64, 128, 256, FULL_BATCH)
# Ends in time for Ctrl-C to erase its key. A smaller one would overstate the CPU time.
SIMULATED_BATCH = 128


@contextlib.contextmanager
def _nameless_file(text: str) -> Iterator[str]:
    """A path by which a child can read the text. No file is left if a signal ends the run."""
    with tempfile.TemporaryFile() as file:
        file.write(os.fsencode(text))
        file.flush()
        yield f"/proc/{os.getpid()}/fd/{file.fileno()}"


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

    def _time(self, suite: str, scheme: Scheme) -> Iterator[Result]:
        with scheme.one_key() as key:
            for operation, plan in scheme.plans(key).items():
                timing = measure(plan, self.limits, self.sensor)
                row = self._row(suite, scheme, operation).record(timing)
                if row.role == "accelerated" and isinstance(scheme, OnDevice):
                    self.target.split_measured(row, scheme.alg)
                yield row

    def _timing(self, suite: str, schemes: Iterable[Scheme]) -> Iterator[Task]:
        return ((f"{s.name} on {s.on}", functools.partial(self._time, suite, s)) for s in schemes)

    def mlkem(self) -> Iterator[Task]:
        for alg in ParameterSet:
            yield from self._timing("mlkem", self.peers.ml_kem(alg))
            yield from self._timing("mlkem", self._with_key_sent(alg))
            yield from self._timing("mlkem", self._with_key_resident(alg))
            yield from self._timing("mlkem", self._with_seed_sent(alg))
        if self.target.name.startswith("udp:"):
            yield "the host's share of a batch", self._host_cost
        yield "the core's cycles", self._projected
        yield "published figures", projection.published

    def _host_cost(self) -> Iterator[Result]:
        """Its CPU time is the host's own even where the board is simulated. Its rate is not."""
        scheme = InASlot(USUAL, self.target.device, self.peers.reference)
        size = FULL_BATCH if self.target.real_device else min(FULL_BATCH, SIMULATED_BATCH)
        with scheme.one_key() as key:
            timing = measure(scheme.batch_plan(key, size), self.limits)
        operations = size * len(timing.samples_ns)
        row = self._row("host", scheme, SCALED)
        row.batch = size
        row.cpu_us = timing.cpu_ns / 1000 / operations
        if self.target.real_device:
            row.per_second = operations * 1e9 / sum(timing.samples_ns)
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
        yield row

    def _projected(self) -> Iterator[Result]:
        for link in self.target.projected_links:
            for alg in ParameterSet:
                yield from (
                    self.target.project("mlkem", alg, operation, link) for operation in OPERATIONS
                )

    def classical(self) -> Iterator[Task]:
        return self._timing("classical", self.peers.classical())

    def postquantum(self) -> Iterator[Task]:
        return self._timing("postquantum", self.peers.post_quantum())

    def hybrid(self) -> Iterator[Task]:
        return self._timing("hybrid", self.peers.hybrid(*self._with_key_resident(USUAL)))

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
        cores = len(os.sched_getaffinity(0))
        counts = sorted({cores, *(2**n for n in range(max(cores, 2).bit_length() + 1))})
        optimised = [scheme for scheme in self.peers.ml_kem(USUAL) if scheme.optimised]
        on_cpu = [scheme for scheme in optimised if not isinstance(scheme, MlKemFromBytes)]
        for scheme in [*on_cpu, *self._with_key_resident(USUAL)]:
            for count in counts:
                label = f"{count} workers on {scheme.on}"
                yield label, functools.partial(self._workers, scheme, count)
        for resident in self._with_key_resident(USUAL):
            for size in BATCHES:
                yield f"batches of {size}", functools.partial(self._batch, resident, size)
        yield "projected throughput", functools.partial(self._projected_scaling, counts)

    def _workers(self, scheme: Scheme, count: int) -> Iterator[Result]:
        """Threads, each with a key of its own; on a device, which has few slots, they share one."""

        def work(plan: Plan) -> int:
            done = 0
            while not done or time.monotonic() < deadline:
                plan.exchanges.run([plan.timed, *plan.after], len(plan.exchanges))
                done += len(plan.exchanges)
            return done

        row = self._row("scaling", scheme, SCALED)
        row.workers = count
        with contextlib.ExitStack() as held, ThreadPoolExecutor(count) as pool:
            if isinstance(scheme, InASlot):
                keys = [held.enter_context(scheme.one_key())] * count
            else:
                keys = [held.enter_context(scheme.one_key()) for _ in range(count)]
            plans = [scheme.plans(key)[scheme.verbs.receive] for key in keys]
            for plan in plans:
                plan.exchanges.run(plan.before, len(plan.exchanges))
            start = time.monotonic()
            deadline = start + self.limits.seconds / 3
            operations = sum(pool.map(work, plans))
            row.per_second = operations / (time.monotonic() - start)
        yield row

    def _batch(self, scheme: InASlot, size: int) -> Iterator[Result]:
        with scheme.one_key() as key:
            timing = measure(scheme.batch_plan(key, size), self.limits)
        row = self._row("scaling", scheme, SCALED).record(timing)
        row.batch = size
        row.per_second = size * (row.per_second or 0)
        yield row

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
        for group, size in tls.GROUPS.items():
            if self.peers.crypto and (self.peers.has_ml_kem or not size):
                yield f"TLS with {group}", functools.partial(self._tls, group, size)

    def _handshakes(self, row: Result, config: str) -> Result:
        path = str(self.peers.crypto_path)
        timing, row.flight_bytes = apart.run(
            apart.handshakes, path, row.scheme, self.limits, LD_PRELOAD=path, OPENSSL_CONF=config
        )
        return row.record(Timing(*timing))

    def _tls(self, group: str, size: int) -> Iterator[Result]:
        row = Result("tls", group, "handshake", "OpenSSL", "measured", "optimised")
        plain = self._handshakes(row, os.devnull)
        yield plain
        if size and self.target.real_device:
            yield self._offloaded_handshakes(group, self.target.real_device)
        if size and self.target.projected_links:
            yield from self._projected_handshakes(plain, ParameterSet(size))

    def _offloaded_handshakes(self, group: str, device: Device) -> Result:
        row = Result("tls", group, "handshake", device.name, "measured", "accelerated")
        before = device.info().decapsulations
        text = openssl_config.config_for(device.name, timeout=self.target.timeout)
        with _nameless_file(text) as config:
            try:
                self._handshakes(row, config)
            except apart.CannotRunError as error:  # this machine has just run them plain
                raise KemcoreError(f"TLS through the provider failed: {error}") from None
        offloaded = device.info().decapsulations - before
        if offloaded < len(row.samples_ns or ()):
            raise KemcoreError("the device's counters show that OpenSSL did not offload")
        return row

    def _projected_handshakes(self, plain: Result, alg: ParameterSet) -> Iterator[Result]:
        """The plain handshake, with OpenSSL's three operations exchanged for the device's."""
        in_openssl = [scheme for scheme in self.peers.ml_kem(alg) if scheme.on == "OpenSSL"]
        us = {r.operation: r.time_us or 0 for scheme in in_openssl for r in self._time("", scheme)}
        # The client keeps the key that it made, and so has none to import.
        rest_us = (plain.time_us or 0) - us["keygen"] - us["encaps"] - us["decaps_resident"]
        for link in self.target.projected_links:
            if link.batched:
                continue
            splits = [self.target.split(alg, name, link) for name in IN_A_HANDSHAKE]
            row = Result("tls", plain.scheme, "handshake", link.name, "projected", "accelerated")
            row.time_us = rest_us + sum(split.total_us for split in splits)
            row.per_second = 1e6 / row.time_us
            row.flight_bytes = plain.flight_bytes
            yield row

    @descriptors.above_standard()
    def perform(self, names: Sequence[str]) -> Run:
        throttling = machine.throttling()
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
                    raise KemcoreError(f"{label}: {error}") from None
                except apart.CannotRunError as error:
                    missing.append(f"{label}, which failed here: {error}")
        lacking = [f"Missing: {peer}" for peer in (*self.peers.missing, *missing)]
        if not self.run.results:
            raise KemcoreError(". ".join(["there is nothing to measure", *lacking]))
        _compare_with_the_fastest_peer(self.run.of("mlkem") + self.run.of("tls"))

        self.run.about = {
            "date": datetime.datetime.now(datetime.timezone.utc).strftime("%Y-%m-%d %H:%M UTC"),
            **machine.describe(throttling),
            "kemcore commit": projection.build_facts()["commit"],
            "Python": platform.python_version(),
            **self.peers.versions,
            **self.target.describe(),
            "method": f"{self.limits.iterations:,} iterations or {self.limits.seconds:g} s, "
            f"after up to {WARM_UP_ROUNDS} to warm up; every result checked",
            **({"energy sensor": str(self.sensor.path)} if self.sensor else {}),
        }
        self.run.notes = [*self.target.notes(), *lacking]
        return self.run


def _compare_with_the_fastest_peer(results: list[Result]) -> None:
    on_cpu = [r for r in results if r.kind == "measured" and r.role != "accelerated"]
    for row in results:
        alike = counterparts(row.operation)
        peers = [r for r in on_cpu if r.scheme == row.scheme and r.operation in alike]
        if row.kind == "published" or not any(r.role == "optimised" for r in peers):
            continue
        best = min(peers, key=lambda r: r.time_us or 0)
        row.against = best.on
        row.against_us = best.time_us
        row.speedup = (best.time_us or 0) / (row.time_us or 1)
        if row is not best and (test := welch(row.samples_ns or [], best.samples_ns or [])):
            row.welch_t, row.welch_p = test
