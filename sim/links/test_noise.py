# SPDX-License-Identifier: Apache-2.0
import json
import subprocess

import pytest

from testkit import ROOT


@pytest.mark.slow
def test_a_noisy_link_gives_no_wrong_result_and_recovers():
    """A sample of `make noise`. The program itself stops at a wrong result."""
    counts = json.loads(subprocess.check_output([ROOT / "build/bin/noisy-bytes", "600"]))
    assert all(counts[fault] >= 5 for fault in ("flips", "drops", "repeats", "resets"))
    assert counts["right"] >= 0.97 * 600
