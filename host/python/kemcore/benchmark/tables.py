# SPDX-License-Identifier: Apache-2.0
"""A run as tables, for the terminal and for the report."""

import functools
import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from kemcore.benchmark.projection import PUBLISHED_SOURCES
from kemcore.benchmark.results import Result, Run

USUAL = "ML-KEM-768"  # where one set stands for all
MTUS = (576, 1280, 1500, 9000)
ROUND_TRIPS_MS = (1, 20, 100)
TCP_IP_HEADER_BYTES = 52
USUAL_MTU = 1500
LINE_MBIT = 10
FIRST_WINDOW_PACKETS = 10  # RFC 6928
NO_DIFFERENCE = "no difference shown"
_MOST_DIGITS = 6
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


def number(value: object, digits: int = 3) -> str:
    """That many significant digits, or all before the point."""
    if isinstance(value, float) and 1e-9 < abs(value) < math.inf:
        return f"{value:,.{max(0, digits - 1 - math.floor(math.log10(abs(value))))}f}"
    if isinstance(value, int | float):
        return f"{value:,.0f}"
    return "" if value is None else str(value)


def p_value(p: float | None) -> str | None:
    if p is None:
        return None
    return "<0.001" if p < 0.001 else f"{p:.3f}"


def interval(low: float | None, high: float | None) -> str:
    """Of a ratio. It takes more digits where three would round its ends to each other, or to 1."""
    if not (low and high):
        return ""
    for digits in range(3, _MOST_DIGITS + 1):
        rounded = {f"{each:.{digits}g}" for each in (low, high, 1)}
        if len(rounded) == 3:
            return f"{number(low, digits)} to {number(high, digits)}"
    return f"{number(low)} to {number(high)}"


def shows_a_difference(r: Result) -> bool:
    """From its peer. A saved run of version 1 has no intervals."""
    holds_1 = bool(r.speedup_low and r.speedup_high and r.speedup_low <= 1 <= r.speedup_high)
    return bool(r.speedup) and not holds_1 and round(r.speedup or 0, 2) != 1


def _speedup(r: Result) -> str:
    if not r.speedup:
        return ""
    return f"{number(r.speedup)}×" if shows_a_difference(r) else NO_DIFFERENCE


def table_of(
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


WHAT: Columns = {"Scheme": lambda r: r.scheme, "Operation": lambda r: r.operation}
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
    "Speed-up": lambda r: _speedup(r) if r.on != r.against else None,
    "Its 95% interval": lambda r: interval(r.speedup_low, r.speedup_high),
    "Welch p": lambda r: p_value(r.welch_p),
}


def accelerated(run: Run) -> dict[str, list[Result]]:
    """ML-KEM's rows for each link or device."""
    groups: dict[str, list[Result]] = {}
    for r in run.of("mlkem"):
        if r.role == "accelerated":
            groups.setdefault(f"{r.on}, {r.kind}", []).append(r)
    return groups


def split_in_parts(run: Run) -> dict[str, list[Result]]:
    """The usual set's rows, for each link whose time is a sum of core, link and host."""
    return {
        label: [r for r in rows if r.scheme == USUAL]
        for label, rows in accelerated(run).items()
        if all(r.host_us for r in rows)
    }


