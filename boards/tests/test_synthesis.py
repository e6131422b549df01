# SPDX-License-Identifier: Apache-2.0
import subprocess

import pytest

from boards.flow import bitstream
from boards.flow.area import LIMITS
from boards.flow.board import Board
from boards.flow.yosys import CONFIGS, ECP5, Design, synthesise


@pytest.mark.long
@pytest.mark.parametrize("config", CONFIGS)
def test_the_core_synthesises_for_ecp5_within_its_limits(config, tmp_path):
    area = ECP5.area(synthesise(ECP5, Design(config), tmp_path)["kemcore_top"])
    for name, limit in LIMITS["ECP5", config].items():
        assert limit / 2 < getattr(area, name) <= limit, name


@pytest.mark.long
def test_the_arty_a7_synthesises(tmp_path):
    bitstream.synthesise(Board.named("arty-a7"), tmp_path)
    assert '"type": "PLLE2_BASE"' in (tmp_path / "netlist.json").read_text()


def test_a_latch_stops_synthesis(tmp_path):
    (source := tmp_path / "latch.sv").write_text(
        "module kemcore_latch #(parameter Width = 0, Slots = 0) (input a, b, output logic q);"
        " always_latch if (a) q = b; endmodule\n"
    )
    with pytest.raises(subprocess.CalledProcessError):
        synthesise(ECP5, Design("fast", "kemcore_latch", [source]), tmp_path)
    assert "selection is not empty: t:$*latch*" in (tmp_path / "yosys.log").read_text()
