# SPDX-License-Identifier: Apache-2.0
"""The cycle counts in docs/performance.md are the core's, and are within its targets."""

import json
import re

import pytest

from kemcore.cycles import OPERATIONS, RECORDED
from testkit import ROOT

FAST_TARGETS = {
    "ML-KEM-512": (1000, 1150, 1600, 900, 1450),
    "ML-KEM-768": (1600, 1800, 2400, 1300, 1900),
    "ML-KEM-1024": (2500, 2750, 3600, 1850, 2600),
}
FAST_SEED_TARGETS = {"keygen_public": 1300, "decaps_seed": 2900}  # for ML-KEM-768


def counts(text):
    return [int(number.replace(",", "")) for number in re.findall(r"\d[\d,]*", text)]


def documented(config):
    page = (ROOT / "docs/performance.md").read_text()
    rows = re.findall(rf"^\| `{config}` \| (ML-KEM-\d+) \|(.*)", page, re.M)
    return {label: counts(row) for label, row in rows}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("device", "config", "factor"),
    [("sim", "fast", 1), pytest.param("sim:compact", "compact", 2, marks=pytest.mark.long)],
)
def test_cycles(command, device, config, factor):
    medians = json.loads(command("cycles", "--json", "--device", device).stdout)
    assert medians == {
        label: dict(zip(OPERATIONS, row, strict=True)) for label, row in documented(config).items()
    }
    assert {label: list(row) for label, row in RECORDED[config].items()} == documented(config)
    for label, targets in FAST_TARGETS.items():
        for operation, target in zip(OPERATIONS[:5], targets, strict=True):
            assert medians[label][operation] <= factor * target, (label, operation)
    for operation, target in FAST_SEED_TARGETS.items():
        assert medians["ML-KEM-768"][operation] <= factor * target, operation


@pytest.mark.slow
def test_the_table_and_the_readme_agree_with_the_docs(command):
    for text in (command("cycles").stdout, (ROOT / "README.md").read_text()):
        rows = re.findall(r"^(?:\| )?(ML-KEM-\d+)([ |\d,]+)$", text, re.M)
        assert {label: counts(row) for label, row in rows} == documented("fast")
