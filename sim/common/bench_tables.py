# SPDX-License-Identifier: Apache-2.0
"""Each entry of the packages' tables, so that a wrong one is named and not only a wrong key."""

import hashlib
import itertools
import re

import cocotb

from sim.common.lookup import tables
from testkit import ROOT
from testkit.model import Op

Q = 3329
ROUNDS = 24
HASHES = ("sha3_256", "sha3_512", "shake_128", "shake_256")  # as hash_e numbers them


def text(packed):
    return packed.to_bytes(128, "big").lstrip(b"\0").decode()


def rotated(lane, offset):
    return (lane << offset | lane >> 64 - offset) % 2**64


def keccak_f(state, rho_offsets, iota_table):
    """FIPS 202, 3.2, with the lane (x, y) at x + 5y."""
    places = list(itertools.product(range(5), range(5)))
    for round_number in range(ROUNDS):
        parity = [0] * 5
        for x, y in places:
            parity[x] ^= state[x + 5 * y]
        moved = {}
        for x, y in places:
            lane = state[x + 5 * y] ^ parity[x - 1] ^ rotated(parity[(x + 1) % 5], 1)
            moved[y, (2 * x + 3 * y) % 5] = rotated(lane, rho_offsets[x + 5 * y])
        for x, y in places:
            state[x + 5 * y] = moved[x, y] ^ ~moved[(x + 1) % 5, y] & moved[(x + 2) % 5, y]
        for j in range(7):
            state[0] ^= (iota_table >> 7 * round_number + j & 1) << 2**j - 1


@cocotb.test()
async def the_ntt_s_factors_are_those_of_fips_203(dut):
    powers, reversals = await tables(dut, 256, "zeta_power", "bit_rev7")
    assert powers == [pow(17, exponent, Q) for exponent in range(256)]
    assert reversals[:128] == [int(f"{i:07b}"[::-1], 2) for i in range(128)]


@cocotb.test()
async def keccak_s_constants_give_hashlib_s_digests(dut):
    wanted = ("rate", "domain_byte", "rho_offset", "iota_table")
    rates, domain_bytes, rho_offsets, iota_tables = await tables(dut, 25, *wanted)
    for number, name in enumerate(HASHES):
        state = [0] * 25  # of an empty message
        state[0] ^= domain_bytes[number]
        state[rates[number] - 1] ^= 1 << 63
        keccak_f(state, rho_offsets, iota_tables[0])
        theirs = hashlib.new(name)
        digest = theirs.digest() if theirs.digest_size else theirs.digest(32)
        assert b"".join(lane.to_bytes(8, "little") for lane in state).startswith(digest), name


@cocotb.test()
async def the_commands_are_those_of_the_protocol_s_page(dut):
    names, opcodes = await tables(dut, 32, "command_name", "opcodes")
    page = (ROOT / "docs/protocol.md").read_text()
    table = page.partition("| Opcode |")[2].partition("\n\n")[0]
    documented = {int(n): name for n, name in re.findall(r"^\| (\d+) \| `(\w+)`", table, re.M)}
    assert documented == {op.value: op.name for op in Op}

    documented[0] = "REFUSE"  # which the core runs in place of a command that it cannot accept
    assert {opcode: text(name) for opcode, name in enumerate(names) if name} == documented
    assert opcodes[0] == sum(1 << opcode for opcode in documented)


@cocotb.test()
async def each_mistake_has_its_own_explanation(dut):
    source = (ROOT / "rtl/control/kemcore_program_pkg.sv").read_text()
    mistakes = re.findall(r"\{([\w\s,]+)\} mistake_e", source)[0].split(",")
    (explanations,) = await tables(dut, len(mistakes), "explanation")
    assert text(explanations[0]) == "no mistake"
    assert len(set(explanations)) == len(mistakes)
