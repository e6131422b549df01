# SPDX-License-Identifier: Apache-2.0
import random

import cocotb
from cocotb.clock import Clock

from testkit.cases import encode12
from testkit.reference import N, Q, reject


async def reset(dut):
    dut.rst_i.value, dut.peek_i.value = 1, 0
    await dut.clk_i.rising_edge
    await dut.clk_i.falling_edge
    dut.rst_i.value = 0


async def is_enough(dut, block):
    """Shows one block, and returns the one answer that must follow."""
    answers = []
    dut.block_i.value, dut.peek_i.value = int.from_bytes(block, "little"), 1
    for _ in range(random.randint(6, 12)):
        await dut.clk_i.falling_edge
        dut.block_i.value, dut.peek_i.value = random.getrandbits(1344), 0
        answers += [False] * int(dut.more_o.value) + [True] * int(dut.enough_o.value)
    assert len(answers) == 1
    return answers[0]


def block_with(accepted, good=range(Q - 1)):
    values = [random.choice(good) for _ in range(accepted)]
    values += [random.choice((Q, 0xDFF, 0xE00, 0xF00)) for _ in range(112 - accepted)]
    return encode12(random.sample(values, 112))


async def check(dut, counts):
    stream = b""
    for count in counts:
        stream += (block := block_with(count))
        assert await is_enough(dut, block) == (len(reject(stream)) == N), counts
    assert len(reject(stream)) == N


@cocotb.test
async def stops_at_the_block_that_completes_the_polynomial(dut):
    Clock(dut.clk_i, 10, "ns").start()
    await reset(dut)
    for counts in (
        [112, 112, 32],
        [112, 112, 31, 1],
        [112, 15, 112, 17],
        [112, 16, 112, 16],
        [112, 32, 112],
        [0, 0, 85, 85, 85, 1],
    ):
        await check(dut, counts)
    for _ in range(300):
        counts = []
        while sum(counts) < N:
            counts.append(random.randint(40, 112))
        await check(dut, counts)


@cocotb.test
async def errs_only_towards_a_block_too_many(dut):
    Clock(dut.clk_i, 10, "ns").start()
    await reset(dut)
    for block in (block_with(112), block_with(112), block_with(32, [Q - 1])):
        assert not await is_enough(dut, block)
    assert await is_enough(dut, block_with(32))


@cocotb.test
async def reset_in_mid_operation(dut):
    Clock(dut.clk_i, 10, "ns").start()
    for delay in range(1, 7):
        await reset(dut)
        await check(dut, [85, 85, 85, 1])
        dut.block_i.value, dut.peek_i.value = 0, 1
        for _ in range(delay):
            await dut.clk_i.falling_edge
            dut.peek_i.value = 0
