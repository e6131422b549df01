# SPDX-License-Identifier: Apache-2.0
"""Builds the libraries with make, and puts them in the wheel."""

import os
import re
import shlex
import subprocess
import sys
import sysconfig
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

WITH_SIMULATORS = os.environ.get("KEMCORE_SIM") != "0"


def _make_variables() -> list[str]:
    """Has make use this Python, with the packages that pip has put on its path for the build."""
    variables = {
        "PYTHON": shlex.quote(sys.executable),
        "CONDA_PYTHON": shlex.quote(sys.executable),
        "PYTHONPATH": os.environ.get("PYTHONPATH", ""),
    }
    return [f"{name}={value.replace('$', '$$')}" for name, value in variables.items()]


class Libraries(BuildHookInterface):  # type: ignore[type-arg]
    def dependencies(self) -> list[str]:
        """What fetches Verilator."""
        pins = Path(self.root, "tools/tools.mk").read_text()
        return re.findall(r"PIP_conda := (\S+)", pins) if WITH_SIMULATORS else []

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":
            raise RuntimeError("to work on kemcore, run `make` and use build/bin/kemcore")
        make = ["make", "--no-print-directory", "libraries", *_make_variables()]
        # With some flags make prints more, after the line that is read here.
        env = os.environ | {"MAKEFLAGS": "", "GNUMAKEFLAGS": ""}
        said = subprocess.run(make, cwd=self.root, env=env, stdout=subprocess.PIPE, text=True)
        if said.returncode != 0:
            sys.exit("kemcore: `make libraries` failed, for the reason above")
        for path in said.stdout.splitlines()[-1].split():
            build_data["force_include"][path] = f"kemcore/{Path(path).name}"
        # The libraries are loaded through ctypes, so they suit any Python.
        build_data["pure_python"] = False
        build_data["tag"] = "py3-none-" + re.sub("[-.]", "_", sysconfig.get_platform())
