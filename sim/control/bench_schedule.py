# SPDX-License-Identifier: Apache-2.0
"""A tool's evaluator of constant functions fills the ROM, and such evaluators have had faults.

So Verilator's ROM, which is simulated, is held to the programs of Yosys, which synthesises.
"""

import cocotb
from cocotb.clock import Clock
from cocotb.triggers import ClockCycles, Timer

from sim.listing.elaborate import elaborate
from testkit.cases import pack


def word_at(columns, address):
    pieces = [column[address].value for column in columns]
    return pack(map(int, pieces), len(pieces[0]))


@cocotb.test()
async def the_rom_holds_the_programs_that_yosys_computes(dut):
    await Timer(1, "ns")
    columns = [column.rom for column in dut.u_sequencer.g_column]
    entries = dut.u_sequencer.entry
    seen = set()
    for k in (2, 3, 4):
        for opcode, command in elaborate(k).commands.items():
            entry = int(entries[4 * opcode + command.k - 2].value)
            for index, step in command.steps.items():
                assert word_at(columns, entry + index) == step.bits, (command.name, k, index)
                seen.add(entry + index)
    assert seen == set(range(len(columns[0])))


@cocotb.test()
async def the_functions_give_the_same_programs_at_run_time(dut):
    Clock(dut.clk_i, 10, "ns").start(start_high=False)
    for k in (2, 3, 4):
        for opcode, command in elaborate(k).commands.items():
            dut.opcode_i.value = opcode
            dut.set_i.value = command.k - 2
            await ClockCycles(dut.clk_i, 3)
            assert dut.is_sound_o.value
            for index, step in command.steps.items():
                dut.index_i.value = index
                await Timer(1, "ns")
                assert int(dut.step_o.value) == step.bits, (command.name, k, index)
