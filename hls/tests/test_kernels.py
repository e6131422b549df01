# SPDX-License-Identifier: Apache-2.0
"""Each top against sw_ref, in the bench that AMD's tools run; and what its inputs cannot reach."""

import re
import subprocess

import pytest

from hls.tests.design import TOPS
from testkit import ROOT
from testkit.cases import unpack, xof_stream
from testkit.reference import N, reject


def bench(*arguments):
    return subprocess.run([ROOT / "build/hls/bench", *arguments], capture_output=True, text=True)


@pytest.mark.parametrize("top", TOPS)
def test_equals_sw_ref(top):
    result = bench(top)
    assert re.fullmatch(rf"{top}: 0 of [1-9]\d* comparisons failed\n", result.stdout)
    assert result.returncode == 0, result.stderr


def test_the_bench_does_not_pass_a_top_that_it_lacks():
    result = bench("ntt")
    assert (result.returncode, result.stderr) == (2, f"name one top: {' '.join(TOPS)}\n")


@pytest.mark.long
def test_the_reducer_on_every_input(probe):
    assert int(probe("reduce-all").stdout) == 1 << 25


@pytest.mark.parametrize(
    ("blocks", "last"), [(3, 31), (3, 111), (4, 0), (4, 1), (4, 2), (4, 3), (5, 110), (6, 111)]
)
def test_sample_ntt_ends_anywhere_in_any_block(probe, rng, blocks, last):
    stream = xof_stream(rng, blocks, N, 112 * (blocks - 1) + last) + bytes(168)
    lanes = unpack(int.from_bytes(stream, "little"), 64, len(stream) // 8)
    *coefficients, used = map(int, probe("parse-xof", *lanes).stdout.split())
    assert (coefficients, used) == (reject(stream), blocks)
