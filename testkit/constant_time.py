# SPDX-License-Identifier: Apache-2.0
"""What the tests for constant time share, here and in the host library."""

import subprocess

import pytest

LEAK = 99

each_build = pytest.mark.parametrize(
    ("compiler", "level"),
    [(cc, level) for cc in ("gcc", "clang") for level in ("-O0", "-O1", "-O2", "-O3", "-Os")],
)


def under_valgrind(program, folder, compiler, options, *arguments):
    """Builds with `options`, sources included, and runs that. Its status is LEAK at any report."""
    binary = folder / "secret_flow"
    subprocess.run([program(compiler), "-DSW_REF_VALGRIND", *options, "-o", binary], check=True)
    command = [program("valgrind"), "-q", f"--error-exitcode={LEAK}", binary, *arguments]
    return subprocess.run(command, capture_output=True, text=True)
