# SPDX-License-Identifier: Apache-2.0
"""Installs programs from conda-forge into a folder, without conda and without root."""

import argparse
import asyncio
import os
from pathlib import Path

from rattler import VirtualPackage, install, solve

# Verilator and Yosys need only these. The rest of their dependencies, 1.4 GB, is mostly a compiler.
RUNTIME = {"libstdcxx", "libgcc", "libzlib", "libffi", "readline", "ncurses", "tk"}


async def main(folder: Path, specs: list[str], lean: bool) -> None:
    records = await solve(["conda-forge"], specs, virtual_packages=VirtualPackage.detect())
    if lean:
        wanted = RUNTIME | {spec.split("==")[0] for spec in specs}
        records = [record for record in records if record.name.normalized in wanted]
    await install(records, folder, cache_dir=folder.parent / "downloads", show_progress=False)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("specs", nargs="+", metavar="NAME==VERSION")
    parser.add_argument("--lean", action="store_true")
    arguments = parser.parse_args()
    asyncio.run(main(arguments.folder.resolve(), arguments.specs, arguments.lean))
    # On a busy machine, rattler's threads can crash a Python that is shutting down.
    os._exit(0)
