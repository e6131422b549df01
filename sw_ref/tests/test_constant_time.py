import re
import subprocess

import pytest

from sw_ref.tests.reference import ROOT

SOURCES = sorted((ROOT / "sw_ref").glob("*.c"))
LEAK = 99


def build(compiler, *options):
    subprocess.run([compiler, "-std=c11", f"-I{ROOT}/sw_ref", *SOURCES, *options], check=True)


def under_valgrind(program, folder, compiler, level, *arguments):
    valgrind, binary = program("valgrind"), folder / "secret_flow"
    build(
        program(compiler),
        level,
        "-DSW_REF_VALGRIND",
        ROOT / "sw_ref/tests/secret_flow.c",
        "-o",
        binary,
    )
    command = [valgrind, "-q", f"--error-exitcode={LEAK}", binary, *arguments]
    return subprocess.run(command, capture_output=True, text=True)


@pytest.mark.parametrize("level", ["-O0", "-O1", "-O2", "-O3", "-Os"])
@pytest.mark.parametrize("compiler", ["gcc", "clang"])
class TestEachBuild:
    def test_no_branch_or_address_depends_on_a_secret(self, program, tmp_path, compiler, level):
        result = under_valgrind(program, tmp_path, compiler, level)
        assert result.returncode == 0, result.stderr

    def test_no_division_and_no_heap(self, program, tmp_path, compiler, level):
        build(program(compiler), level, "-shared", "-fPIC", "-o", library := tmp_path / "ref.so")
        listing = subprocess.check_output([program("objdump"), "-d", library], text=True)
        assert "<poly_compress>:" in listing
        assert not re.findall(r"\t[isu]?div\w*\s.*|<__\w*(?:div|mod)\w*|<\w*alloc\w*", listing)


def test_valgrind_sees_a_leak(program, tmp_path):
    assert under_valgrind(program, tmp_path, "gcc", "-O1", "leak").returncode == LEAK
