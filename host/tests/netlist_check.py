# SPDX-License-Identifier: Apache-2.0
"""Opens the simulated netlist over SPI, which runs the self-test, and asks it over its UART."""

from kemcore.device import ParameterSet
from kemcore.simulated_board import SimulatedBoard
from testkit import ROOT
from testkit.frames import request_frame, response_frame
from testkit.model import Model, Op, packet
from testkit.reference import SETS
from testkit.stand_ins import Spidev

board = SimulatedBoard(ROOT / "build/lib/libnetlist.so")
board.run(8192)

board.uart(request_frame(packet(Op.INFO)))
board.run(250 * (16 + 56) + 1000)
assert board.uart() == response_frame(Model(2, 1).respond(packet(Op.INFO)))

with Spidev(board, clock_hz=75e6).open("@32000000") as device:
    ek, key = device.load_seed(ParameterSet.ML_KEM_768, seed := bytes(range(64)))
    secret, c = SETS[1].encaps(ek, bytes(32))
    assert ek == SETS[1].keygen(seed)[0] and device.decaps_resident(key, c) == secret
    assert device.info().retries == 0
print(f"The netlist gave every known answer, in {board.run(0):,} simulated cycles.")
