# SPDX-License-Identifier: Apache-2.0
"""Each entry of the units' tables, against the standard's own formulas."""

import cocotb

from sim.common.lookup import tables

Q = 3329
LAYERS = 7
QUEUE_UNITS = 244


def bit_rev7(i):
    return int(f"{i:07b}"[::-1], 2)


def factors_by_layer(lengths, indices):
    """That of each of a layer's 128 butterflies, by the loops of Algorithms 9 and 10."""
    indices = iter(indices)
    layers = []
    for length in lengths:
        zetas = [pow(17, bit_rev7(next(indices)), Q) for _ in range(0, 256, 2 * length)]
        layers.append([zeta for zeta in zetas for _ in range(length)])
    return layers


@cocotb.test()
async def each_butterfly_has_the_factor_of_fips_203(dut):
    lengths = [128 >> layer for layer in range(LAYERS)]
    forward = factors_by_layer(lengths, range(1, 128))
    inverse = factors_by_layer(reversed(lengths), range(127, 0, -1))
    inverse[-1] = [zeta * pow(128, -1, Q) for zeta in inverse[-1]]

    (entries,) = await tables(dut, 128, "zetas")
    for layer in range(LAYERS):
        zetas = [entry >> 12 * layer & 0xFFF for entry in entries]
        for butterfly in range(128):
            assert zetas[butterfly // 2] == forward[layer][butterfly]
            assert zetas[64 + butterfly // 2] == -inverse[layer][butterfly] % Q


@cocotb.test()
async def each_pair_has_the_gamma_of_algorithm_11(dut):
    (gammas,) = await tables(dut, 128, "gamma")
    assert gammas == [pow(17, 2 * bit_rev7(i) + 1, Q) for i in range(128)]


@cocotb.test()
async def the_small_tables_are_residues(dut):
    differences, weights = await tables(dut, 32, "difference", "weight")
    assert differences[:16] == [(x - y) % Q for x in range(4) for y in range(4)]
    assert weights == [i * 2**20 % Q for i in range(32)]


@cocotb.test()
async def the_shares_are_those_of_the_protocol(dut):
    (shares,) = await tables(dut, 65, "share")
    assert shares == [QUEUE_UNITS // max(sessions, 1) for sessions in range(65)]
