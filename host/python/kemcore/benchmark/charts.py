# SPDX-License-Identifier: Apache-2.0
"""A run's charts. A projected figure is always hatched or dashed."""

import io
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import LogLocator, NullFormatter

from kemcore.benchmark.counterparts import counterparts
from kemcore.benchmark.results import Result, Run
from kemcore.benchmark.tables import USUAL, number, split_in_parts

BLUE = "#0072b2"
ORANGE = "#e69f00"
GREEN = "#009e73"
GREY = "#999999"
# Two rows of three: with the key sent, and without.
_LATENCY_PANELS = (
    *("keygen", "encaps", "decaps"),
    *("keygen_public", "decaps_resident", "decaps_seed"),
)
_STYLE = {
    "font.size": 9,
    "svg.hashsalt": "kemcore",
    "svg.fonttype": "none",
    "text.parse_math": False,
    "font.family": "sans-serif",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "hatch.color": "white",
}

# By the end of an operation's name: its line's style, and what the legend adds.
_FORMS = {
    "": ("-", ""),
    "_resident": (":", ", key kept"),
    "_public": ("-.", ", seed sent"),
    "_seed": ("-.", ", seed sent"),
}


class Chart(NamedTuple):
    name: str
    svg: str


def _label(r: Result) -> str:
    return f"{r.on} ({r.kind})"


def _panels(
    title: str, count: int, height: float, *, share: bool = True, rows: int = 1
) -> tuple[Figure, Sequence[Axes]]:
    figure = Figure((10, height), layout="constrained")
    figure.suptitle(title, fontweight="bold")
    return figure, list(figure.subplots(rows, count, sharey=share, squeeze=False).flat)


def _logarithmic(axes: Axes, which: str, label: str, base: int = 10) -> None:
    getattr(axes, f"set_{which}scale")("log", base=base)
    axis = getattr(axes, f"{which}axis")
    axis.set_major_formatter(lambda value, _: f"{value:,.10g}")
    axis.set_minor_formatter(NullFormatter())
    axis.set_label_text(label)


def _bars(axes: Axes, labels: Sequence[str], rows: dict[str, Result]) -> None:
    for place, label in enumerate(labels):
        if (r := rows.get(label)) and r.time_us:
            colour = GREY if r.kind == "published" else ORANGE if r.role == "accelerated" else BLUE
            bar = axes.barh(place, r.time_us, color=colour, hatch="///" * (r.kind == "projected"))
            axes.bar_label(bar, [number(r.time_us)], padding=2, fontsize=8)
    _logarithmic(axes, "x", "µs, on a log scale")
    axes.xaxis.set_major_locator(LogLocator(base=100))
    axes.xaxis.set_minor_locator(LogLocator(base=10))
    times = [r.time_us for r in rows.values() if r.time_us] or [1]
    axes.set_xlim(min(1, *times), 8 * max(times))
    axes.set_yticks(range(len(labels)), labels)
    axes.set_ylim(len(labels) - 0.4, -0.6)


def _latency(run: Run) -> Iterator[tuple[str, Figure]]:
    rows = [r for r in run.of("mlkem") if r.scheme == USUAL]
    if not rows:
        return
    labels = list(
        dict.fromkeys(
            _label(r)
            for r in sorted(rows, key=lambda r: (r.role != "accelerated", r.kind == "published"))
        )
    )
    height = 1.9 + 0.4 * len(labels)
    figure, panels = _panels(f"{USUAL}: time for one operation", 3, height, rows=2)
    for axes, operation in zip(panels, _LATENCY_PANELS, strict=True):
        shown = {_label(r): r for r in rows if r.operation == operation}
        for counterpart in counterparts(operation):
            on_cpus = (r for r in rows if r.operation == counterpart and r.role != "accelerated")
            shown |= {_label(r): r for r in on_cpus}
        _bars(axes, labels, shown)
        axes.set_title(operation)
    yield "latency", figure


