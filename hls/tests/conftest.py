# SPDX-License-Identifier: Apache-2.0
import subprocess

import pytest

from testkit import ROOT


@pytest.fixture
def probe():
    """Runs one job of probe.cpp on the words given."""

    def run(job, *words, under=(), check=True):
        line, text = [*under, ROOT / "build/hls/probe", job], " ".join(map(str, words))
        result = subprocess.run(line, input=text, capture_output=True, text=True)
        assert result.returncode == 0 or not check, result.stderr
        return result

    return run
