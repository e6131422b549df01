# SPDX-License-Identifier: Apache-2.0
"""Reads a bench's tables through its port `index_i`."""

from cocotb.clock import Clock
from cocotb.triggers import FallingEdge


async def tables(dut, count, *names):
    """For each of those outputs, its first entries."""
    clock = Clock(dut.clk_i, 10, "ns")
    clock.start(start_high=False)
    await FallingEdge(dut.clk_i)
    rows = []
    for index in range(count):
        dut.index_i.value = index
        await FallingEdge(dut.clk_i)
        rows.append([int(getattr(dut, f"{name}_o").value) for name in names])
    clock.stop()
    return [list(column) for column in zip(*rows, strict=True)]
