# SPDX-License-Identifier: Apache-2.0
"""kemcore_phy_control, against the PHY packet of docs/ethernet-protocol.md, under back-pressure.

No PHY answers here. host/tests/test_ethernet_doctor.py has one, at its MDIO pins.
"""

import random
import struct

import cocotb
from cocotb.clock import Clock
from cocotb.triggers import ClockCycles

from sim.harness.core import beats_of
from sim.harness.stand_in_core import LAST, VALID
from testkit.model import Status, packet

PHY_PACKET = 129
ADDRESS = bytes([192, 168, 1, 50])
NO_PHY = b"\xff\xff"

each_stall = cocotb.parametrize(stall=[0, 0.7])


async def start(dut):
    for port in (dut.request_i, dut.response_ready_i, dut.intact_i, dut.damaged_i):
        port.value = 0
    dut.address_i.value = int.from_bytes(ADDRESS, "big")
    dut.mdio_i.value = 1
    dut.rst_i.value = 1
    Clock(dut.clk_i, 10, "ns").start(start_high=False)
    await ClockCycles(dut.clk_i, 2, rising=False)
    dut.rst_i.value = 0


async def pulse(dut, port, cycles):
    port.value = 1
    await ClockCycles(dut.clk_i, cycles, rising=False)
    port.value = 0


async def ask(dut, payload, stall):
    """Returns the status and the payload."""
    tag = random.randbytes(4)
    for lane, last in beats_of(packet(PHY_PACKET, payload=payload, tag=tag)):
        assert dut.request_ready_o.value
        dut.request_i.value = VALID | LAST * last | lane
        await dut.clk_i.falling_edge
    dut.request_i.value = 0

    response = b""
    has_ended = False
    while not has_ended:
        beat = int(dut.response_o.value)
        is_taken = random.random() >= stall
        dut.response_ready_i.value = is_taken
        if is_taken and beat & VALID:
            response += (beat % LAST).to_bytes(8, "little")
            has_ended = bool(beat & LAST)
        await dut.clk_i.falling_edge
    assert not int(dut.response_o.value) & VALID, "a beat after the last"
    assert response[4:8] == tag
    return response[0], response[8:]


def order(sets_delays, taps):
    return bytes([0, 0, sets_delays, *taps, 0, 0, 0])


@cocotb.test(timeout_time=1, timeout_unit="ms")
@each_stall
async def it_reports_the_counts_and_the_delays_that_were_last_set(dut, stall):
    await start(dut)
    await pulse(dut, dut.intact_i, 5)
    await pulse(dut, dut.damaged_i, 2)
    held = bytes(2)
    for sets_delays in (False, True, False, True):
        taps = bytes(random.sample(range(1, 128), 2))
        held = taps if sets_delays else held
        expected = struct.pack("<II", 5, 2) + ADDRESS + NO_PHY + held
        assert await ask(dut, order(sets_delays, taps), stall) == (Status.OK, expected)
        assert bytes([int(dut.rx_taps_o.value), int(dut.tx_taps_o.value)]) == held


@cocotb.test(timeout_time=1, timeout_unit="ms")
async def a_read_is_the_frame_of_ieee_802_3_clause_22(dut):
    await start(dut)
    heard = []

    async def listen():
        while True:
            await dut.mdc_o.rising_edge
            heard.append(str(dut.mdio_o.value) if dut.mdio_drive_o.value else "z")

    cocotb.start_soon(listen())
    for phy, register in ((0b10110, 0b01010), (0b01001, 0b10101)):
        heard.clear()
        await ask(dut, bytes([phy, register]) + bytes(6), stall=0)
        assert "".join(heard) == "1" * 32 + f"0110{phy:05b}{register:05b}" + "z" * 18


@cocotb.test(timeout_time=1, timeout_unit="ms")
@each_stall
async def a_packet_of_another_length_changes_nothing(dut, stall):
    await start(dut)
    setting = order(True, (9, 9))
    assert await ask(dut, b"", stall) == (Status.SHORT_PACKET, b"")
    assert await ask(dut, setting * 2, stall) == (Status.LONG_PACKET, b"")
    assert await ask(dut, setting * 3, stall) == (Status.LONG_PACKET, b"")
    assert (dut.rx_taps_o.value, dut.tx_taps_o.value) == (0, 0)
