# SPDX-License-Identifier: Apache-2.0
"""A copy of the project, whose RTL is built another way and then given the usual tests."""

import contextlib
import os
import re
import shutil
import signal
import subprocess
from collections.abc import Mapping
from pathlib import Path

from boards.flow.yosys import ROOT

_CONFIGS = ("fast", "wide", "compact")


def _benches(*names: str) -> list[str]:
    return [f"sim/test_benches.py::test_bench[{name}]" for name in names]


def _at_each_width(*names: str) -> list[str]:
    return _benches(*(f"{name}-{config}" for name in names for config in _CONFIGS))


_CORE = [
    "sim/device/test_device.py::test_random_requests_good_and_bad[fast]",
    "host/tests/test_cycles.py::test_cycles[sim-fast]",
    "sim/device/test_custody.py",
    "sim/custody",
    *_benches("core-fast"),
    "sim/test_benches.py::test_the_core_keeps_the_secrets_of_the_larger_sets[fast]",
]
# The models on which a changed schedule is tried, with their tests. It is the same at each width.
OF_THE_SCHEDULE = {
    "fast": [*_CORE[:2], "sim/device/test_custody.py -k fast", *_CORE[-2:]],
    "board": ["sim/custody"],  # the only one with a source, for RANDOM and SAMPLES
}
_WIDE = [
    "sim/device/test_device.py::test_random_requests_good_and_bad[wide]",
    "host/tests/test_cycles.py::test_cycles[sim:wide-wide]",
    *_benches("core-wide"),
]
_SERIAL = ["host/tests/test_spi.py", "host/tests/test_uart.py"]
_ETHERNET = ["sim/ethernet", *_benches("ethernet-fast", "pairing-fast")]
_PHY = [*_benches("phy_control-fast"), "host/tests/test_ethernet_doctor.py -k 100_mbit"]

# For the first of these that is part of a file's path, its tests, the likeliest to fail first.
TESTS = {
    **dict.fromkeys(("hash_pair", "merge", "gather"), _WIDE),
    **dict.fromkeys(("kemcore_stage", "hash_path"), (*_CORE, *_WIDE)),
    "keccak/": [*_benches("keccak-fast"), *_CORE],
    "lookahead": [*_benches("sample_ntt_lookahead-fast"), *_CORE],
    "sampler/": [*_at_each_width("sample_ntt", "sample_poly_cbd"), *_CORE],
    "multiply": [*_at_each_width("multiply_ntts"), *_CORE],
    "ntt/": [*_at_each_width("ntt"), *_CORE],
    "codec/": [*_at_each_width("encoder", "decoder"), *_CORE],
    "root_latch": _benches("root_latch-fast"),
    "custody/": [*_benches("custody-fast"), "sim/custody", "host/tests/test_uio.py"],
    "kemcore_share.": [*_benches("share-fast"), *_ETHERNET],
    **dict.fromkeys(("phy_control", "mdio"), _PHY),
    "ethernet/": _ETHERNET,
    "common/": [*_benches("fifo-fast"), *_CORE],
    "dma/": _benches("wishbone_top-fast", "axi_top-fast"),
    "axil": [*_benches("axil-fast"), "host/tests/test_uio.py"],
    "uart": _benches("uart-fast"),
    "spi": _benches("spi-fast"),
    "serial_full_top": [*_benches("serial_full_top-fast"), *_SERIAL],
    "links/": [
        *_benches("link-fast", "axil-fast"),
        "sim/links/test_shared_core.py",
        "sim/custody",
        *_ETHERNET,
        *_SERIAL,
    ],
    "": _CORE,
}
ALL_TESTS = list(dict.fromkeys(test for tests in TESTS.values() for test in tests))
ALL_TESTS += _benches("schedule-fast", "tables-fast", "unit_tables-fast")


class Tree:
    def __init__(
        self, name: str, verilator_options: str, replaced: Mapping[Path, str] = {}
    ) -> None:
        self.root = ROOT / "build" / name
        # The pinned Verilator adds these to every call, so no build needs an option.
        self._env = os.environ | {"VERILATOR_TEST_FLAGS": verilator_options, "MAKEFLAGS": ""}
        del self._env["PYTHONPATH"]
        others = shutil.ignore_patterns("build", ".*", "__pycache__", "libkemcore.so.*", "rtl")
        shutil.copytree(ROOT, self.root, ignore=others, dirs_exist_ok=True)
        for source in (ROOT / "rtl").rglob("*.*"):  # left alone if unchanged, to spare the builds
            copy, text = (
                self.root / source.relative_to(ROOT),
                replaced.get(source, source.read_text()),
            )
            copy.parent.mkdir(parents=True, exist_ok=True)
            if not copy.exists() or copy.read_text() != text:
                copy.write_text(text)
        with contextlib.suppress(FileExistsError):
            (self.root / ".tools").symlink_to(ROOT / ".tools")
        subprocess.run(["make", "-s", "test-models"], cwd=self.root, env=self._env, check=True)

    def builds_with(self, model: str, source: Path, text: str) -> bool:
        """False if elaboration refuses that text."""
        (self.root / source.relative_to(ROOT)).write_text(text)
        line = ["make", "-s", f"build/lib/libkemcore-sim-{model}.so"]
        made = subprocess.run(line, cwd=self.root, env=self._env, capture_output=True, text=True)
        said = made.stdout + made.stderr
        if made.returncode and not re.search(r"^%Error\S* \S+\.sv:", said, re.M):
            raise SystemExit(f"the model could not be built: {said}")
        return not made.returncode

    def passes(self, test: str, seconds: float | None = None, mutant: int = 0) -> bool | None:
        """None if it has not ended in time. Its output is in pytest.log.

        Each test has a run of its own, since one's `-k` would also choose among the others.
        """
        line = [
            ".tools/venv/bin/pytest",
            "-xq",
            "--tb=short",
            "-pno:xdist",
            "-oaddopts=--import-mode=importlib",
            *test.split(),
        ]
        with (self.root / "pytest.log").open("w") as log:
            run = subprocess.Popen(
                line,
                cwd=self.root,
                env=self._env | {"KEMCORE_MUTANT": str(mutant)},
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        try:
            status = run.wait(seconds)
        except subprocess.TimeoutExpired:
            return None
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(run.pid, signal.SIGKILL)
        if status not in (0, 1, -signal.SIGABRT):  # the last is an assertion in a model
            raise SystemExit(f"pytest could not run: see {log.name}")
        return status == 0

    def require_pass(self, test: str) -> None:
        if not self.passes(test):
            raise SystemExit(f"{test} fails on the sound design: see {self.root}/pytest.log")
