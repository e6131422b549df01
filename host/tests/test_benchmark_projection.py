# SPDX-License-Identifier: Apache-2.0
"""The benchmark's projections, against simulated time at the pins and the boards' reports."""

import ctypes
import json
import shutil
import subprocess
import sys

import pytest

from host.benchmark.throughput import CALLERS, per_second_of_callers
from host.tests.benchmark_runs import ALG
from host.tests.ptys import stand_in
from kemcore import Device, cycles
from kemcore.benchmark import boards, projection, target
from kemcore.simulated_board import SimulatedBoard
from testkit import ROOT
from testkit.frames import request_frame, response_frame
from testkit.model import Model
from testkit.network import Network
from testkit.reference import SETS
from testkit.stand_ins import Spidev


def test_a_stale_report_is_marked(tmp_path, monkeypatch):
    for folder in ("boards", "rtl", "tools"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    with (tmp_path / "boards/ecpix5/pins.lpf").open("a") as pins:
        pins.write("\n")
    facts = json.loads(
        subprocess.check_output([sys.executable, "-m", "boards.flow", "facts"], cwd=tmp_path)
    )
    facts["boards"]["ulx3s"]["stale"] = False
    monkeypatch.setattr(projection, "build_facts", lambda: facts)
    with Device("sim:wide") as wide, Device("sim") as fast:
        stale, fresh = target.Target(wide, "ecpix5"), target.Target(fast, "ulx3s")
        assert "STALE" in stale.describe()["board"] and "STALE" in [*stale.notes()][-1]
        assert "STALE" not in str([fresh.describe(), *fresh.notes()])


def test_a_serial_turn_is_the_library_s(tmp_path):
    source = tmp_path / "turn.c"
    source.write_text('#include "frame.h"\nint turn(uint32_t rate) { return frame_at_once(rate); }')
    includes = [f"-I{folder}" for folder in ("host/include", "host/lib", "sw_ref")]
    line = ["gcc", "-shared", "-fPIC", *includes, source, "-o", tmp_path / "turn.so"]
    subprocess.run(line, cwd=ROOT, check=True)
    at_once = ctypes.CDLL(str(tmp_path / "turn.so")).turn
    for baud in (115_200, 921_600, 2_000_000, 3_000_000):
        assert projection.uart(baud).turn == at_once(baud // 10_000)
    for hz in (1_000_000, 32_000_000):
        assert projection.spi(hz).turn == at_once(hz // 8000)


def test_ethernet_streams_and_the_other_links_drain_after_each_turn():
    times = {"core_us": 10, "link_us": 10, "host_us": 80, "interval_us": 10}
    streaming = projection.ETHERNET.split(ALG, "decaps_seed", 10)._replace(**times)
    in_turns = projection.AXI.split(ALG, "decaps_seed", 10)._replace(**times)
    assert streaming.batch_us(64) == 100 + 63 * 10
    assert in_turns.batch_us(64) == 2 * 100 + 62 * 10
    with_a_quick_host = streaming._replace(datagrams_us=4)
    assert [with_a_quick_host.threads_interval_us(n) for n in (1, 4, 64)] == [100, 28, 10]
    assert [in_turns.threads_interval_us(n) for n in (1, 2, 4)] == [100, 100, 55]


@pytest.mark.long
def test_blocking_callers_over_ethernet_are_projected_as_they_are_simulated():
    counts = dict(zip(cycles.OPERATIONS, cycles.RECORDED["fast"][ALG.label], strict=True))
    split = projection.ETHERNET.split(ALG, "decaps_resident", counts["decaps_resident"] / 140)
    with (network := Network()).open():
        simulated = per_second_of_callers(network, 16, CALLERS[16])
    assert 1e6 / split.threads_interval_us(16) == pytest.approx(simulated, rel=0.15)


def each_operation(device, alg):
    """Each one's name, its call, and the core's microseconds at 100 MHz."""
    ek, dk = SETS[alg // 256 - 2].keygen(bytes(64))
    key = device.load_dk(alg, dk)
    c = bytes(alg.ciphertext_bytes)
    calls = {
        "keygen": lambda: device.keygen(alg),
        "encaps": lambda: device.encaps(alg, ek),
        "decaps": lambda: device.decaps(alg, dk, c),
        "encaps_resident": lambda: device.encaps(alg, key),
        "decaps_resident": lambda: device.decaps(alg, key, c),
        "keygen_public": lambda: device.keygen_public(alg, bytes(64)),
        "decaps_seed": lambda: device.decaps_seed(alg, bytes(64), c),
    }
    for operation, count in zip(cycles.OPERATIONS, cycles.RECORDED["fast"][alg.label], strict=True):
        yield operation, calls[operation], count / 100
    device.erase(key)


def assert_within_5_percent(link, operation, core_us, cycles_at_the_pins):
    split = link.split(ALG, operation, core_us)
    projected_cycles = (split.core_us + split.link_us) * 100
    assert projected_cycles == pytest.approx(cycles_at_the_pins, rel=0.05), operation


@pytest.mark.slow
def test_the_projection_for_spi_is_within_5_percent_of_the_pins():
    """The real driver at 32 MHz on a 100 MHz board, with its polling but no gaps."""
    kernel = Spidev()
    kernel.gap = lambda: 0
    with kernel.open("@32000000") as device:
        for operation, call, core_us in each_operation(device, ALG):
            start = kernel.model.run(0)
            call()
            taken = kernel.model.run(0) - start
            assert_within_5_percent(projection.spi(32e6), operation, core_us, taken)


def test_the_projection_for_the_uart_is_within_5_percent_of_the_pins():
    """At four clocks a bit, where the core's share is eight times what it is at 3 Mbaud."""
    board = SimulatedBoard()
    model = Model(4, 4)
    board.run(8192)
    with (
        stand_in(lambda p: response_frame(model.respond(p))) as (name, frames),
        Device(name) as device,
    ):
        for operation, call, core_us in each_operation(device, ALG):
            if operation == "keygen":  # the key that was just loaded
                board.uart(frames[-1])
                board.run(40 * len(frames[-1]) + 10_000)
                board.uart()
            call()
            request, response = (n + 8 for n in projection.packet_bytes(ALG, operation))
            assert len(request_frame(frames[-1][4:-4])) == request
            start = board.run(0)
            received = board.uart(frames[-1])
            while len(received) < response and board.run(40) - start < 10**6:
                received += board.uart()
            taken = board.run(0) - start
            assert_within_5_percent(projection.uart(25e6), operation, core_us, taken)


def test_the_soft_cpu_s_cycles_are_those_that_its_simulation_is_held_to():
    page = (ROOT / "docs/litex.md").read_text()
    for name, (alone, offloaded) in boards.SOFT_CPU_CYCLES.items():
        assert f"| `{name}` | {alone:,} | {offloaded:,} |" in page
