# SPDX-License-Identifier: Apache-2.0
"""The benchmark's projections, against simulated time at the pins and the boards' reports."""

import json
import shutil
import subprocess
import sys

import pytest

from host.tests.benchmark_runs import ALG
from host.tests.ptys import stand_in
from kemcore import Device, cycles
from kemcore.benchmark import projection, target
from kemcore.simulated_board import SimulatedBoard
from testkit import ROOT
from testkit.frames import request_frame, response_frame
from testkit.model import Model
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
    with Device("sim") as sim:
        stale, fresh = (target.Target(sim, board) for board in ("ecpix5", "ulx3s"))
        assert "STALE" in stale.describe()["board"] and "STALE" in [*stale.notes()][-1]
        assert "STALE" not in str([fresh.describe(), *fresh.notes()])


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
    }
    for operation, count in zip(cycles.OPERATIONS, cycles.RECORDED["fast"][alg.label], strict=True):
        yield operation, calls[operation], count / 100
    device.erase(key)


def assert_within_5_percent(link, operation, core_us, cycles_at_the_pins):
    split = link.split(ALG, operation, core_us)
    projected_cycles = (split.core_us + split.link_us) * 100
    assert projected_cycles == pytest.approx(cycles_at_the_pins, rel=0.05), operation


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
