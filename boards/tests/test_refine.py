# SPDX-License-Identifier: Apache-2.0
"""The annealing between placing and routing, on made-up designs."""

import json
import os
import shutil
from collections import defaultdict

import pytest

from boards.flow import nextpnr, parts, refine
from boards.flow.refine import checks
from boards.flow.refine.annealing import anneal
from boards.flow.refine.placed import FLIP_FLOP, LUT, Placed
from boards.flow.refine.timing import Timing
from boards.flow.yosys import ECP5, ROOT, Design, FlowError, synthesise

CLOCK = 1
CLOCKS_MHZ = {"clock": 75}
SIDE = 8  # in tiles
STAGES = 240


def cell(kind, site, inputs, outputs, **parameters):
    x, y, slot = site
    part = {LUT: "K", FLIP_FLOP: "FF"}[kind]
    return {
        "type": kind,
        "parameters": parameters,
        "attributes": {"NEXTPNR_BEL": f"X{x}/Y{y}/SLICE{'ABCD'[slot // 2]}.{part}{slot % 2}"},
        "port_directions": dict.fromkeys(inputs, "input") | dict.fromkeys(outputs, "output"),
        "connections": {port: [wire] for port, wire in (inputs | outputs).items()},
    }


def write(path, cells):
    module = {"cells": cells, "netnames": {"clock": {"bits": [CLOCK]}}}
    path.write_text(json.dumps({"modules": {"top": module}}))
    return path


