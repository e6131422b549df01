import os
import subprocess

import pytest

from bench.runner import MAKE_VARIABLES, RTL
from sw_ref.tests.reference import ROOT


@pytest.mark.parametrize("bits", [24, 25])
def test_every_input(bits):
    folder = ROOT / f"build/benches/reduce-{bits}"
    folder.mkdir(parents=True, exist_ok=True)
    command = ["verilator", "--cc", "--exe", "--build", "--top-module", "kemcore_reduce"]
    command += [f"-GBits={bits}", "--Mdir", folder, *RTL, ROOT / "sim/ntt/reduce_all.cpp"]
    subprocess.run(
        command, check=True, env={**os.environ, "MAKEFLAGS": MAKE_VARIABLES.replace("-O0", "-O1")}
    )
    assert int(subprocess.check_output([folder / "Vkemcore_reduce", str(bits)])) == 1 << bits
