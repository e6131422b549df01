# SPDX-License-Identifier: Apache-2.0
"""Synthesises the core, and counts its cells."""

import json
import os
import re
import subprocess
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[2]
YOSYS = ROOT / ".tools/yosys/bin/yosys"  # the reports name this version
VENDOR_CELLS = ROOT / "boards/common/vendor_cells.sv"
CONFIGS = sorted(path.stem for path in (ROOT / "rtl/configs").glob("*.f"))


class FlowError(Exception):
    """A step failed, for a reason that the user can act on."""


def listed(*lists: str) -> list[Path]:
    """The sources that these of rtl's .f files name."""
    rtl = ROOT / "rtl"
    return [rtl / name for each in lists for name in (rtl / f"{each}.f").read_text().split()]


ALL_LINKS = listed("links", "serial", "ethernet", "axil", "dma")
RTL = [*listed("kemcore"), *ALL_LINKS]


class Design(NamedTuple):
    """The core in one configuration, and what is around it."""

    config: str
    top: str = "kemcore_top"
    around: Sequence[Path] = ()
    settings: Mapping[str, int] = {}
    takes: frozenset[str] | None = None  # the top's parameters, where it lacks some of the core's

    @property
    def sources(self) -> list[Path]:
        return [*listed("kemcore"), *self.around]

    @property
    def parameters(self) -> dict[str, int]:
        config = re.findall(r"-G(\w+)=(\d+)", (ROOT / f"rtl/configs/{self.config}.f").read_text())
        taken = [(name, int(n)) for name, n in config if self.takes is None or name in self.takes]
        return {**dict(taken), **self.settings}

    def reading(self, *more_options: str) -> str:
        """The Yosys command that reads it, from the root of the tree."""
        sources = (os.path.relpath(path, ROOT) for path in self.sources)
        options = [f"-G{name}={value}" for name, value in self.parameters.items()]
        options += ["--top", self.top, "-v", os.path.relpath(VENDOR_CELLS, ROOT), *more_options]
        return " ".join(["read_slang", *sources, *options])


class Area(NamedTuple):
    luts: int
    ffs: int
    dsps: int
    brams: int


class Family(NamedTuple):
    name: str
    command: str
    # What each kind of cell takes: a cell that is in none of these is an error.
    luts: dict[str, int]
    ffs: dict[str, int]
    dsps: dict[str, int]
    brams: dict[str, int]
    free: tuple[str, ...] = ()

    def area(self, cells: Counter[str]) -> Area:
        kinds = (self.luts, self.ffs, self.dsps, self.brams)
        if unknown := set(cells).difference(self.free, *kinds):
            raise FlowError(f"the area of these cells is not known: {', '.join(sorted(unknown))}")
        return Area(*(sum(cells[cell] * n for cell, n in kind.items()) for kind in kinds))


ECP5 = Family(
    "ECP5",
    "synth_ecp5 -nowidelut",
    luts={"LUT4": 1, "CCU2C": 2, "TRELLIS_DPR16X4": 6},
    ffs={"TRELLIS_FF": 1},
    dsps={"MULT18X18D": 1},
    brams={"DP16KD": 1},
)
XC7 = Family(
    "7-series",
    "synth_xilinx -family xc7 -flatten",
    luts={f"LUT{n}": 1 for n in range(1, 7)}
    | {"INV": 1, "SRL16E": 1, "SRLC32E": 1, "RAM32M": 4, "RAM64M": 4},
    # With _1, on the falling edge.
    ffs={f"{kind}{edge}": 1 for kind in ("FDRE", "FDSE", "FDCE", "FDPE") for edge in ("", "_1")},
    dsps={"DSP48E1": 1},
    brams={"RAMB18E1": 1, "RAMB36E1": 2},
    free=("BUFG", "IBUF", "OBUF", "OBUFT", "$_TBUF_", "PLLE2_BASE", "CARRY4", "MUXF7", "MUXF8"),
)


def ecp5_for_routing(is_crowded: bool = False) -> Family:
    """Yosys's own script for ABC, with two changes. A comma stands for a space."""
    # Yosys tells ABC that a wire takes 0.3 ns, so ABC saves area with long chains of LUTs. Routed
    # wires take about 0.9 ns.
    mapping = "&if,-W,900"
    if is_crowded:
        # For its shortest delay ABC folds Keccak's theta into chi, which takes 400 more LUTs and
        # more long wires. With 6% more delay it does not.
        mapping += ",-R,6"
    steps = f"+&scorr;&sweep;&dc2;&dch,-f,-r;&ps;{mapping},-v;&mfs"
    return ECP5._replace(command=f'scratchpad -set abc9.script "{steps}"; {ECP5.command}')


def script(family: Family, design: Design, apart: Sequence[str] = ()) -> list[str]:
    return [
        design.reading(*["--keep-hierarchy"] * bool(apart)),
        "select -assert-none t:$*latch*",
        *["opt_clean"] * bool(design.around),  # or a pin that can float is made to drive
        *(f"setattr -mod -set keep_hierarchy 1 {module}$*" for module in apart),
        f"{family.command} -top {design.top}",
        "check -assert",
    ]


def synthesise(
    family: Family, design: Design, folder: Path, apart: Sequence[str] = ()
) -> dict[str, Counter[str]]:
    """Writes netlist.json, and returns the cells of the top and of each module kept `apart`."""
    return run(script(family, design, apart), folder)


def call(steps: Sequence[str], log: Path, *options: str | Path) -> None:
    """A quiet Yosys says only that elaboration failed, and leaves the cause in its log."""
    line = [YOSYS, "-q", "-l", log, "-p", "; ".join(steps), *options]
    if subprocess.run(line, cwd=ROOT).returncode:
        causes = re.findall(r"^.*\b(?:error|ERROR): .*", log.read_text(), re.MULTILINE)
        raise FlowError(f"Yosys failed: {causes[0] if causes else 'it gave no cause'}")


def run(synthesis: Sequence[str], folder: Path) -> dict[str, Counter[str]]:
    folder.mkdir(parents=True, exist_ok=True)
    call([*synthesis, f'write_json "{folder}/netlist.json"'], folder / "yosys.log")

    modules = json.loads((folder / "netlist.json").read_text())["modules"]
    ours = {name: module for name, module in modules.items() if name.startswith("kemcore_")}
    cells: dict[str, Counter[str]] = {}
    for name, module in ours.items():  # one for each instance
        kinds = (cell["type"] for cell in module["cells"].values())
        own = (kind for kind in kinds if kind not in ours and kind != "$scopeinfo")
        cells.setdefault(name.split("$")[0], Counter()).update(own)
    return cells
