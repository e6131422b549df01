# SPDX-License-Identifier: Apache-2.0
"""What the library does when something under it is broken."""

import os
import re
import shutil
import subprocess

import pytest

from testkit import ROOT

HARNESS = ROOT / "host/tests/faults.c"


@pytest.fixture(scope="module")
def faults(tmp_path_factory):
    binary = tmp_path_factory.mktemp("faults") / "faults"
    sources = [HARNESS, ROOT / "build/lib/libkemcore-inner.a"]
    includes = [f"-I{ROOT / name}" for name in ("host/include", "host/lib", "host/lib/linux")]
    linking = ["-Wl,--wrap=getentropy,--wrap=transport_open_cpu,-z,now", "-pthread", "-ldl"]
    subprocess.run(["cc", "-O2", *includes, *sources, *linking, "-o", binary], check=True)
    return binary


@pytest.mark.xdist_group("faults")
@pytest.mark.parametrize("case", re.findall(r"CASE\((\w+)\),", HARNESS.read_text()))
def test_injected_fault(faults, case):
    result = subprocess.run([faults, case], capture_output=True, text=True)
    assert result.returncode == 0, result.stderr


@pytest.fixture
def without_simulators(tmp_path):
    """Runs a copy of the command and the library. The library lies in build/lib/kemcore/kemcore."""
    for folder in ("build/bin", "build/lib/kemcore"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    line = [tmp_path / "build/bin/kemcore", "selftest", "--device"]
    return lambda name: subprocess.run([*line, name], capture_output=True, text=True)


@pytest.mark.long
def test_the_self_test_catches_a_comparator_stuck_at_equal(without_simulators, tmp_path):
    for folder in ("rtl", "sim", "tools", "host", "hls"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    comparator = tmp_path / "rtl/control/kemcore_comparator.sv"
    broken, changes = re.subn(r"(assign differs =).*;", r"\1 '0;", comparator.read_text())
    assert changes == 1
    comparator.write_text(broken)
    # The Verilator on PATH serves, so the Makefile is told that there is none to install.
    build = ["make", "-f", ROOT / "Makefile", "VERILATOR=", "build/lib/libkemcore-sim-fast.so"]
    subprocess.run(build, cwd=tmp_path, check=True, env={**os.environ, "MAKEFLAGS": ""})
    shutil.copy(tmp_path / build[-1], tmp_path / "build/lib/kemcore/kemcore")

    result = without_simulators("sim")
    assert (result.returncode, result.stdout) == (1, "")
    assert "failed its known-answer self-test" in result.stderr


def test_without_its_simulator_sim_is_an_error_and_not_the_cpu(without_simulators):
    cpu, sim = without_simulators("cpu"), without_simulators("sim")
    assert (cpu.returncode, sim.returncode) == (0, 1)
    assert "cannot be loaded: `make host` and KEMCORE_SIM=0 leave it out" in sim.stderr
