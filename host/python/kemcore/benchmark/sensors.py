# SPDX-License-Identifier: Apache-2.0
"""The machine's power, where Linux can tell."""

import contextlib
import statistics
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple


class Sensor(NamedTuple):
    """A file that counts microjoules, or that gives microwatts."""

    path: Path
    counts_energy: bool

    def _read(self) -> float:
        return int(self.path.read_text()) / 1e6

    def start(self) -> Callable[[], float | None]:
        """Returns a meter, to be read often. It gives the mean watts so far, or None if unknown."""
        began = time.monotonic()
        readings = [self._read()]

        def meter() -> float | None:
            readings.append(self._read())
            if not self.counts_energy:
                return statistics.fmean(readings)
            joules = readings[-1] - readings[0]  # below zero where the counter has wrapped
            return joules / (time.monotonic() - began) if joules > 0 else None

        return meter


def find(sysfs: Path = Path("/sys/class")) -> Sensor | None:
    """The first that is readable. Of hwmon's, those of graphics cards and disks are passed over."""
    paths = sorted(sysfs.glob("powercap/*-rapl:0/energy_uj"))
    for name in sorted(sysfs.glob("hwmon/*/name")):
        if not name.read_text(errors="replace").startswith(
            ("amdgpu", "i915", "xe", "nouveau", "nvme", "BAT", "ucsi")
        ):
            paths += sorted(name.parent.glob("energy*_input")) + sorted(
                name.parent.glob("power*_input")
            )
    for path in paths:
        with contextlib.suppress(OSError, ValueError):
            (sensor := Sensor(path, path.name.startswith("energy"))).start()
            return sensor
    return None