def pipeline(rng):
    """Every seventh LUT is on a carry, and every other one feeds its flip-flop directly."""
    sites = [(x, y, slot) for x in range(SIDE) for y in range(SIDE) for slot in range(8)]
    cells = {}
    for stage, site in enumerate(rng.sample(sites, STAGES)):
        before, between, after = (100 + 2 * stage + step for step in range(3))
        mode = {} if stage % 7 else {"MODE": "CCU2"}
        cells[f"lut {stage}"] = cell(LUT, site, {"A": before}, {"F": between}, **mode)
        x, _, slot = site
        inputs = {"CLK": CLOCK, "LSR": 10 + x % 2, "CE": 20 + slot // 4}
        inputs["DI" if stage % 2 else "M"] = between
        cells[f"ff {stage}"] = cell(FLIP_FLOP, site, inputs, {"Q": after})
    return cells


@pytest.fixture
def before_and_after(rng, tmp_path):
    before = Placed(path := write(tmp_path / "placed.json", pipeline(rng)))
    anneal(after := Placed(path), CLOCKS_MHZ)
    return before, after


def wire_length(design):
    pairs = [(design.sites[n.driver], design.sites[n.sinks[0].cell]) for n in design.nets]
    return sum(abs(a.x - b.x) + abs(a.y - b.y) for a, b in pairs)


@pytest.mark.slow
def test_the_wires_get_shorter_within_the_ecp5_s_rules(before_and_after):
    before, after = before_and_after
    assert wire_length(after) < wire_length(before) / 2
    assert (
        len({(c["type"], site) for c, site in zip(after.cells, after.sites, strict=True)})
        == 2 * STAGES
    )
    assert all(site.x < SIDE and site.y < SIDE for site in after.sites)

    was, now = (dict(zip(d.names, d.sites, strict=True)) for d in (before, after))
    assert all(now[f"lut {stage}"] == was[f"lut {stage}"] for stage in range(0, STAGES, 7))
    assert all(now[f"lut {stage}"] == now[f"ff {stage}"] for stage in range(1, STAGES, 2))

    controls = defaultdict(set)
    for each, (x, y, slot) in zip(after.cells, after.sites, strict=True):
        if each["type"] == FLIP_FLOP:
            controls[x, y].update(each["connections"]["LSR"])
            controls[x, y, slot // 2].update(each["connections"]["CE"])
    assert {len(wires) for wires in controls.values()} == {1}


def test_a_flip_flop_comes_back_across_tiles_that_it_may_not_enter(tmp_path):
    cells = {
        "carry": cell(LUT, (0, 0, 0), {"A": 11}, {"F": 10}, MODE="CCU2"),
        "beside it": cell(LUT, (0, 0, 2), {"A": 10}, {}),
        "stranded": cell(FLIP_FLOP, (40, 40, 0), {"CLK": CLOCK, "M": 10}, {"Q": 11}),
    }
    anneal(design := Placed(write(tmp_path / "placed.json", cells)), CLOCKS_MHZ)
    assert {(site.x, site.y) for site in design.sites} == {(0, 0)}


def test_the_longer_of_two_paths_is_the_critical_one(tmp_path):
    cells = {
        "start": cell(FLIP_FLOP, (0, 0, 0), {"CLK": CLOCK}, {"Q": 10}),
        "far": cell(LUT, (9, 9, 0), {"A": 10}, {"F": 11}),
        "late": cell(FLIP_FLOP, (0, 0, 1), {"CLK": CLOCK, "M": 11}, {}),
        "early": cell(FLIP_FLOP, (0, 0, 2), {"CLK": CLOCK, "M": 10}, {}),
    }
    design = Placed(write(tmp_path / "placed.json", cells))
    timing = Timing(design, CLOCKS_MHZ)
    ends = (design.names[arc.end] for arc in timing.arcs)
    found = dict(zip(ends, timing.criticalities(), strict=True))
    assert [found["far"], found["late"]] == pytest.approx([1, 1])
    assert 0 < found["early"] < 0.7


TRIAL = """
module kemcore_trial (input logic clk, input logic [7:0] factor, output logic [15:0] result);
  logic [9:0] address;
  logic [15:0] in_a_block[1024], in_luts[16], word;
  always_ff @(posedge clk) begin
    address <= address + 1'b1;
    in_a_block[address] <= 16'(address) * 16'(factor);
    word <= in_a_block[~address];
    in_luts[address[3:0]] <= word;
    result <= result + in_luts[factor[3:0]];
  end
endmodule
"""
PART = parts.named("LFE5U-25F-6BG381C")
OPTIONS = "--lpf pins.lpf --lpf-allow-unconstrained --textcfg routed.config"


@pytest.fixture(scope="module")
def synthesised(tmp_path_factory):
    folder = tmp_path_factory.mktemp("trial")
    (source := folder / "trial.sv").write_text(TRIAL)
    synthesise(ECP5, Design("fast", "kemcore_trial", [source], takes=frozenset()), folder)
    (folder / "pins.lpf").write_text('FREQUENCY PORT "clk" 40 MHZ;')
    return folder


@pytest.fixture
def trial(synthesised, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", f"{ROOT / '.tools/venv/bin'}:{os.environ['PATH']}")
    return shutil.copytree(synthesised, tmp_path / "trial")


@pytest.mark.longest
def test_a_design_with_every_kind_of_cell_passes_the_checks(trial):
    routed = refine.route(PART, trial, OPTIONS)
    assert routed.area.dsps == routed.area.brams == 1
    assert routed.clock("clk").needed_mhz == 40
    design = Placed(trial / "routed.json")
    assert {"CCU2", "DPRAM"} < {each["parameters"].get("MODE") for each in design.cells}
    assert logic_of(trial / "routed.json") == logic_of(trial / "placed.json")


def logic_of(path):
    """Each cell's kind and parameters, and the cells and ports that drive its inputs."""
    design = Placed(path)
    named = dict(zip(design.names, design.cells, strict=True))
    ports = [
        (name, port, each["port_directions"][port], wire)
        for name, each in named.items()
        for port, wires in each["connections"].items()
        for wire in wires
    ]
    drivers = {wire: (name, port) for name, port, way, wire in ports if way == "output"}
    links = {(name, port, drivers[wire]) for name, port, _, wire in ports if wire in drivers}
    return {name: (each["type"], each["parameters"]) for name, each in named.items()}, links


def as_placed_already(each):
    each["attributes"]["NEXTPNR_BEL"] = each["attributes"].pop("BEL")
    each["attributes"]["BEL_STRENGTH"] = 5  # so that the placer leaves it there


def with_open_ports(each):
    if each["type"] == "DP16KD":
        each["connections"] = {p: [] if w == ["x"] else w for p, w in each["connections"].items()}


@pytest.mark.longest
@pytest.mark.parametrize(
    ("undo", "message"), [(as_placed_already, "took pin"), (with_open_ports, "settings changed")]
)
def test_a_design_read_back_as_nextpnr_wrote_it_is_refused(trial, monkeypatch, undo, message):
    def write_and_undo(self, path, write=Placed.write):
        write(self, path)
        design = json.loads(path.read_text())
        for each in design["modules"]["top"]["cells"].values():
            undo(each)
        path.write_text(json.dumps(design))

    monkeypatch.setattr(Placed, "write", write_and_undo)
    with pytest.raises(FlowError, match=message):
        refine.route(PART, trial, OPTIONS)


def test_a_clock_that_fell_back_to_nextpnr_s_default_is_refused():
    routed = nextpnr.Routed(None, {"clock": nextpnr.Clock(routed_mhz=90, needed_mhz=12)}, {})
    with pytest.raises(FlowError, match="clock lost its frequency"):
        checks.require_clocks(routed, CLOCKS_MHZ)