def _headline(run: Run) -> Iterator[Table]:
    def cell(rows: list[Result], first: Result) -> str:
        return next(
            (
                number(r.time_us) + (f" ({_speedup(r)})" if r.speedup else "")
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
    yield from table_of(
        f"ML-KEM on the accelerator, {kinds}: µs{gains}",
        _SEEDS_NOTE if has_seed_rows else "",
        next(iter(groups.values()), []),
        WHAT,
        figures,
    )


def _mlkem(run: Run) -> Iterator[Table]:
    rows = run.of("mlkem")
    yield from _headline(run)
    yield from table_of(
        "ML-KEM, measured",
        "The speed-up is of medians, and Welch's t-test of means, against the fastest CPU peer. "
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
        WHAT | _ON,
        _STATISTICS,
    )
    yield from table_of(
        f"Speed-ups over the fastest CPU peer, {USUAL}",
        "A projection's interval is that of the peer's median alone.",
        (
            r
            for group in accelerated(run).values()
            for r in group
            if r.scheme == USUAL and r.speedup
        ),
        _ON | _KIND | {"Operation": lambda r: r.operation},
        {name: _STATISTICS[name] for name in ("Speed-up", "Its 95% interval")},
    )
    yield from table_of(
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
    yield from table_of(
        "Other CPUs, published",
        PUBLISHED_SOURCES,
        published,
        _ON | WHAT,
        {"Cycles": lambda r: r.cpu_cycles, "µs": lambda r: r.time_us},
    )


def rates_by(rows: Iterable[Result], against: str) -> dict[str, dict[int, float]]:
    """For each contestant, by "workers" or by "batch"."""
    rates: dict[str, dict[int, float]] = {}
    for r in rows:
        if (count := getattr(r, against)) and r.per_second:
            group = f"{r.scheme} on " * (r.suite == "tls")
            rates.setdefault(f"{group}{r.on}, {r.kind}", {})[count] = r.per_second
    return rates


def _grid(title: str, note: str, cells: dict[str, dict[Any, float]]) -> Iterator[Table]:
    columns = dict.fromkeys(column for row in cells.values() for column in row)
    rows = [[label, *(number(row.get(c)) for c in columns)] for label, row in cells.items()]
    if rows:
        yield Table(title, note, ["On", *map(str, columns)], rows, 1)


def _boards(run: Run) -> Iterator[Table]:
    times: dict[str, dict[str, float]] = {}
    for r in run.of("boards"):
        times.setdefault(f"{r.on}, {r.kind}", {})[r.operation] = r.time_us or 0
    note = "With many callers, each of which waits for its answer, the time is between answers."
    yield from _grid(f"{USUAL} on each board: µs", note, times)


def packets(flights: Sequence[int], mtu: int) -> int:
    return sum(math.ceil(flight / (mtu - TCP_IP_HEADER_BYTES)) for flight in flights)


def handshake_ms(r: Result, round_trip_ms: float, mtu: int = USUAL_MTU) -> float:
    """A trip for TCP and one for TLS, and more for a flight that outgrows TCP's first window."""
    flights = r.flight_bytes or []
    windows = (math.log2(packets([flight], mtu) / FIRST_WINDOW_PACKETS + 1) for flight in flights)
    trips = 2 + sum(max(0, math.ceil(count) - 1) for count in windows)
    line_bytes = sum(flights) + TCP_IP_HEADER_BYTES * packets(flights, mtu)
    return trips * round_trip_ms + line_bytes * 8 / LINE_MBIT / 1000 + (r.time_us or 0) / 1000


def _tls(run: Run) -> Iterator[Table]:
    def at_mtu(mtu: int, r: Result) -> int:
        return packets(r.flight_bytes or (), mtu)

    def at_delay(ms: int, r: Result) -> str:
        return f"{handshake_ms(r, ms):.2f}"

    wanted = ("Median µs", "Mean", "±95%", "p99", "Speed-up", "Its 95% interval", "Welch p")
    figures = {name: _STATISTICS[name] for name in wanted}
    figures["Bytes"] = lambda r: sum(r.flight_bytes or ())
    figures |= {f"Packets at {mtu}": functools.partial(at_mtu, mtu) for mtu in MTUS}
    figures |= {f"ms at {ms} ms": functools.partial(at_delay, ms) for ms in ROUND_TRIPS_MS}
    note = (
        "Both ends, in one thread, with a P-256 certificate. Packets at each MTU and times at each "
        f"round trip are projected; the times add TCP's trip and TLS's, at {LINE_MBIT} Mbit."
    )
    yield from table_of(
        "TLS 1.3 handshakes on the loopback",
        note,
        (r for r in run.of("tls") if r.time_us),
        {"Group": lambda r: r.scheme} | _ON | _KIND,
        figures,
    )


def of_run(run: Run) -> Iterator[Table]:
    yield from _mlkem(run)
    for suite, title in {
        "classical": "Classical schemes, measured",
        "postquantum": "Other post-quantum schemes, measured",
        "hybrid": "Hybrid encryption with AES-192-GCM, whole and in parts, measured",
    }.items():
        yield from table_of(title, "", run.of(suite), WHAT | _ON, _STATISTICS)
    yield from table_of(
        "Sizes in bytes, measured",
        "Files are PEM, for liboqs of the bare key. Of an ML-KEM private key, kemcore saves the "
        "seed, and OpenSSL the seed and dk. Peak memory is what one key and one exchange add, "
        "code included.",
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
    for way in ("workers", "batch"):
        title = f"{USUAL} resident decapsulations a second, by {way}"
        yield from _grid(title, "", rates_by(run.of("scaling"), way))
    yield from _tls(run)
    yield from _grid("TLS handshakes a second, by threads", "", rates_by(run.of("tls"), "workers"))
    yield from _boards(run)


def about(runs: dict[str, Run]) -> Table:
    facts = dict.fromkeys(fact for run in runs.values() for fact in run.about)
    rows = [[fact, *(run.about.get(fact, "") for run in runs.values())] for fact in facts]
    return Table("Machine and method", "", ["", *runs], rows, 1 + len(runs))
