# SPDX-License-Identifier: Apache-2.0
"""kemcore_spi, with SCK unrelated to its 100 MHz clock."""

import random

import cocotb
from cocotb.clock import Clock
from cocotb.triggers import ClockCycles, Timer

from sim.harness.state import differing, snapshot
from sim.links.pins import spi_bytes

QUIET_NS = 2000


class Spi:
    def __init__(self, dut, mhz):
        self.dut, self.half = dut, Timer(round(5e5 / mhz), "ps")
        self.received, self.to_send = bytearray(), bytearray()  # on the device's side

    @classmethod
    async def start(cls, dut, mhz=32):
        spi = cls(dut, mhz)
        dut.rst_i.value, dut.sck_i.value, dut.tx_valid_i.value = 1, 0, 0
        Clock(dut.clk_i, 10, "ns").start()
        for deselected in (0, 1):  # Verilator resets on an edge
            dut.cs_ni.value = deselected
            await Timer(100, "ns")
        dut.rst_i.value = 0
        cocotb.start_soon(spi._device_side())
        return spi

    async def _device_side(self):
        dut = self.dut
        while True:
            await dut.clk_i.falling_edge
            if dut.rx_valid_o.value:
                self.received.append(int(dut.rx_byte_o.value))
            dut.tx_valid_i.value, dut.tx_byte_i.value = bool(self.to_send), (self.to_send or [0])[0]
            if dut.tx_ready_o.value:
                del self.to_send[:1]

    async def transfer(self, data, gap_ns=100, bits=8):
        self.dut.cs_ni.value = 0
        got = await spi_bytes(self.dut, data, self.half, bits)
        self.dut.cs_ni.value = 1
        await Timer(round(1000 * gap_ns), "ps")
        return got


@cocotb.test
@cocotb.parametrize(mhz=[5, 31.9, 32, 43.1, 97])
async def bytes_cross_both_ways_wherever_chip_select_cuts_them(dut, mhz):
    spi = await Spi.start(dut, mhz)
    down, up = random.randbytes(300), random.randbytes(299)
    spi.to_send += up
    got = bytearray()
    while len(got) < len(down):
        gap_ns = 1 + random.choice((5, 30, 100, 200)) * random.random()
        got += await spi.transfer(down[len(got) :][: random.randint(1, 5)], gap_ns)
    await Timer(100, "ns")
    assert (spi.received, got) == (down, b"\0" + up)


@cocotb.test
async def part_of_a_byte_and_traffic_for_another_target_are_ignored(dut):
    spi = await Spi.start(dut)
    for bits in range(1, 8):
        await spi.transfer(b"\xff", bits=bits)
        await spi_bytes(dut, b"\xff\x55", spi.half)
        await spi.transfer(bytes([bits]))
    assert spi.received == bytes(range(1, 8))


@cocotb.test
async def a_long_pause_drops_what_waits_and_leaves_nothing(dut):
    spi, states = await Spi.start(dut), []
    for _ in range(2):
        await spi.transfer(b"\0")
        spi.to_send += (up := random.randbytes(50))
        assert await spi.transfer(random.randbytes(3), QUIET_NS - 400) == b"\0" + up[:2]
        assert await spi.transfer(random.randbytes(1) + b"\xfe", QUIET_NS + 600) == up[2:4]
        assert spi.to_send == b""
        await dut.clk_i.rising_edge
        states.append(snapshot(dut))
        assert not any(value for path, value in states[-1].items() if path.endswith("received_q"))
    assert states[0] == states[1]
    assert await spi.transfer(bytes(3)) == bytes(3)


@cocotb.test
async def a_reset_leaves_nothing(dut):
    spi, states = await Spi.start(dut), []
    for byte in (0x5A, 0xA5):
        spi.to_send += bytes([byte]) * 9
        await spi.transfer(bytes([byte]) * 3, gap_ns=1)
        await dut.clk_i.falling_edge
        dut.rst_i.value, spi.to_send = 1, bytearray()
        await ClockCycles(dut.clk_i, 10)
        dut.rst_i.value = 0
        states.append(snapshot(dut))
    assert differing(*states) == ["kemcore_spi.mosi_i"]
