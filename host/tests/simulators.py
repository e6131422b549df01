# SPDX-License-Identifier: Apache-2.0
import contextlib
import subprocess

from testkit import ROOT


@contextlib.contextmanager
def simulating(*options):
    """The process of `kemcore simulate`, with the name of its UART as `device`."""
    line = [ROOT / "build/bin/kemcore", "simulate", *options]
    with subprocess.Popen(line, stdout=subprocess.PIPE, text=True) as process:
        try:
            process.device = process.stdout.readline().strip()
            yield process
        finally:
            process.kill()
