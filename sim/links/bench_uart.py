# SPDX-License-Identifier: Apache-2.0
"""kemcore_uart at its defaults: 3 Mbaud from 100 MHz."""

import random

import cocotb
from cocotb.clock import Clock
from cocotb.triggers import ClockCycles, Timer
from cocotbext.uart import UartSink

from sim.harness.state import differing, snapshot, timing
from sim.links.pins import uart_bits

BAUD = 3_000_000
each_within_time = cocotb.test(timeout_time=5, timeout_unit="ms")


async def start(dut):
    dut.rst_i.value, dut.rx_i.value, dut.tx_valid_i.value = 1, 1, 0
    Clock(dut.clk_i, 10, "ns").start()
    await Timer(50, "ns")
    dut.rst_i.value = 0
    received = bytearray()

    async def listen():
        while True:
            await dut.rx_valid_o.rising_edge
            await dut.clk_i.falling_edge
            received.append(int(dut.rx_byte_o.value))

    cocotb.start_soon(listen())
    return received


async def reset(dut):
    for level in (1, 0, 0, 0):
        await dut.clk_i.falling_edge
        dut.rst_i.value = level


async def drive(dut, levels, baud=BAUD):
    for level in [*levels, 1, 1]:
        dut.rx_i.value = level
        await Timer(round(1e9 / baud), "ns")


@each_within_time
@cocotb.parametrize(error=[-0.03, 0.03])
async def a_whole_key_back_to_back_at_another_rate(dut, error):
    received = await start(dut)
    key = bytes(range(256)) + random.randbytes(1184 - 256)
    await drive(dut, uart_bits(key), BAUD * (1 + error))
    assert received == key


@each_within_time
async def glitches_and_breaks_are_no_bytes(dut):
    received = await start(dut)
    dut.rx_i.value = 0
    await Timer(100, "ns")
    await drive(dut, [1] * 12 + uart_bits(b"U", stop=0) + [0] * 30 + [1] + uart_bits(b"\xa7"))
    assert received == b"\xa7"


@each_within_time
async def sends_back_to_back_at_its_baud_rate(dut):
    await start(dut)
    sink, data, cycles = UartSink(dut.tx_o, baud=BAUD), bytes(range(256)), []
    sink.log.setLevel("WARNING")
    for byte in data:
        cycles.append(0)
        while True:
            await dut.clk_i.falling_edge
            dut.tx_valid_i.value, dut.tx_byte_i.value = 1, byte
            cycles[-1] += 1
            if dut.tx_ready_o.value:
                break
    await dut.clk_i.falling_edge
    dut.tx_valid_i.value = 0
    await Timer(5, "us")
    assert sink.read_nowait() == data
    assert abs(sum(cycles[1:]) - 255 * 10 * 100 / 3) < 3


@each_within_time
@cocotb.parametrize(cut_by_reset=[False, True])
async def no_timing_and_nothing_left_depends_on_a_byte(dut, cut_by_reset):
    await start(dut)
    runs = []
    for byte in (0x5A, 0xA5):
        await reset(dut)
        with timing(dut) as traces:
            dut.tx_valid_i.value, dut.tx_byte_i.value = 1, byte
            await drive(dut, uart_bits([byte])[: 6 if cut_by_reset else None])
            dut.tx_valid_i.value, dut.tx_byte_i.value = 0, 0
            await (reset(dut) if cut_by_reset else ClockCycles(dut.clk_i, 400))
        runs.append((traces, snapshot(dut)))
    for state, other in zip(*runs, strict=True):
        assert differing(state, other) == []
