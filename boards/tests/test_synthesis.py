import subprocess

import pytest

from boards.flow.__main__ import LIMITS
from boards.flow.yosys import CONFIGS, ECP5, synthesise


@pytest.mark.parametrize("config", CONFIGS)
def test_the_core_synthesises_for_ecp5_within_its_limits(config, tmp_path):
    area = ECP5.area(synthesise(ECP5, config, tmp_path)["kemcore_top"])
    for name, limit in LIMITS["ECP5", config].items():
        assert limit / 2 < getattr(area, name) <= limit, name


def test_a_latch_stops_synthesis(tmp_path):
    (source := tmp_path / "latch.sv").write_text(
        "module kemcore_latch #(parameter Width = 0, Slots = 0) (input a, b, output logic q);"
        " always_latch if (a) q = b; endmodule\n"
    )
    with pytest.raises(subprocess.CalledProcessError):
        synthesise(ECP5, "fast", tmp_path, "kemcore_latch", [str(source)])
    assert "selection is not empty: t:$*latch*" in (tmp_path / "yosys.log").read_text()