def _other_schemes(run: Run) -> Iterator[tuple[str, Figure]]:
    others = [
        r
        for r in run.of("classical") + run.of("postquantum")
        if r.operation not in ("sign", "verify")
    ]
    if not others:
        return
    # The other schemes' keys are already imported, so a resident figure comes last and counts.
    fastest = (r for r in run.of("mlkem") if r.kind == "measured" and r.on == r.against)
    best = sorted(fastest, key=lambda r: r.operation.endswith("_resident"))
    rows = [
        r
        for r in best + others
        if any(o.scheme == r.scheme and o.operation != "keygen" for o in best + others)
    ]
    labels = list(dict.fromkeys(r.scheme for r in rows))
    figure, panels = _panels(
        "Key establishment on this CPU, in each scheme's fastest library (measured)",
        3,
        1.3 + 0.22 * len(labels),
    )
    for axes, verbs in zip(
        panels, (("keygen",), ("encaps", "encrypt"), ("decaps", "decrypt")), strict=True
    ):
        _bars(axes, labels, {r.scheme: r for r in rows if r.operation.startswith(verbs)})
        axes.set_title(" or ".join(verbs))
    yield "schemes", figure


def _distributions(run: Run) -> Iterator[tuple[str, Figure]]:
    rows = [r for r in run.of("mlkem") if r.scheme == USUAL and r.samples_ns]
    if not rows:
        return
    figure, panels = _panels(f"{USUAL}: the share of samples within each time (measured)", 3, 3.2)
    for axes, operation in zip(panels, ("keygen", "encaps", "decaps"), strict=True):
        for r in (r for r in rows if r.operation.startswith(operation)):
            us = sorted(ns / 1000 for ns in r.samples_ns or ())
            colour = f"C{list(dict.fromkeys(each.on for each in rows)).index(r.on)}"
            style, remark = _FORMS[r.operation.removeprefix(operation)]
            axes.step(
                us,
                [100 * (i + 1) / len(us) for i in range(len(us))],
                style,
                where="post",
                color=colour,
                label=r.on + remark,
            )
        _logarithmic(axes, "x", "µs, on a log scale")
        axes.set_title(operation)
    panels[0].set_ylabel("%")
    figure.legend(
        *panels[-1].get_legend_handles_labels(), loc="outside right center", frameon=False
    )
    yield "distributions", figure


def _shares(run: Run) -> Iterator[tuple[str, Figure]]:
    groups = split_in_parts(run)
    if not groups:
        return
    parts = {"core": ORANGE, "link": BLUE, "host": GREEN}
    figure, panels = _panels(f"{USUAL}: where the time goes", len(groups), 2.8)
    for axes, (label, rows) in zip(panels, groups.items(), strict=True):
        left = [0.0] * len(rows)
        for part, colour in parts.items():
            widths = [max(0, getattr(r, f"{part}_us") or 0) for r in rows]
            axes.barh(
                [r.operation for r in rows],
                widths,
                left=left,
                color=colour,
                hatch="///" * (rows[0].kind == "projected"),
            )
            left = [a + b for a, b in zip(left, widths, strict=True)]
        axes.set(title=label, xlabel="µs", ylim=(len(rows) - 0.4, -0.6))
    figure.legend(
        handles=[Patch(color=c, label=part) for part, c in parts.items()],
        loc="outside right center",
        frameon=False,
    )
    yield "shares", figure


def _scaling(run: Run) -> Iterator[tuple[str, Figure]]:
    rows = run.of("scaling")
    if not (ways := [way for way in ("workers", "batch") if any(getattr(r, way) for r in rows)]):
        return
    figure, panels = _panels(f"{USUAL}: resident decapsulations a second", len(ways), 3.6)
    for axes, way in zip(panels, ways, strict=True):
        for index, label in enumerate(dict.fromkeys(map(_label, rows))):
            if line := [r for r in rows if _label(r) == label and getattr(r, way)]:
                style = "--" if line[0].kind == "projected" else "-"
                axes.plot(
                    [getattr(r, way) for r in line],
                    [r.per_second or 0 for r in line],
                    f"C{index % 10}o{style}",
                    markersize=3,
                    label=label,
                )
        _logarithmic(axes, "x", {"workers": "threads", "batch": "batch size"}[way], base=2)
        _logarithmic(axes, "y", "")
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside right center", frameon=False)
    yield "scaling", figure


def of_run(run: Run) -> list[Chart]:
    charts = []
    with matplotlib.rc_context(_STYLE):
        for draw in (_latency, _shares, _distributions, _scaling, _other_schemes):
            for name, figure in draw(run):
                if draw in (_latency, _shares, _scaling) and "board" in run.about:
                    figure.supxlabel(f"Board: {run.about['board']}", fontsize=8)
                figure.savefig(
                    svg := io.StringIO(),
                    format="svg",
                    metadata=dict.fromkeys(("Date", "Creator", "Format", "Type")),
                )
                charts.append(Chart(name, svg.getvalue()))
    return charts
