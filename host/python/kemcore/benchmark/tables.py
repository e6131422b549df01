# SPDX-License-Identifier: Apache-2.0
"""A run as tables, for the terminal and for the report."""

import functools
import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from kemcore.benchmark.projection import PUBLISHED_SOURCES
from kemcore.benchmark.results import Result, Run, welch

USUAL = "ML-KEM-768"  # where one set stands for all
MTUS = (576, 1280, 1500, 9000)
ROUND_TRIPS_MS = (1, 20, 100)
TCP_IP_HEADER_BYTES = 52
_SEEDS_NOTE = (
    "keygen_public and decaps_seed are sent the key's seed. A CPU keeps dk instead, "
    "so they stand against its plain KeyGen and Decaps."
)

Columns = dict[str, Callable[[Result], object]]


class Table(NamedTuple):
    title: str
    note: str
    header: list[str]
    rows: list[list[str]]
    labels: int  # how many columns, from the left, are words

    def as_text(self) -> str:
        lines = [[printable(cell) for cell in line] for line in (self.header, *self.rows)]
        widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
        align = ["<"] * self.labels + [">"] * (len(widths) - self.labels)
        body = (
            "  ".join(f"{c:{a}{w}}" for c, a, w in zip(line, align, widths, strict=True)).rstrip()
            for line in lines
        )
        return "\n".join(filter(None, [printable(self.title), *body, printable(self.note)]))


def printable(text: str) -> str:
    """A saved run may come from anyone, and must not command the terminal."""
    return "".join(c if c.isprintable() else "?" for c in text)


def number(value: object) -> str:
    """Three significant digits, or all before the point."""
    if isinstance(value, float) and 1e-9 < abs(value) < math.inf:
        return f"{value:,.{max(0, 2 - math.floor(math.log10(abs(value))))}f}"
    if isinstance(value, int | float):
        return f"{value:,.0f}"
    return "" if value is None else str(value)


def _p(p: float | None) -> str | None:
    if p is None:
        return None
    return "<0.001" if p < 0.001 else f"{p:.3f}"


def _table(
    title: str, note: str, results: Iterable[Result], labels: Columns, figures: Columns
) -> Iterator[Table]:
    """Without the columns that no row has; and not at all, without rows."""
    results = list(results)
    cells = {name: [number(get(r)) for r in results] for name, get in (labels | figures).items()}
    if shown := {name: column for name, column in cells.items() if any(column)}:
        yield Table(
            title,
            note,
            [*shown],
            [[*row] for row in zip(*shown.values(), strict=True)],
            len(shown.keys() & labels),
        )


_WHAT: Columns = {"Scheme": lambda r: r.scheme, "Operation": lambda r: r.operation}
_ON: Columns = {"On": lambda r: r.on}
_KIND: Columns = {"Figure": lambda r: r.kind}
_STATISTICS: Columns = {
    "Median µs": lambda r: r.time_us,
    "Mean": lambda r: r.mean_us,
    "±95%": lambda r: r.ci95_us,
    "SD": lambda r: r.stdev_us,
    "p90": lambda r: r.p90_us,
    "p99": lambda r: r.p99_us,
    "Per s": lambda r: r.per_second,
    "n": lambda r: len(r.samples_ns or ()) or None,
    "CPU µs": lambda r: r.cpu_us,
    "CPU cycles": lambda r: r.cpu_cycles,
    "Energy µJ": lambda r: r.energy_uj,
    "Welch p": lambda r: _p(r.welch_p),
}


def accelerated(run: Run) -> dict[str, list[Result]]:
    """ML-KEM's rows for each link or device."""
    groups: dict[str, list[Result]] = {}
    for r in run.of("mlkem"):
        if r.role == "accelerated":
            groups.setdefault(f"{r.on}, {r.kind}", []).append(r)
    return groups


def _wins(who: str, margins: list[float], of: int) -> str:
    which = "every operation" if len(margins) == of else f"{len(margins)} of {of} operations"
    return f"{who} wins {which}, by {number(min(margins))} to {number(max(margins))} times"


def split_in_parts(run: Run) -> dict[str, list[Result]]:
    """The usual set's rows, for each link whose time is a sum of core, link and host."""
    return {
        label: [r for r in rows if r.scheme == USUAL]
        for label, rows in accelerated(run).items()
        if all(r.host_us for r in rows)
    }


