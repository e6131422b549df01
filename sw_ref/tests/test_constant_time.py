# SPDX-License-Identifier: Apache-2.0
import re
import subprocess

import pytest

from testkit import ROOT
from testkit.constant_time import LEAK, each_build, under_valgrind

SOURCES = ["-std=c11", f"-I{ROOT}/sw_ref", *sorted((ROOT / "sw_ref").glob("*.c"))]
WITH_HARNESS = [*SOURCES, ROOT / "sw_ref/tests/secret_flow.c"]


@pytest.mark.slow
@each_build
def test_no_branch_or_address_depends_on_a_secret(program, tmp_path, compiler, level):
    result = under_valgrind(program, tmp_path, compiler, [level, *WITH_HARNESS])
    assert result.returncode == 0, result.stderr


@each_build
def test_no_division_and_no_heap(program, tmp_path, compiler, level):
    library = tmp_path / "ref.so"
    subprocess.run(
        [program(compiler), level, *SOURCES, "-shared", "-fPIC", "-o", library], check=True
    )
    listing = subprocess.check_output([program("objdump"), "-d", library], text=True)
    assert "<poly_compress>:" in listing
    assert not re.findall(r"\t[isu]?div\w*\s.*|<__\w*(?:div|mod)\w*|<\w*alloc\w*", listing)


def test_valgrind_sees_a_leak(program, tmp_path):
    assert under_valgrind(program, tmp_path, "gcc", WITH_HARNESS, "leak").returncode == LEAK
