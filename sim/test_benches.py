# SPDX-License-Identifier: Apache-2.0
import pytest

from sim.harness.runner import BENCHES, CONFIGS, run


@pytest.mark.parametrize(
    ("name", "config"),
    [
        (name, config)
        for name, bench in BENCHES.items()
        for config in (CONFIGS if bench.configured else ["fast"])
    ],
)
def test_bench(name, config):
    run(name, config)