def verdicts(run: Run) -> Iterator[str]:
    for r in run.of("host"):
        cost = f"A batched resident Decaps takes {number(r.cpu_us)} µs of this host's CPU, measured"
        peer = (
            r.against_us
            and f": {(r.cpu_us or 0) / r.against_us:.0%} of {r.against}'s {number(r.against_us)}"
        )
        yield f"{cost}{peer or ''}."
        if r.per_second:
            cores = (
                r.against_us and f", as {number(r.per_second * r.against_us / 1e6)} CPU cores do"
            )
            yield f"In a batch, {r.on} does {number(r.per_second)} a second{cores or ''}, measured."
    if any(r.speedup for r in run.of("mlkem")) and not any(r.on == "liboqs" for r in run.results):
        yield "Without liboqs, which can be 3 times as fast as OpenSSL, the speed-ups flatter."
    for label, rows in accelerated(run).items():
        if not (gains := [r.speedup for r in rows if r.speedup]):
            yield "No speed-up is given: no optimised ML-KEM was at hand to compare with."
            return
        ours = "offloading" if rows[0].link_bytes else "before any link, the core"
        margins = {ours: [g for g in gains if g > 1], "the CPU": [1 / g for g in gains if g <= 1]}
        sides = (_wins(who, by, len(gains)) for who, by in margins.items() if by)
        yield f"{label}: {'; '.join(sides)}."


def _headline(run: Run) -> Iterator[Table]:
    def cell(rows: list[Result], first: Result) -> str:
        return next(
            (
                number(r.time_us) + (f" ({number(r.speedup)}×)" if r.speedup else "")
                for r in rows
                if r.key[:3] == first.key[:3]
            ),
            "",
        )

    groups = accelerated(run)
    figures: Columns = {
        "Fastest CPU, measured": lambda r: r.against and f"{r.against} {number(r.against_us)}"
    }
    figures |= {rows[0].on: functools.partial(cell, rows) for rows in groups.values()}
    kinds = " and ".join(sorted({rows[0].kind for rows in groups.values()}))
    gains = ", and speed-up over one CPU core" * any(r.speedup for r in run.results)
    has_seed_rows = any(r.operation == "decaps_seed" for r in run.results)
    yield from _table(
        f"ML-KEM on the accelerator, {kinds}: µs{gains}",
        _SEEDS_NOTE if has_seed_rows else "",
        next(iter(groups.values()), []),
        _WHAT,
        figures,
    )


def _mlkem(run: Run) -> Iterator[Table]:
    rows = run.of("mlkem")
    yield from _headline(run)
    yield from _table(
        "ML-KEM, measured",
        "Welch's t-test is against the fastest CPU peer. "
        "A resident key stands against one already imported.",
        sorted(
            (r for r in rows if r.kind == "measured"),
            key=lambda r: (
                len(r.scheme),
                r.scheme,
                not r.operation.startswith("keygen"),
                r.operation[:1] != "e",
                r.operation,
            ),
        ),
        _WHAT | _ON,
        _STATISTICS,
    )
    yield from _table(
        f"Where the time goes, {USUAL}",
        "",
        (r for group in split_in_parts(run).values() for r in group),
        _ON | _KIND | {"Operation": lambda r: r.operation},
        {
            "Cycles": lambda r: r.core_cycles,
            "Bytes": lambda r: r.link_bytes,
            "Core µs": lambda r: r.core_us,
            "Link µs": lambda r: r.link_us,
            "Host µs": lambda r: r.host_us,
            "Total µs": lambda r: r.time_us,
        },
    )
    published = (r for r in rows if r.kind == "published")
    yield from _table(
        "Other CPUs, published",
        PUBLISHED_SOURCES,
        published,
        _ON | _WHAT,
        {"Cycles": lambda r: r.cpu_cycles, "µs": lambda r: r.time_us},
    )


def _scaling(run: Run, against: str) -> Iterator[Table]:
    rates: dict[str, dict[int, float | None]] = {}
    for r in run.of("scaling"):
        if count := getattr(r, against):
            rates.setdefault(f"{r.on}, {r.kind}", {})[count] = r.per_second
    if counts := sorted({count for row in rates.values() for count in row}):
        rows = [
            [label, *(number(row.get(count)) for count in counts)] for label, row in rates.items()
        ]
        yield Table(
            f"{USUAL} resident decapsulations a second, by {against}",
            "",
            ["On", *map(str, counts)],
            rows,
            1,
        )


