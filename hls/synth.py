# SPDX-License-Identifier: Apache-2.0
"""Runs run.tcl in whichever of AMD's HLS tools is on PATH, and prints the tool's estimates."""

import argparse
import re
import shutil
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

SCRIPT = Path(__file__).resolve().with_name("run.tcl")
# Vitis 2023 and 2024 have both of the first two, and deprecate vitis_hls.
TOOLS = {"vitis-run": ["--mode", "hls", "--tcl"], "vitis_hls": ["-f"], "vivado_hls": ["-f"]}
SETTINGS = ("top", "part", "clock_mhz", "steps")

_LATENCY = "PerformanceEstimates/SummaryOfOverallLatency"
_AREA = "AreaEstimates/Resources"
FIGURES = {
    "clock period, ns": ["PerformanceEstimates/SummaryOfTimingAnalysis/EstimatedClockPeriod"],
    "best latency, cycles": [f"{_LATENCY}/Best-caseLatency"],
    "worst latency, cycles": [f"{_LATENCY}/Worst-caseLatency"],
    "LUT": [f"{_AREA}/LUT"],
    "FF": [f"{_AREA}/FF"],
    "DSP": [f"{_AREA}/DSP", f"{_AREA}/DSP48E"],  # in Vitis, and in Vivado HLS
    "BRAM_18K": [f"{_AREA}/BRAM_18K"],
}


class SynthError(Exception):
    pass


def command() -> list[str]:
    for tool, options in TOOLS.items():
        if shutil.which(tool):
            return [tool, *options, str(SCRIPT)]
    raise SynthError(
        f"none of {', '.join(TOOLS)} is on PATH. Install Vitis or Vivado HLS, and source its "
        "settings64.sh. `make hls` simulates without them."
    )


def as_tcl(settings: dict[str, str]) -> str:
    for name, value in settings.items():
        if not re.fullmatch(r"[\w. -]+", value):
            raise SynthError(f"{name.upper()} cannot be '{value}'")
    return "".join(f"set {name} {{{value}}}\n" for name, value in settings.items())


def estimates(report: Path) -> dict[str, str]:
    try:
        profile = ElementTree.parse(report)
    except (OSError, ElementTree.ParseError) as error:
        raise SynthError(f"cannot read the report {report}: {error}") from None
    found = {}
    for name, paths in FIGURES.items():
        if not (text := next(filter(None, map(profile.findtext, paths)), None)):
            raise SynthError(f"the report {report} has no {paths[0]}")
        found[name] = "unknown to the tool" if text == "undef" else text
    return found


def run(settings: dict[str, str], build: Path) -> None:
    line, script = command(), as_tcl(settings)
    folder = build / settings["top"]
    report = folder / f"project/solution/syn/report/{settings['top']}_csynth.xml"
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "settings.tcl").write_text(script)
    report.unlink(missing_ok=True)  # or an earlier run's could pass for this one's
    if subprocess.run(line, cwd=folder, stdin=subprocess.DEVNULL, stdout=sys.stderr).returncode:
        raise SynthError(f"{line[0]} failed: see its messages above, and its files in {folder}")
    if "synth" in settings["steps"].split():
        figures = estimates(report)
        print(f"{settings['top']}, as {line[0]} estimates it before place and route:")
        for name, value in figures.items():
            print(f"  {name:23}{value}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="where each top gets a folder")
    for name in SETTINGS:
        parser.add_argument(f"--{name.replace('_', '-')}", help="see run.tcl")
    arguments = vars(parser.parse_args())
    given = {name: arguments[name] for name in SETTINGS if arguments[name]}
    try:
        run({"top": "kemcore_hls", "steps": "csim synth", **given}, arguments["build"])
    except SynthError as error:
        sys.exit(f"kemcore: {error}")


if __name__ == "__main__":
    main()
