# SPDX-License-Identifier: Apache-2.0
"""Builds a board with an AMD part. Written from Vivado's manuals, and never run with it."""

import json
import shutil
import subprocess

from boards.flow.board import Board
from boards.flow.yosys import ROOT, FlowError

STEPS = ROOT / "boards/flow/vivado.tcl"


def script(board: Board) -> str:
    """The board's settings, then the steps."""
    design = board.design
    settings = {
        "part": [board.part],
        "top": [design.top],
        "generics": [f"{name}={value}" for name, value in design.parameters.items()],
        "sources": [f"../../../{path.relative_to(ROOT)}" for path in design.sources],
        "pins": [f"../../../{board.file(board.pins).relative_to(ROOT)}"],
    }
    lines = [f"set {name} {{{' '.join(values)}}}" for name, values in settings.items()]
    return "\n".join([*lines, "", STEPS.read_text()])


def build(board: Board) -> dict[str, object]:
    (path := board.build / "build.tcl").write_text(script(board))
    if not shutil.which("vivado"):
        raise FlowError(f"{board.name} needs Vivado, which is not on PATH. Its script is {path}")
    subprocess.run(["vivado", "-mode", "batch", "-source", path.name], cwd=board.build, check=True)
    figures = json.loads((board.build / "figures.json").read_text())
    period_ns = 1000 / board.clock_mhz - figures.pop("slack_ns")
    return {"fmax_mhz": round(1000 / period_ns, 1), **figures}
