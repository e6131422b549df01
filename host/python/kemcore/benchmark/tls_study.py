# SPDX-License-Identifier: Apache-2.0
"""The suite `tls`: handshakes with and without kemcore's provider, or projected for it."""

import contextlib
import itertools
import os
import statistics
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from kemcore import openssl_config
from kemcore.benchmark import apart, tls
from kemcore.benchmark.inference import interval_of
from kemcore.benchmark.peers import Peers
from kemcore.benchmark.results import Result
from kemcore.benchmark.target import Target
from kemcore.benchmark.timing import Limits, Plan, Timing
from kemcore.device import Device, ParameterSet
from kemcore.errors import KemcoreError

IN_A_HANDSHAKE = ("keygen_public", "encaps", "decaps_seed")  # what the provider asks for
# The client keeps the key that it made, so imports none.
_OPENSSL_S_OWN = ("keygen", "encaps", "decaps_resident")
WITH_THREADS = ("X25519", "X25519MLKEM768")

_WHERE_BIKE_IS = "it needs oqs-provider, built with BIKE, in OpenSSL's folder or $OPENSSL_MODULES"


@contextlib.contextmanager
def _nameless_file(text: str) -> Iterator[str]:
    """A path by which a child can read the text. No file is left if a signal ends the run."""
    with tempfile.TemporaryFile() as file:
        file.write(os.fsencode(text))
        file.flush()
        yield f"/proc/{os.getpid()}/fd/{file.fileno()}"


def handshakes_and_their_ml_kem(
    crypto_path: str,
    contestants: Sequence[tls.Contestant],
    prefixes: list[str],
    sizes: list[int],
    limits: Sequence[Any],
) -> tuple[list[Timing], list[list[int]]]:
    """OpenSSL's ML-KEM of those sizes takes turns with them, since projections subtract it."""
    peers = Peers([Path(prefix) for prefix in prefixes])
    beside: list[Plan] = []
    with contextlib.ExitStack() as held:
        for size in sizes:
            plans: dict[str, Plan] = {}
            for scheme in peers.ml_kem(ParameterSet(size)):
                if scheme.on == "OpenSSL":
                    plans |= scheme.plans(held.enter_context(scheme.one_key()))
            beside += [plans[name] for name in _OPENSSL_S_OWN]
        return tls.handshakes(crypto_path, contestants, beside, Limits(*limits))


class TlsStudy:
    def __init__(self, target: Target, peers: Peers, limits: Limits) -> None:
        self._target = target
        self._peers = peers
        self._limits = limits

    def perform(self, thread_counts: list[int]) -> list[Result]:
        groups = self._offered_groups()
        plain = [(group, "") for group in groups]
        if device := self._target.real_device:
            return self._with_the_provider(device, plain, thread_counts)
        return self._rows(plain, thread_counts)

    def _in_a_child(self, function: Any, *arguments: object) -> Any:
        path = str(self._peers.crypto_path)
        return apart.run(function, path, *arguments, LD_PRELOAD=path, OPENSSL_CONF=os.devnull)

    def _offered_groups(self) -> list[str]:
        groups: list[str] = self._in_a_child(tls.offered, [*tls.GROUPS])
        if bikes := [g for g in tls.GROUPS if g.startswith("bike") and g not in groups]:
            self._peers.missing.append(f"TLS with {', '.join(bikes)}: {_WHERE_BIKE_IS}")
        if not groups:
            raise apart.CannotRunError("this OpenSSL has none of the groups")
        return groups

    def _row(self, contestant: tls.Contestant, threads: int | None = None) -> Result:
        group, config = contestant
        on, role = (self._target.name, "accelerated") if config else ("OpenSSL", "optimised")
        return Result("tls", group, "handshake", on, "measured", role, workers=threads)

    def _one_at_a_time(self, contestants: Sequence[tls.Contestant]) -> list[Result]:
        rows = [*map(self._row, contestants)]
        to_project = [r for r in rows if tls.GROUPS[r.scheme] and self._target.projected_links]
        sizes = sorted({tls.GROUPS[row.scheme] for row in to_project})
        prefixes = [str(prefix) for prefix in self._peers.prefixes]
        as_lists, flights = self._in_a_child(
            handshakes_and_their_ml_kem, contestants, prefixes, sizes, self._limits
        )
        timings = itertools.starmap(Timing, as_lists)
        for row, flight_bytes in zip(rows, flights, strict=True):
            row.record(next(timings)).flight_bytes = flight_bytes
        openssl_ns = {size: [next(timings).samples_ns for _ in _OPENSSL_S_OWN] for size in sizes}
        for row in to_project:
            rows += self._projected(row, openssl_ns[tls.GROUPS[row.scheme]])
        return rows

    def _rows(self, contestants: Sequence[tls.Contestant], counts: list[int]) -> list[Result]:
        rows = self._one_at_a_time(contestants)
        threaded = [each for each in contestants if each[0] in WITH_THREADS]
        teams = self._in_a_child(tls.handshakes_in_threads, threaded, counts, self._limits)
        for (each, count), samples in zip(itertools.product(threaded, counts), teams, strict=True):
            rows.append(self._row(each, count).record_rate(samples))
        return rows

    def _with_the_provider(
        self, device: Device, plain: list[tls.Contestant], counts: list[int]
    ) -> list[Result]:
        before = device.info().decapsulations
        text = openssl_config.config_for(device.name, timeout=self._target.timeout)
        with _nameless_file(text) as config:
            offloaded = [(group, config) for group, _ in plain if tls.GROUPS[group]]
            try:
                rows = self._rows(plain + offloaded, counts)
            except apart.CannotRunError as error:  # this machine has just set them up plain
                raise KemcoreError(f"TLS through the provider failed: {error}") from None
        wanted = sum(len(row.samples_ns or ()) for row in rows if row.role == "accelerated")
        if device.info().decapsulations - before < wanted:
            raise KemcoreError("the device's counters show that OpenSSL did not offload")
        return rows

    def _projected(self, plain: Result, openssl_ns: list[list[int]]) -> Iterator[Result]:
        alg = ParameterSet(tls.GROUPS[plain.scheme])
        for link in (link for link in self._target.projected_links if not link.batched):
            device_us = sum(self._target.split(alg, name, link).total_us for name in IN_A_HANDSHAKE)
            yield projected_handshake(plain, openssl_ns, link.name, device_us)


def projected_handshake(
    plain: Result, openssl_ns: list[list[int]], link: str, device_us: float
) -> Result:
    """The plain handshake, with OpenSSL's three operations exchanged for the device's."""

    def speedup(handshake_ns: float, *operations_ns: float) -> float:
        rest_ns = max(handshake_ns - sum(operations_ns), 0)
        return handshake_ns / (rest_ns + 1000 * device_us)

    sides = [plain.samples_ns or [], *openssl_ns]
    row = Result("tls", plain.scheme, "handshake", link, "projected", "accelerated")
    row.against = plain.on
    row.against_us = plain.time_us
    row.speedup = speedup(*(statistics.median(side) for side in sides))
    row.speedup_low, row.speedup_high = interval_of(row.speedup, speedup, sides) or (None, None)
    row.time_us = (plain.time_us or 0) / row.speedup
    row.per_second = 1e6 / row.time_us
    row.flight_bytes = plain.flight_bytes
    return row
