# SPDX-License-Identifier: Apache-2.0
"""Has Yosys elaborate the schedule, and gathers what kemcore_listing.sv says of it."""

import re
import subprocess
import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from testkit import ROOT

YOSYS = ROOT / ".tools/yosys/bin/yosys"
BASES = {"b": 2, "d": 10, "h": 16}


class ElaborationError(Exception):
    pass


class Step(NamedTuple):
    kind: str  # move, multiply, combine or control
    bits: int  # as the ROM holds it
    job: str  # the struct or enum of kemcore_step_pkg, as %p prints it

    def word(self, name: str) -> str:
        """The field of that name, at whatever depth of the struct."""
        found = re.search(rf"\b{name}:([\w']+)", self.job)
        if not found:
            raise ElaborationError(f"no field {name} in {self.job}")
        return found[1]

    def number(self, name: str) -> int:
        _, _, literal = self.word(name).partition("'")
        return int(literal[1:], BASES[literal[0]])


@dataclass
class Command:
    name: str
    k: int  # 2 if it takes no set
    steps: dict[int, Step] = field(default_factory=dict)
    mistake: str = ""


@dataclass
class Schedule:
    commands: dict[int, Command] = field(default_factory=dict)  # by opcode
    buffers: dict[int, str] = field(default_factory=dict)  # by address in the lane RAM
    places: dict[str, int] = field(default_factory=dict)  # of t, s and A in a slot


def _source() -> str:
    """The core's packages and the listing, in one text.

    Only the packages: `make mutation` puts something beside one of them that Yosys cannot read.
    """
    parts = []
    for name in (ROOT / "rtl/kemcore.f").read_text().split():
        text = (ROOT / "rtl" / name).read_text()
        if package := re.search(r"^package kemcore_.*^endpackage", text, re.M | re.S):
            line = text.count("\n", 0, package.start()) + 1
            parts += [f'`line {line} "rtl/{name}" 0', package[0]]  # for Yosys's messages
    return "\n".join([*parts, Path(__file__).with_name("kemcore_listing.sv").read_text()])


def elaborate(k: int) -> Schedule:
    if not YOSYS.exists():
        raise ElaborationError(f"{YOSYS} is missing: `make listing` installs it")
    script = f"read_slang listing.sv --top kemcore_listing -GK={k} --ast-compilation-only"
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "listing.sv").write_text(_source())
        command = [str(YOSYS), "-Q", "-p", script]
        run = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    if run.returncode != 0:
        said = run.stdout + run.stderr
        raise ElaborationError(re.sub(r".*\$info encountered.*\n.*\n.*\n", "", said))

    schedule = Schedule()
    for line in re.findall(r"\$info encountered: (.*)", run.stdout + run.stderr):
        match line.split(" "):
            case ["buffer", address, name]:
                schedule.buffers[int(address)] = name
            case ["places", *_]:
                schedule.places = {name: int(n) for name, n in re.findall(r"(\w+):(\d+)", line)}
            case ["command", opcode, own_k, *words]:
                schedule.commands[int(opcode)] = Command(" ".join(words), int(own_k))
            case ["mistake", opcode, index, *words]:
                schedule.commands[int(opcode)].mistake = f"step {index}: {' '.join(words)}"
            case [kind, opcode, index, bits, *words]:
                step = Step(kind, int(bits), " ".join(words))
                schedule.commands[int(opcode)].steps[int(index)] = step
    return schedule
