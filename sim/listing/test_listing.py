# SPDX-License-Identifier: Apache-2.0
import re
import subprocess
import sys

import pytest

from testkit import ROOT


def listing(*arguments: str) -> dict[str, str]:
    """Each command's part of the output."""
    command = [sys.executable, "-m", "sim.listing", *arguments]
    _, *parts = subprocess.check_output(command, cwd=ROOT, text=True).split("\n\n")
    return {part.split()[0]: part for part in parts}


@pytest.mark.parametrize(("name", "k", "du"), [("512", 2, 10), ("768", 3, 10), ("1024", 4, 11)])
def test_it_lists_every_command_for_the_set(name: str, k: int, du: int) -> None:
    programs = listing(name)
    documented = re.findall(r"^\| \d+ \| `(\w+)` \|.*\|.*\|$", commands_table(), re.M)
    assert list(programs) == ["REFUSE", *documented]
    assert f"bytes [{k}] and end -> G" in programs["KEYGEN"]
    assert programs["ENCAPS"].count("XOF -> SampleNTT") == k * k
    assert programs["ENCAPS"].count(f"Compress_{du} -> ByteEncode_{du}") == k
    assert f"encoder ({4 * du * k} lanes) -> ciphertext check against C1" in programs["DECAPS"]
    assert "NTT's output - decoded -> Compress_1" in programs["DECAPS"]
    assert "zeros (12 lanes) -> SeedH to SeedNoise" in programs["DECAPS"]
    assert f"ByteDecode_{du} -> Decompress_{du} -> NTT -> vector" in programs["DECAPS"]
    assert f"SampleNTT -> slot's A[{k - 1}, 0]" in programs["LOAD_EK"]


def commands_table() -> str:
    return (ROOT / "docs/protocol.md").read_text().split("## Commands")[1].split("##")[0]


def test_the_docs_quote_it_truly() -> None:
    quoted = (ROOT / "docs/architecture.md").read_text().split("```text\n")[1].split("```")[0]
    assert quoted.strip() == listing()[quoted.split()[0]]
