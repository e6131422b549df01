# SPDX-License-Identifier: Apache-2.0
"""A run in words."""

import dataclasses
from collections.abc import Iterator

from kemcore.benchmark.projection import ETHERNET_BATCHED
from kemcore.benchmark.results import Result, Run
from kemcore.benchmark.tables import NO_DIFFERENCE, USUAL, accelerated, number, shows_a_difference

QUESTION = "On this machine, with this device, what should I offload?"

_IN_WORDS = {
    "keygen": "KeyGen",
    "encaps": "Encaps",
    "decaps": "Decaps",
    "encaps_resident": "Encaps with a resident key",
    "decaps_resident": "Decaps with a resident key",
    "keygen_public": "KeyGen of a key that is kept as its seed",
    "decaps_seed": "Decaps from a seed",
}


def _wins(r: Result) -> bool:
    return shows_a_difference(r) and (r.speedup or 0) > 1


def _span(margins: list[float]) -> str:
    return " to ".join(dict.fromkeys(number(each) for each in (min(margins), max(margins))))


def _listed(words: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(words[:-1]), words[-1]]))


def _gains_by_link(run: Run) -> Iterator[str]:
    for group in accelerated(run).values():
        rows = [r for r in group if r.scheme == USUAL and r.link_bytes]
        if not (won := [*filter(_wins, rows)]):
            continue
        names = [_IN_WORDS.get(r.operation, r.operation) for r in won]
        what = "everything" if won == rows else _listed(names)
        is_batched = won[0].on == ETHERNET_BATCHED.name
        how = "In batches over Ethernet" if is_batched else f"Over {won[0].on}"
        gain = _span([r.speedup or 0 for r in won])
        yield f"{how}, offload {what}: {gain} times the speed of one CPU core, {won[0].kind}."
        if is_batched:
            yield "By that projection, the datagrams keep up to one core busy meanwhile."


def _gains_of_measured_batches(run: Run) -> Iterator[str]:
    for r in run.of("host"):
        in_version_1 = (r.per_second or 0) * (r.against_us or 0) / 1e6
        if _wins(row := dataclasses.replace(r, speedup=r.speedup or in_version_1)):
            yield (
                f"In batches over {r.on}, offload {_IN_WORDS['decaps_resident']}: "
                f"{number(row.speedup)} times the speed of one CPU core, for {number(r.cpu_us)} µs "
                "of the host's own time each, measured."
            )


def answer(run: Run) -> list[str]:
    """To QUESTION."""
    rows = [r for group in accelerated(run).values() for r in group]
    if not rows:
        return ["This run cannot tell: that takes the suite mlkem, and a device other than cpu."]
    if not any(r.speedup for r in rows):
        return ["This run cannot tell: it found no optimised ML-KEM to compare with."]
    has_measured_batches = any(r.per_second for r in run.of("host"))
    untried = ["Of batches, only that of resident Decaps was timed."] * has_measured_batches
    if gains := [*_gains_by_link(run), *_gains_of_measured_batches(run)]:
        rest = "single calls" if has_measured_batches else "calls"
        return [
            *gains,
            f"Leave other {rest} on the CPU, unless you need custody of keys.",
            *untried,
        ]
    return [
        f"Nothing, for speed: no call of {USUAL} was shown to be faster on the device, "
        f"{rows[0].kind}. Offload only for custody of keys.",
        *untried,
    ]


def _host_s_share(run: Run) -> Iterator[str]:
    for r in run.of("host"):
        cost = f"A batched resident Decaps takes {number(r.cpu_us)} µs of this host's CPU, measured"
        if r.against_us:
            cost += (
                f": {(r.cpu_us or 0) / r.against_us:.0%} of {r.against}'s {number(r.against_us)}"
            )
        yield f"{cost}."
        if r.per_second:
            rate = f"In a batch, {r.on} does {number(r.per_second)} a second"
            if r.against_us:
                rate += f", as {number(r.per_second * r.against_us / 1e6)} CPU cores do"
            yield f"{rate}, measured."


def _score(rows: list[Result]) -> Iterator[str]:
    def which(count: int) -> str:
        return "every operation" if count == len(rows) else f"{count} of {len(rows)} operations"

    gains = [r.speedup or 1 for r in rows if shows_a_difference(r)]
    ours = "offloading" if rows[0].link_bytes else "before any link, the core"
    margins = {ours: [g for g in gains if g > 1], "the CPU": [1 / g for g in gains if g < 1]}
    for who, by in margins.items():
        if by:
            yield f"{who} wins {which(len(by))}, by {_span(by)} times"
    if draws := len(rows) - len(gains):
        yield f"{NO_DIFFERENCE} in {which(draws)}"


def verdicts(run: Run) -> Iterator[str]:
    yield from _host_s_share(run)
    for label, rows in accelerated(run).items():
        if not (compared := [r for r in rows if r.speedup]):
            yield "No speed-up is given: no optimised ML-KEM was at hand to compare with."
            return
        yield f"{label}: {'; '.join(_score(compared))}."


def warnings(run: Run) -> list[str]:
    """What bears on whether the answer holds."""
    found = [note for note in run.notes if note.startswith(("Warning", "STALE"))]
    if any(r.speedup for r in run.of("mlkem")) and not any(r.on == "liboqs" for r in run.results):
        found.append("Without liboqs, which can be 3 times as fast as OpenSSL, speed-ups flatter.")
    return found


def details(run: Run) -> list[str]:
    return [*verdicts(run), *(note for note in run.notes if note not in warnings(run))]
