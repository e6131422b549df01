# SPDX-License-Identifier: Apache-2.0
"""Charts of saved runs: a group of bars for each row, with a bar for each run."""

from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

from matplotlib import colormaps
from matplotlib.patches import Patch

from kemcore.benchmark import drawing
from kemcore.benchmark.comparison import cost_us, place_of
from kemcore.benchmark.drawing import Chart, Drawn
from kemcore.benchmark.results import Result, Run
from kemcore.benchmark.tables import USUAL, number, printable

_MOST_ROWS = 100
_THREE = {"keygen": ("keygen",), "encaps": ("encaps",), "decaps": ("decaps",)}
_OFFLOADED = {
    name: (name,) for name in ("keygen_public", "encaps", "decaps_resident", "decaps_seed")
}
_SPEED_UP = "speed-up"
_SENDING = ("encaps", "encrypt", "encaps_resident")
_RECEIVING = ("decaps", "decrypt", "decaps_resident")


class Study(NamedTuple):
    name: str
    title: str
    includes: Callable[[Result], bool]
    label: Callable[[Result], str]
    operations: Mapping[str, tuple[str, ...]]  # by their panel's title
    value: Callable[[Result], float | None] = cost_us
    unit: str = "µs"


def _is_usual(r: Result) -> bool:
    return r.suite == "mlkem" and r.scheme == USUAL and r.kind != "published"


_STUDIES = (
    Study("machines", f"{USUAL}: time for one operation", _is_usual, place_of, _THREE),
    Study(
        "speed-ups",
        f"{USUAL}: accelerated, against the same machine's fastest CPU peer",
        lambda r: _is_usual(r) and r.role == "accelerated",
        place_of,
        _OFFLOADED,
        lambda r: r.speedup,
        _SPEED_UP,
    ),
    Study(
        "schemes",
        "Other schemes",
        lambda r: r.suite in ("classical", "postquantum"),
        lambda r: (
            r.scheme + " signatures" * (r.scheme[:3] == "RSA" and r.operation in ("sign", "verify"))
        ),
        {
            "keygen": ("keygen",),
            "send or sign": (*_SENDING, "sign"),
            "receive or verify": (*_RECEIVING, "verify"),
        },
    ),
    Study(
        "hybrid",
        "Hybrid encryption, whole and in parts",
        lambda r: r.suite == "hybrid",
        lambda r: f"{r.scheme} on {place_of(r)}",
        {"encrypt": _SENDING, "decrypt": _RECEIVING},
    ),
    Study(
        "tls",
        "A TLS 1.3 handshake on the loopback",
        lambda r: r.suite == "tls" and r.kind == "measured" and not r.workers,
        lambda r: f"{r.scheme} on {place_of(r)}",
        {"": ("handshake",)},
    ),
    Study(
        "threads",
        "The time between results, by threads",
        lambda r: bool(r.workers) and r.kind == "measured",
        lambda r: f"{r.scheme} {r.operation} on {place_of(r)}, {r.workers}",
        {"": ("decaps_resident", "handshake")},
    ),
    Study(
        "memory",
        "Peak memory for one key and one exchange",
        lambda r: r.suite == "sizes",
        lambda r: f"{r.scheme} on {r.on}",
        {"": ("sizes",)},
        lambda r: r.peak_memory_kb,
        "kB",
    ),
    Study(
        "boards",
        f"{USUAL} on each board",
        lambda r: r.suite == "boards" and r.kind == "projected",
        place_of,
        {name: (name,) for name in ("encaps", "decaps_resident")},
    ),
)


def _draw(study: Study, runs: dict[str, Run]) -> Iterator[Drawn]:
    def value(r: Result) -> float:
        return study.value(r) or 0

    rows = [
        (index, r)
        for index, run in enumerate(runs.values())
        for r in run.results
        if study.includes(r) and value(r) > 1e-9
    ]
    if not rows:
        return
    all_labels = [*dict.fromkeys(study.label(r) for _, r in rows)]
    labels = all_labels[:_MOST_ROWS]
    heading = study.title + f": the first {_MOST_ROWS} rows" * (labels != all_labels)
    palette = colormaps["tab10"] if len(runs) <= 10 else colormaps["turbo"].resampled(len(runs))
    colours = [palette(index) for index in range(len(runs))]
    thickness = 0.8 / len(runs)
    height = 1.8 + len(labels) * (0.08 + 0.15 * len(runs))
    figure, panels = drawing.panels(heading, len(study.operations), height)
    for axes, (title, operations) in zip(panels, study.operations.items(), strict=True):
        shown = [(i, r) for i, r in rows if r.operation in operations and study.label(r) in labels]
        for index, r in shown:
            place = labels.index(study.label(r)) - 0.4 + (index + 0.5) * thickness
            hatch = "///" * (r.kind == "projected")
            bar = axes.barh(place, value(r), thickness, color=colours[index], hatch=hatch)
            axes.bar_label(bar, [number(value(r))], padding=2, fontsize=8)
        values = [value(r) for _, r in shown]
        if study.unit == _SPEED_UP:
            axes.axvline(1, color=drawing.GREY, linewidth=0.8, zorder=0)
            values.append(1)
        drawing.span_logarithmically(axes, values or [1], study.unit)
        drawing.label_rows(axes, labels)
        axes.set_title(title)
    keys = [Patch(color=colour) for colour in colours]
    names = [printable(name)[-40:] for name in runs]
    if any(r.kind == "projected" for _, r in rows):
        keys.append(Patch(facecolor=drawing.GREY, hatch="///"))
        names.append("projected; the rest is measured")
    figure.legend(keys, names, loc="outside lower center", ncols=3, frameon=False)
    yield f"compared-{study.name}", figure


def of_runs(runs: dict[str, Run]) -> list[Chart]:
    return drawing.as_svg(drawn for study in _STUDIES for drawn in _draw(study, runs))
