"""Installs one program from conda-forge into a folder, without conda and without root."""

import asyncio
import sys
from pathlib import Path

from rattler import VirtualPackage, install, solve

# Of the packages' dependencies only these are needed. The rest, 1.4 GB, is mostly a compiler.
RUNTIME = {"libstdcxx", "libgcc", "libzlib", "libffi", "readline", "ncurses", "tk"}


async def main(name: str, version: str, folder: Path) -> None:
    specs = [f"{name}=={version}"]
    solution = await solve(["conda-forge"], specs, virtual_packages=VirtualPackage.detect())
    wanted = [record for record in solution if record.name.normalized in RUNTIME | {name}]
    await install(wanted, folder, cache_dir=folder.parent / "downloads", show_progress=False)


if __name__ == "__main__":
    asyncio.run(main(sys.argv[1], sys.argv[2], Path(sys.argv[3]).resolve()))
