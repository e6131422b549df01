# SPDX-License-Identifier: Apache-2.0
"""Checks of KEYGEN_PUBLIC and DECAPS_SEED, for any RawCore."""

import hashlib
import json
import struct

from testkit.answers import UNLUCKY_SEEDS
from testkit.cases import with_bit_flipped
from testkit.model import Op, Status, packet
from testkit.reference import SETS

NIST_KEYGEN_CASES = 75


def rejection_key(seed, c):
    return hashlib.shake_256(seed[32:] + c).digest(32)


def decaps_seed(core, kem, seed, c):
    status, key = core.ask(packet(Op.DECAPS_SEED, kem.k, seed + c))
    assert status == Status.OK
    return key


def nist_keys(vectors):
    """The set, seed and ek of each of NIST's keyGen cases."""
    folder = vectors / "acvp/ML-KEM-keyGen-FIPS203"
    prompts = json.loads((folder / "prompt.json").read_text())["testGroups"]
    results = json.loads((folder / "expectedResults.json").read_text())["testGroups"]
    eks = {case["tcId"]: case["ek"] for group in results for case in group["tests"]}
    sets = {kem.name: kem for kem in SETS}
    for group in prompts:
        for case in group["tests"]:
            seed = bytes.fromhex(case["d"] + case["z"])
            yield sets[group["parameterSet"]], seed, bytes.fromhex(eks[case["tcId"]])


def check_nist_keys(core, rng, vectors):
    """Each seed gives NIST's ek, opens what was sent to that ek, and rejects it once altered."""
    keys = list(nist_keys(vectors))
    assert len(keys) == NIST_KEYGEN_CASES
    for kem, seed, ek in keys:
        assert core.ask(packet(Op.KEYGEN_PUBLIC, kem.k, seed)) == (Status.OK, ek)
        key, c = kem.encaps(ek, rng.randbytes(32))
        assert decaps_seed(core, kem, seed, c) == key
        altered = with_bit_flipped(c, rng.randrange(8 * len(c)))
        assert decaps_seed(core, kem, seed, altered) == rejection_key(seed, altered)


def check_unlucky_keys(core):
    for size, _, d, key in UNLUCKY_SEEDS:
        kem = SETS[size // 256 - 2]
        seed = bytes.fromhex(d).ljust(64, b"\0")
        _, ek = core.ask(packet(Op.KEYGEN_PUBLIC, kem.k, seed))
        _, c = kem.encaps(ek, bytes(32))
        assert decaps_seed(core, kem, seed, c).hex() == key


def check_rejections(core, rng, kem, bits):
    """A change of any one of these bits of a ciphertext is noticed."""
    seed = rng.randbytes(64)
    ek, _ = kem.keygen(seed)
    _, c = kem.encaps(ek, rng.randbytes(32))
    for bit in bits:
        altered = with_bit_flipped(c, bit)
        assert decaps_seed(core, kem, seed, altered) == rejection_key(seed, altered), bit


def check_counters(core, rng):
    """For a core that has counted nothing yet."""

    def counts():
        _, info = core.ask(packet(Op.INFO))
        return struct.unpack("<3Q", info[16:])

    kem = SETS[0]
    seed = rng.randbytes(64)
    core.ask(packet(Op.KEYGEN_PUBLIC, kem.k, seed))
    assert counts() == (1, 0, 0)
    decaps_seed(core, kem, seed, rng.randbytes(kem.c_bytes))
    assert counts() == (1, 0, 1)
