# SPDX-License-Identifier: Apache-2.0
"""kemcore_axil between cocotbext-axi's bus master and a stand-in core."""

import random
from types import SimpleNamespace

import cocotb
from cocotbext.axi import AxiLiteBus, AxiLiteMaster

from sim.harness.stand_in_core import StandInCore, answer
from sim.harness.state import differing, snapshot, timing
from sim.links.axil_host import ACTIONS, CONTROL, IDENTITY, OPEN, RESPONSE, AxilHost

QUIET = 200


class Port(StandInCore, AxilHost):
    def __init__(self, dut):
        StandInCore.__init__(self, dut)
        ports = {port._name[:-2]: port for port in dut if port._name[-2:] in ("_i", "_o")}
        bus = AxiLiteBus.from_entity(SimpleNamespace(_name="axil", _log=dut._log, **ports))
        AxilHost.__init__(self, AxiLiteMaster(bus, dut.clk_i, dut.rst_i), dut.irq_o)

    def stall_the_bus(self):
        writing, reading = self.bus.write_if, self.bus.read_if
        for channel in (
            writing.aw_channel,
            writing.w_channel,
            writing.b_channel,
            reading.r_channel,
        ):
            channel.set_pause_generator(iter(lambda: random.random() < 0.4, None))

    def each_cycle(self):
        assert self.dut.rvalid_o.value or self.dut.rdata_o.value == 0

    async def check_it_works_after_opening(self):
        await self.open()
        self.requests.clear()
        await self.write(packet := random.randbytes(16))
        assert (await self.read(), self.requests) == (answer(packet), [packet])
        await self.pause(10)
        assert await self.status() == (1, 0) and not self.dut.irq_o.value


each_within_time = cocotb.test(timeout_time=500, timeout_unit="us")


@each_within_time
async def requests_queue_and_are_answered_in_order(dut):
    port = await Port.start(dut)
    port.stall_the_bus()
    assert (await port.bus.read(IDENTITY, 4)).data == b"kemc"
    await port.open()
    packets = [random.randbytes(8 * lanes) for lanes in (1, 397, 2, 1)]
    for packet in packets:
        await port.write(packet)
    assert [await port.read() for _ in packets] == [answer(packet) for packet in packets]
    assert port.requests == packets


@each_within_time
async def other_addresses_read_as_zero_and_take_nothing(dut):
    port = await Port.start(dut)
    await port.open()
    await port.write(packet := random.randbytes(16))
    await dut.irq_o.rising_edge
    for address in {CONTROL, CONTROL + 4, *(RESPONSE + 2**bit for bit in range(2, 12))} - {ACTIONS}:
        assert (await port.bus.read(address, 4)).data == bytes(4)
    assert await port.read() == answer(packet)


@each_within_time
async def every_write_and_every_read_of_the_response_is_counted(dut):
    port = await Port.start(dut)
    assert await port.bus.read_dword(ACTIONS) == 0
    await port.open()
    await port.write(bytes(16))
    await port.read()
    assert await port.bus.read_dword(ACTIONS) == 1 + 4 + 1 + 4
    write = cocotb.start_soon(port.bus.write_dword(CONTROL, OPEN))
    await port.bus.read_dword(RESPONSE)  # in the same cycle
    await write
    assert await port.bus.read_dword(ACTIONS) == 12


@each_within_time
async def a_misused_port_closes_and_nothing_reaches_the_core(dut):
    port = await Port.start(dut)
    await port.write(bytes(8))  # before it was ever opened
    for data in (b"", bytes(4), bytes(12), bytes(7), bytes(8 * 1100)):
        await port.open()
        port.requests.clear()
        await port.write(data)
        await port.write(bytes(8))
        await port.pause(50)
        assert (await port.status(), port.requests) == ((0, 0), [])
    await port.check_it_works_after_opening()


@each_within_time
async def what_a_host_leaves_is_dropped_by_the_next_or_by_time(dut):
    port, runs = await Port.start(dut), []
    port.stall = 0
    for _ in range(2):
        await port.reset()
        runs.append(states := [])
        for by_time in (True, False):
            for ending in ("half a lane", "unsent", "unread", "half read"):
                await port.open()
                port.requests.clear()
                data = random.randbytes(44 if ending == "half a lane" else 40)
                await port.write(data, send="read" in ending)
                if ending == "half read":
                    await port.read(limit=3)
                if by_time:
                    await port.pause(QUIET + 100)
                    assert await port.status() == (0, 0) and not dut.irq_o.value
                    assert await port.bus.read_dword(RESPONSE) == 0
                else:
                    await port.open()
                    assert await port.status() == (1, 0)
                assert len(port.requests) == ("read" in ending)
                await port.bus.write_dword(IDENTITY, 0)  # the bus itself still held a word
                await port.pause(50)
                states.append(snapshot(dut))
                await port.check_it_works_after_opening()
    for state, other in zip(*runs, strict=True):
        assert differing(state, other) == []


@each_within_time
async def no_timing_and_nothing_that_a_reset_leaves_depends_on_a_packet(dut):
    port, runs = await Port.start(dut), []
    port.stall = 0
    for _ in range(2):
        await port.reset()
        await port.open()
        with timing(dut) as traces:
            await port.write(random.randbytes(40))
            await port.read(limit=3)
            await port.write(random.randbytes(44), send=False)
            await port.bus.write_dword(IDENTITY, 0)
            await port.reset()
            await port.pause(1100)
        runs.append((traces, snapshot(dut)))
    for state, other in zip(*runs, strict=True):
        assert differing(state, other) == []


@each_within_time
async def the_next_host_cannot_read_a_response_while_it_is_thrown_away(dut):
    port = await Port.start(dut)
    await port.open()
    await port.write(bytes(800))
    await port.read(limit=1)
    await port.bus.write_dword(CONTROL, OPEN)
    assert await port.bus.read_dword(RESPONSE) == 0 and await port.status() == (0, 0)


@each_within_time
@cocotb.parametrize(during=["a lane's second word", "the word that sends"])
async def a_reset_of_one_cycle_lets_nothing_into_the_mailbox(dut, during):
    port = await Port.start(dut)
    await port.open()
    writing = cocotb.start_soon(port.write(random.randbytes(16)))
    ends_a_lane = during == "a lane's second word"
    while not (dut.word_in.value and dut.half_q.value if ends_a_lane else dut.send.value):
        await dut.clk_i.falling_edge
    dut.rst_i.value = 1
    writing.cancel()
    await dut.clk_i.falling_edge
    dut.rst_i.value = 0
    assert not dut.arriving_valid_q.value and not dut.verdict_valid_q.value
    await port.check_it_works_after_opening()
