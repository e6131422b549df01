# SPDX-License-Identifier: Apache-2.0
"""What a reader needs to know about the machine."""

import os
import platform
import re
from pathlib import Path


def _text(path: Path) -> str:
    try:
        return path.read_text(errors="replace").strip("\0\n ")
    except OSError:
        return ""


def throttling(root: Path = Path("/")) -> dict[str, int]:
    """Counts on x86, and the firmware's flags on a Raspberry Pi."""
    counts = [
        _text(path) for path in root.glob("sys/devices/system/cpu/cpu*/thermal_throttle/*_count")
    ]
    flags = _text(root / "sys/devices/platform/soc/soc:firmware/get_throttled")
    return ({"events": sum(map(int, counts))} if counts else {}) | (
        {"flags": int(flags, 16)} if flags else {}
    )


def describe(before: dict[str, int], root: Path = Path("/")) -> dict[str, str]:
    """At the end of a run, with the throttling from its start."""
    cpu = root / "sys/devices/system/cpu"
    after = throttling(root)
    names = re.findall(r"^model name\s*: (.*)", _text(root / "proc/cpuinfo"), re.M)
    governors = {_text(path) for path in cpu.glob("cpu*/cpufreq/scaling_governor")}
    if not after:
        throttled = "unknown"
    elif events := after.get("events", 0) - before.get("events", 0):
        throttled = f"yes, {events} times during the run"
    else:
        throttled = (
            f"yes, now or since boot (flags {after['flags']:#x})" if after.get("flags") else "no"
        )
    return {
        "machine": _text(root / "proc/device-tree/model") or next(iter(names), platform.machine()),
        "cores": str(len(os.sched_getaffinity(0))),
        "system": f"{platform.system()} {platform.release()} {platform.machine()}",
        "governor": ", ".join(sorted(governors)) or "unknown",
        "throttled": throttled,
        "load": f"{os.getloadavg()[0]:.1f}",
    }
