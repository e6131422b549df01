# SPDX-License-Identifier: Apache-2.0
"""What the benchmark's tests share: the smallest limits, and ways to run it and read its rows."""

import os
import subprocess
import sys

from kemcore import ParameterSet
from kemcore.benchmark.timing import Limits
from testkit import ROOT

ALG = ParameterSet.ML_KEM_768
QUICK = Limits(5, 0.001)
QUICK_OPTIONS = ("--iterations", "5", "--cap", "0.001")
SAVED = ROOT / "host/tests/run-v1.json"


def one(run, **wanted):
    """The only row with those fields."""
    (row,) = (row for row in run.results if wanted.items() <= vars(row).items())
    return row


def run_benchmark(folder, *options, prelude=None, **variables):
    """Runs `kemcore bench` in that folder, and gives its output as bytes.

    `prelude` is Python that runs first in the same process, to shorten the benchmark's lists.
    """
    program = [ROOT / "build/bin/kemcore"]
    if prelude:
        script = f"{prelude}\nfrom kemcore.cli import main\nraise SystemExit(main())"
        program = [sys.executable, "-c", script]
        variables["PYTHONPATH"] = str(ROOT / "host/python")
    line = [*program, "bench", *options]
    return subprocess.run(line, cwd=folder, env=os.environ | variables, capture_output=True)
