# SPDX-License-Identifier: Apache-2.0
import subprocess
from collections import Counter

import pytest

from boards.flow.area import LIMITS, exported_area
from boards.flow.yosys import ECP5, ROOT, XC7, Design, FlowError, synthesise


def area_within_limits(config, folder):
    area = ECP5.area(synthesise(ECP5, Design(config), folder)["kemcore_top"])
    for name, limit in LIMITS["ECP5", config].items():
        assert limit / 2 < getattr(area, name) <= limit, name
    return area


@pytest.mark.long
@pytest.mark.parametrize("config", ["compact", pytest.param("wide", marks=pytest.mark.longest)])
def test_the_core_synthesises_for_ecp5_within_its_limits(config, tmp_path):
    area_within_limits(config, tmp_path)


@pytest.mark.longest
def test_so_does_fast_and_its_exported_verilog_is_as_large(tmp_path):
    from_sources = area_within_limits("fast", tmp_path)
    assert exported_area(ECP5, "fast", tmp_path) == pytest.approx(from_sources, rel=0.1)


@pytest.mark.longest
@pytest.mark.parametrize("name", ["arty-a7", "colorlight-i5"])
def test_make_fit(name):
    result = subprocess.run(["make", "fit", f"BOARD={name}"], cwd=ROOT, capture_output=True)
    assert result.returncode == 0 and result.stdout.count(b"%  fits") == 4


def test_a_7_series_board_s_cells_are_counted_and_a_strange_one_is_named():
    of_a_spi_port = Counter(["FDCE", "FDCE_1", "FDPE", "$_TBUF_", "LUT3"])
    assert XC7.area(of_a_spi_port) == (1, 3, 0, 0)
    with pytest.raises(FlowError, match=r"not known: XADC$"):
        XC7.area(Counter(["XADC"]))


def test_a_latch_stops_synthesis(tmp_path):
    (source := tmp_path / "latch.sv").write_text(
        "module kemcore_latch #(parameter Width = 0, Slots = 0) (input a, b, output logic q);"
        " always_latch if (a) q = b; endmodule\n"
    )
    with pytest.raises(FlowError, match=r"selection is not empty: t:\$\*latch"):
        synthesise(ECP5, Design("fast", "kemcore_latch", [source]), tmp_path)
