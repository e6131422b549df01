# SPDX-License-Identifier: Apache-2.0
"""Builds a unit with Verilator and runs its cocotb bench."""

import os
from typing import NamedTuple
from unittest import mock

from cocotb_tools.check_results import get_results
from cocotb_tools.runner import get_runner

from boards.flow.yosys import ROOT, RTL, Design
from testkit.verilator import build_environment

CONFIGS = {name: Design(name).parameters for name in ("fast", "wide", "compact")}
SEED = os.environ.get("COCOTB_RANDOM_SEED", "1")


class Bench(NamedTuple):
    module: str
    configured: tuple[str, ...] = ("Width",)  # parameters that follow the configuration
    fixed: tuple[tuple[str, int], ...] = ()
    wrappers: tuple[str, ...] = ()  # sources in sim/


TAGGED = (("TagBits", 4),)
SMALLEST = tuple(CONFIGS["compact"].items())
SOON_QUIET = (("QuietCycles", 200),)
SOON_SAMPLED = (("SampleCycles", 4),)

# Named as the modules are, without "kemcore_".
BENCHES = {
    "core": Bench("sim.bench_core", ("Width", "Slots")),
    "schedule": Bench("sim.control.bench_schedule", (), wrappers=("control/kemcore_schedule.sv",)),
    "tables": Bench("sim.common.bench_tables", (), wrappers=("common/kemcore_tables.sv",)),
    "unit_tables": Bench(
        "sim.common.bench_unit_tables", (), wrappers=("common/kemcore_unit_tables.sv",)
    ),
    "fifo": Bench("sim.common.bench_fifo", (), (("Bits", 16), ("Depth", 64))),
    "keccak": Bench("sim.keccak.bench_keccak", (), TAGGED),
    "sample_ntt": Bench("sim.sampler.bench_sample_ntt"),
    "sample_ntt_lookahead": Bench("sim.sampler.bench_sample_ntt_lookahead", ()),
    "sample_poly_cbd": Bench("sim.sampler.bench_sample_poly_cbd", fixed=TAGGED),
    "ntt": Bench("sim.ntt.bench_ntt", fixed=TAGGED),
    "multiply_ntts": Bench("sim.ntt.bench_multiply_ntts", fixed=TAGGED),
    "encoder": Bench("sim.codec.bench_encoder", fixed=(("Depth", 64),)),
    "decoder": Bench("sim.codec.bench_decoder", fixed=TAGGED),
    "uart": Bench("sim.links.bench_uart", ()),
    "spi": Bench("sim.links.bench_spi", (), SOON_QUIET),
    "link": Bench("sim.links.bench_link", (), SOON_QUIET),
    "serial_full_top": Bench(
        "sim.links.bench_light", (), (*SMALLEST, *SOON_SAMPLED, ("QuietCycles", 1000))
    ),
    "ethernet": Bench("sim.ethernet.bench_ethernet", (), (("PartCycles", 300),)),
    "pairing": Bench("sim.ethernet.bench_pairing", ()),
    "phy_control": Bench("sim.ethernet.bench_phy_control", (), (("ClockHz", 20_000_000),)),
    "custody": Bench("sim.custody.bench_custody", (), SOON_SAMPLED),
    "root_latch": Bench("sim.custody.bench_root_latch", ()),
    "share": Bench("sim.ethernet.bench_share", ()),
    "axil": Bench("sim.links.bench_axil", (), SOON_QUIET),
    "wishbone_top": Bench("sim.dma.bench_dma", (), (*SMALLEST, ("PatienceCycles", 100))),
    "axi_top": Bench("sim.dma.bench_dma", (), SMALLEST),
}


def run(name, config, *, module=None, case=None, waves=False, env=None):
    """Returns the build folder, and raises unless some test ran and all passed."""
    bench = BENCHES[name]
    folder = ROOT / "build" / ("waves" if waves else "benches") / f"{name}-{config}"
    runner = get_runner("verilator")
    with mock.patch.dict(os.environ, build_environment(), clear=True):
        runner.build(
            sources=[*RTL, *(ROOT / "sim" / wrapper for wrapper in bench.wrappers)],
            hdl_toplevel=f"kemcore_{name}",
            parameters={**dict(bench.fixed), **{p: CONFIGS[config][p] for p in bench.configured}},
            build_dir=folder,
            build_args=["--assert", "--quiet", "--output-split", "0"],
            timescale=("1ns", "1ps"),
            waves=waves,
        )
    results = runner.test(
        test_module=module or bench.module,
        hdl_toplevel=f"kemcore_{name}",
        test_filter=case or None,
        seed=SEED,
        plusargs=["+verilator+rand+reset+2", f"+verilator+seed+{SEED}"],
        extra_env=env or {},
        waves=waves,
    )
    tests, failures = get_results(results)
    assert tests > 0 and failures == 0, f"{failures} of {tests} tests failed"
    return folder
