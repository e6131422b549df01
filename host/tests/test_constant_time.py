# SPDX-License-Identifier: Apache-2.0
import pytest

from testkit import ROOT
from testkit.constant_time import LEAK, each_build, under_valgrind

FILES = ("tests/secret_flow.c", "lib/linux/ascon.c", "lib/frame.c", "lib/transport.c")
SOURCES = [ROOT / "sw_ref/secret.c", *(ROOT / "host" / name for name in FILES)]
SOURCES += [f"-I{ROOT / name}" for name in ("sw_ref", "host/include", "host/lib", "host/lib/linux")]


@pytest.mark.slow
@each_build
def test_ascon_and_the_crc_keep_their_secrets(program, tmp_path, compiler, level):
    result = under_valgrind(program, tmp_path, compiler, [level, *SOURCES])
    assert result.returncode == 0, result.stderr


def test_valgrind_sees_a_leak(program, tmp_path):
    assert under_valgrind(program, tmp_path, "gcc", SOURCES, "leak").returncode == LEAK