def packets(flights: Sequence[int], mtu: int) -> int:
    return sum(math.ceil(flight / (mtu - TCP_IP_HEADER_BYTES)) for flight in flights)


def _tls(run: Run) -> Iterator[Table]:
    def at_mtu(mtu: int, r: Result) -> int:
        return packets(r.flight_bytes or (), mtu)

    def at_delay(ms: int, r: Result) -> str:
        return f"{2 * ms + (r.time_us or 0) / 1000:.2f}"

    figures = {name: _STATISTICS[name] for name in ("Median µs", "Mean", "±95%", "p99", "Welch p")}
    figures["Bytes"] = lambda r: sum(r.flight_bytes or ())
    figures |= {f"Packets at {mtu}": functools.partial(at_mtu, mtu) for mtu in MTUS}
    figures |= {f"ms at {ms} ms": functools.partial(at_delay, ms) for ms in ROUND_TRIPS_MS}
    note = (
        "Both ends, in one thread, with a P-256 certificate. Packets at each MTU and times at each "
        "round trip are projected; the times add one trip for TCP and one for TLS."
    )
    yield from _table(
        "TLS 1.3 handshakes on the loopback",
        note,
        run.of("tls"),
        {"Group": lambda r: r.scheme} | _ON | _KIND,
        figures,
    )


def of_run(run: Run) -> Iterator[Table]:
    yield from _mlkem(run)
    for suite, title in {
        "classical": "Classical schemes, measured",
        "postquantum": "Other post-quantum schemes, measured",
        "hybrid": "Hybrid encryption with AES-192-GCM, measured",
    }.items():
        yield from _table(title, "", run.of(suite), _WHAT | _ON, _STATISTICS)
    yield from _table(
        "Sizes in bytes, measured",
        "Files are PEM. Peak memory is what one key and one exchange add, code included.",
        run.of("sizes"),
        {"Scheme": lambda r: r.scheme} | _ON,
        {
            "Public": lambda r: r.public_bytes,
            "Private": lambda r: r.private_bytes,
            "Ciphertext or signature": lambda r: r.message_bytes,
            "Public file": lambda r: r.public_file_bytes,
            "Private file": lambda r: r.private_file_bytes,
            "Peak kB": lambda r: r.peak_memory_kb,
        },
    )
    yield from _scaling(run, "workers")
    yield from _scaling(run, "batch")
    yield from _tls(run)


def about(runs: dict[str, Run]) -> Table:
    facts = dict.fromkeys(fact for run in runs.values() for fact in run.about)
    rows = [[fact, *(run.about.get(fact, "") for run in runs.values())] for fact in facts]
    return Table("Machine and method", "", ["", *runs], rows, 1 + len(runs))


def side_by_side(runs: dict[str, Run]) -> Iterator[Table]:
    """Each later run against the first."""
    indexed = {
        name: {r.key: r for r in run.results if r.kind != "published"} for name, run in runs.items()
    }
    (_, base), *others = indexed.items()

    def cost(rows: dict[tuple[object, ...], Result], r: Result) -> float | None:
        if not (found := rows.get(r.key)):
            return None
        return (
            1e6 / found.per_second
            if (found.batch or found.workers) and found.per_second
            else found.time_us
        )

    def ratio(rows: dict[tuple[object, ...], Result], r: Result) -> float | None:
        first = cost(base, r)
        this = cost(rows, r)
        return this / first if first and this else None

    def p(rows: dict[tuple[object, ...], Result], r: Result) -> str | None:
        test = welch(*(x[r.key].samples_ns or [] if r.key in x else [] for x in (base, rows)))
        return _p(test.p if test else None)

    figures: Columns = {
        f"{name}, µs": functools.partial(cost, rows) for name, rows in indexed.items()
    }
    for name, rows in others:
        figures |= {
            f"{name} / first": functools.partial(ratio, rows),
            f"{name}, Welch p": functools.partial(p, rows),
        }
    everything = {
        key: r for rows in indexed.values() for key, r in rows.items() if r.time_us or r.per_second
    }
    labels = _WHAT | _ON | _KIND | {"Workers": lambda r: r.workers, "Batch": lambda r: r.batch}
    for suite in dict.fromkeys(r.suite for r in everything.values()):
        yield from _table(
            f"{suite}: time for one operation",
            "",
            (r for r in everything.values() if r.suite == suite),
            labels,
            figures,
        )
