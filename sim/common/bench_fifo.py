# SPDX-License-Identifier: Apache-2.0
import random

import cocotb

from sim.harness.state import snapshot
from sim.harness.unit import Unit, each_pace

PORTS = ["in_data_i"], ["out_data_o"]


def traffic(length=150):
    beats = [(random.randrange(1, 1 << 16),) for _ in range(length)]
    return beats, beats


async def assert_wiped(unit):
    for _ in range(3):
        await unit.edge
    for path, value in snapshot(unit.dut).items():
        if path.endswith((".words", ".slot_q")):
            assert not any(value), path


@cocotb.test
@each_pace
async def keeps_order_and_wipes_itself(dut, pace):
    unit = await Unit.start(dut, *PORTS)
    for length in (1, 2, 63, 64, 65, 1000):
        await unit.check(*traffic(length), pace)
        await assert_wiped(unit)


@cocotb.test
async def wiping_never_delays_a_word(dut):
    unit = await Unit.start(dut, *PORTS)
    await unit.check(*traffic(1000))
    assert unit.cycles == 1000 + 4


@cocotb.test
async def reset_in_mid_operation(dut):
    unit = await Unit.start(dut, *PORTS)
    await unit.check_reset_in_mid_operation(traffic)
    await assert_wiped(unit)
