# SPDX-License-Identifier: Apache-2.0
import random

import cocotb

from sim.harness.unit import Unit, each_pace, joined, lanes
from testkit.cases import polys_covering, random_poly
from testkit.reference import Q, byte_encode, compress

PORTS = ["in_word_i", "in_d_i"], ["out_lane_o"]
ALL_D = [1, 4, 5, 10, 11, 12]


def job(unit, d, f=None):
    f = f or random_poly(random)
    data = byte_encode(f if d == 12 else compress(f, d), d)
    return [(word, d) for word in unit.words(f)], [(lane,) for lane in lanes(data)]


@cocotb.test
async def every_coefficient_for_every_d(dut):
    unit = await Unit.start(dut, *PORTS)
    await unit.check(*joined(job(unit, d, f) for d in ALL_D for f in polys_covering(Q)))


@cocotb.test
@each_pace
async def each_d_after_each_other(dut, pace):
    unit = await Unit.start(dut, *PORTS)
    await unit.check(*joined(job(unit, d) for a in ALL_D for b in ALL_D for d in (a, b)), pace)


@cocotb.test
async def reset_in_mid_operation(dut):
    unit = await Unit.start(dut, *PORTS)
    await unit.check_reset_in_mid_operation(lambda: joined(job(unit, d) for d in (11, 1)))
