"""Has Yosys elaborate the schedule, and gathers what kemcore_listing.sv says of it."""

import re
import subprocess
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[2]
YOSYS = ROOT / ".tools/yosys/bin/yosys"
BASES = {"b": 2, "d": 10, "h": 16}


class ElaborationError(Exception):
    pass


class Step(NamedTuple):
    kind: str  # move, multiply, combine or control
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
    steps: dict[int, Step] = field(default_factory=dict)
    mistake: str = ""


@dataclass
class Schedule:
    commands: dict[int, Command] = field(default_factory=dict)  # by opcode
    buffers: dict[int, str] = field(default_factory=dict)  # by address in the lane RAM
    places: dict[str, int] = field(default_factory=dict)  # of t, s and A in a slot


def packages() -> list[str]:
    """From the root of the tree, in the order that tools need."""
    sources = (ROOT / "rtl/kemcore.f").read_text().split()
    return [f"rtl/{source}" for source in sources if source.endswith("_pkg.sv")]


def elaborate(k: int) -> Schedule:
    sources = " ".join([*packages(), "sim/listing/kemcore_listing.sv"])
    script = f"read_slang {sources} --top kemcore_listing -GK={k} --ast-compilation-only"
    try:
        run = subprocess.run([YOSYS, "-Q", "-p", script], cwd=ROOT, capture_output=True, text=True)
    except OSError as error:
        raise ElaborationError(f"{error}: `make listing` installs Yosys") from error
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
            case ["command", opcode, *words]:
                schedule.commands[int(opcode)] = Command(" ".join(words))
            case ["mistake", opcode, index, *words]:
                schedule.commands[int(opcode)].mistake = f"step {index}: {' '.join(words)}"
            case [kind, opcode, index, *words]:
                schedule.commands[int(opcode)].steps[int(index)] = Step(kind, " ".join(words))
    return schedule
