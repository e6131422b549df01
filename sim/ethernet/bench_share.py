# SPDX-License-Identifier: Apache-2.0
"""kemcore_share, against the rule of docs/ethernet-protocol.md."""

import random

import cocotb
from cocotb.clock import Clock
from cocotb.triggers import ClockCycles

from testkit.sealed import EPOCH_REQUESTS, MOST_SESSIONS, WHOLE_QUEUE, share_after

LATENCY = 6


async def reset(dut):
    dut.request_i.value = 0
    dut.rst_i.value = 1
    await ClockCycles(dut.clk_i, 1)
    await dut.clk_i.falling_edge
    dut.rst_i.value = 0


async def start(dut):
    dut.rst_i.value = 1
    Clock(dut.clk_i, 10, "ns").start()
    await reset(dut)


async def send(dut, sessions):
    """A request from each, as fast as the module allows. Returns the share after the last."""
    for session in sessions:
        dut.request_i.value = 1
        dut.session_i.value = session
        await dut.clk_i.falling_edge
        dut.request_i.value = 0
        dut.session_i.value = random.getrandbits(56)
        await ClockCycles(dut.clk_i, LATENCY - 1, rising=False)
    return int(dut.share_o.value)


@cocotb.test
async def sessions_come_and_go(dut):
    await start(dut)
    history = []
    for _ in range(20):
        crowd = [random.getrandbits(56) for _ in range(random.choice((1, 2, 5, 32, 100)))]
        for session in random.choices(crowd, k=random.randint(1, 2 * EPOCH_REQUESTS)):
            history.append(session)
            assert await send(dut, [session]) == share_after(history)


@cocotb.test
async def any_number_of_sessions_divide_the_queue(dut):
    await start(dut)
    for count in range(1, MOST_SESSIONS + 1):
        assert await send(dut, [count]) == WHOLE_QUEUE // count


@cocotb.test
async def sessions_that_take_turns_keep_their_share_from_epoch_to_epoch(dut):
    await start(dut)
    await send(dut, range(32))
    for session in [*range(32)] * 5:
        assert await send(dut, [session]) == 7


@cocotb.test
async def a_session_that_is_left_alone_has_the_whole_queue_for_its_128th_request(dut):
    await start(dut)
    for earlier in (0, 1, EPOCH_REQUESTS - 1):
        await reset(dut)
        await send(dut, [1] * earlier + [2])
        assert await send(dut, [1]) == WHOLE_QUEUE // 2
        assert await send(dut, [1] * 126) == WHOLE_QUEUE


@cocotb.test
async def reset_forgets_every_session(dut):
    await start(dut)
    await send(dut, range(EPOCH_REQUESTS + 10))
    await reset(dut)
    assert await send(dut, []) == WHOLE_QUEUE
    assert await send(dut, [EPOCH_REQUESTS, EPOCH_REQUESTS + 1]) == WHOLE_QUEUE // 2
