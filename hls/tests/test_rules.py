# SPDX-License-Identifier: Apache-2.0
"""What AMD's tools would refuse or hang on, though g++ takes it; and that each check can fail."""

import re
import signal
import subprocess

import pytest

from hls.tests import calls, pragmas
from hls.tests.design import DESIGN, HLS, TOPS
from testkit import ROOT


@pytest.mark.parametrize(
    ("words", "fault"), [(63, "is read while empty"), (65, "has data left in it")]
)
def test_a_misused_stream_ends_the_simulation(probe, words, fault):
    assert probe("feed-ntt", 64).stderr == ""
    result = probe("feed-ntt", words, check=False)
    assert (result.returncode, result.stderr) == (-signal.SIGABRT, f"the stream 'f' {fault}\n")


def test_every_pragma_is_known():
    units = (HLS / "src/units.h").read_text()
    found = {path.name: list(pragmas.faults(path.read_text(), units)) for path in DESIGN}
    assert "ntt.cpp" in found and {name: f for name, f in found.items() if f} == {}


@pytest.mark.parametrize(
    ("line", "fault"),
    [
        ("#pragma HLS PIPELNE II=1", "unknown pragma"),
        ("#pragma HSL PIPELINE II=1", "unknown pragma"),
        ("  # pragma HLS PIPELINE I=1", "unknown pragma"),
        ('_Pragma("HLS INLINE")', "unknown pragma"),
        ("#pragma HLS ARRAY_PARTITION variable = stat complete dim = 1", "unknown name"),
    ],
)
def test_a_wrong_pragma_is_found(line, fault):
    assert [f.split(":")[0] for f in pragmas.faults(f"int state[25];\n{line}")] == [fault]


def test_both_generations_are_told_to_share_every_unit():
    units = re.findall(r"^void (\w+)\(", (HLS / "src/units.h").read_text(), re.M)
    limited = re.findall(
        r"instances = (\w+) limit = 1\b", (HLS / "src/kemcore_hls.cpp").read_text()
    )
    assert units and limited == 2 * units


def test_no_heap_recursion_or_division():
    graph = (ROOT / "build/hls/calls.ci").read_text()
    labels, design = calls.read(graph, "hls/src")
    assert {*TOPS} <= {re.search(r"(\w*)\(", labels[title])[1] for title in design}
    assert list(calls.faults(graph, "hls/src")) == []


def test_the_simulation_has_every_source():
    included = re.findall(r'#include "(\w+\.cpp)"', (HLS / "csim/design.cpp").read_text())
    assert included == [path.name for path in DESIGN if path.suffix == ".cpp"]


def test_no_divide_instruction(program):
    design = ROOT / "build/objects/hls/csim/design.o"
    listing = subprocess.check_output([program("objdump"), "-dC", design], text=True)
    assert "kemcore::byte_encode" in listing
    assert not re.findall(r"\t[isu]?div\w*\s.*", listing)


@pytest.mark.parametrize(
    ("code", "fault"),
    [
        ("int *f() { return new int; }", "outside call"),
        ("#include <stdlib.h>\nvoid *f() { return malloc(8); }", "outside call"),
        ("#include <vector>\nvoid f(std::vector<int> &v) { v.push_back(1); }", "outside call"),
        ("void f(void (*g)()) { g(); }", "outside call"),
        ("int f(int n) { return n ? f(n - 1) : 0; }", "recursion"),
        ("void g(); void f() { g(); } void g() { f(); }", "recursion"),
        ('#include "ap_types/number.h"\nNumber f(Number x) { return x % 3329; }', "division"),
    ],
)
def test_a_forbidden_call_is_found(program, tmp_path, code, fault):
    for folder in ("src", "ap_types"):
        (tmp_path / folder).mkdir()
    (tmp_path / "ap_types/number.h").write_text("struct Number { Number operator%(int); };")
    (tmp_path / "src/k.cpp").write_text(code)
    line = [program("g++"), "-I.", "-O0", "-fcallgraph-info", "-S", "src/k.cpp"]
    subprocess.run(line, cwd=tmp_path, check=True)
    found = calls.faults((tmp_path / "k.ci").read_text(), "src")
    assert [f.split(":")[0] for f in found] == [fault]
