# SPDX-License-Identifier: Apache-2.0
"""Which processes have a device node, as far as /proc shows them to this user."""

import contextlib
import os
import re
from collections.abc import Iterator
from pathlib import Path

TURN_BYTES = 2  # the start of the node, which libkemcore locks for its turn
PROC = Path("/proc")
LOCK_FILES = Path("/var/lock")


def _text(path: Path) -> str:
    """Empty for a process that has ended, or is hidden."""
    with contextlib.suppress(OSError):
        return path.read_text(errors="replace")
    return ""


def _lockers(node: os.stat_result, kind: str) -> list[str]:
    file = f"{os.major(node.st_dev):02x}:{os.minor(node.st_dev):02x}:{node.st_ino}"
    return re.findall(rf"^\d+: {kind} .*WRITE (\d+) {file} ", _text(PROC / "locks"), re.M)


def stopped_in_its_turn(node: Path) -> str | None:
    """The pid of one for which opening the node would wait for ever."""
    with contextlib.suppress(OSError):
        for pid in _lockers(node.stat(), "POSIX"):
            if re.search(r"^State:\s+[Tt]", _text(PROC / pid / "status"), re.M):
                return pid
    return None


def _openers(real_path: Path) -> Iterator[str]:
    """Without those that opened it through libkemcore, which all hold a shared flock."""
    for process in PROC.glob("[0-9]*"):
        with contextlib.suppress(OSError):
            for link in (process / "fd").iterdir():
                if link.readlink() == real_path:
                    locks = _text(process / "fdinfo" / link.name)
                    if not re.search(r"FLOCK +ADVISORY +READ", locks):
                        yield process.name


def other_programs(node: Path) -> list[str]:
    """By name and number: those that have locked the node, or else all that have it open."""
    try:
        details, real = node.stat(), node.resolve()
    except OSError:
        return []
    in_lock_files = (_text(LOCK_FILES / f"LCK..{name}").split() for name in (node.name, real.name))
    lockers = {*_lockers(details, "FLOCK"), *(words[0] for words in in_lock_files if words)}
    running = {pid for pid in lockers if pid.isdecimal() and (PROC / pid).exists()}
    pids = running or set(_openers(real)) - {str(os.getpid())}
    return [f"{_text(PROC / pid / 'comm').strip()!r} (process {pid})" for pid in sorted(pids)]
