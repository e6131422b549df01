# SPDX-License-Identifier: Apache-2.0
"""Inputs that round trips and published vectors miss, shared by the tests of every part."""

import hashlib

from testkit.reference import N, Q


def pack(values, bits):
    return sum(value << bits * i for i, value in enumerate(values))


def unpack(number, bits, count):
    return [number >> bits * i & (1 << bits) - 1 for i in range(count)]


def encode12(values):
    return pack(values, 12).to_bytes(len(values) * 3 // 2, "little")


def with_coefficient(key, position, value):
    """The key with its twelve-bit value at `position` replaced."""
    number = int.from_bytes(key, "little") & ~(0xFFF << 12 * position) | value << 12 * position
    return number.to_bytes(len(key), "little")


def with_bit_flipped(data, bit):
    return (int.from_bytes(data, "little") ^ 1 << bit).to_bytes(len(data), "little")


def with_ek(dk, ek):
    """dk around another ek, with the hash to match."""
    return dk[: len(ek) - 32] + ek + hashlib.sha3_256(ek).digest() + dk[-32:]


def random_poly(rng):
    return [rng.randrange(Q) for _ in range(N)]


def extreme_polys(rng):
    """The largest sums and differences that each layer of an NTT can meet."""
    stripes = [
        [(Q - 1) * ((i >> bit ^ phase) & 1) for i in range(N)]
        for bit in range(8)
        for phase in (0, 1)
    ]
    edges = [[rng.choice((0, 1, Q // 2, Q // 2 + 1, Q - 1)) for _ in range(N)] for _ in range(4)]
    return [[0] * N, [Q - 1] * N, *stripes, *edges]


def polys_covering(limit):
    """Polynomials that hold every value below `limit` between them."""
    return [[(start + i) % limit for i in range(N)] for start in range(0, limit, N)]


def xof_stream(rng, blocks, accepted, last=None):
    """Made-up SHAKE128 blocks with `accepted` candidates below q, the last at index `last`."""
    total = 112 * blocks
    last = total - 1 if last is None else last
    places = {last, *rng.sample(range(last), accepted - 1)}
    good, bad = (0, Q - 2, Q - 1, *range(0, Q, 97)), (Q, Q + 1, 0xE00, 0xFFF)
    return encode12([rng.choice(good if i in places else bad) for i in range(total)])


def low_bits(kem):
    """The place in a ciphertext of each coefficient's lowest bit."""
    u_bits = N * kem.k * kem.du
    return [*range(0, u_bits, kem.du), *range(u_bits, 8 * kem.c_bytes, kem.dv)]
