# SPDX-License-Identifier: Apache-2.0
"""No branch or address depends on a secret, and none is left behind. All in C simulation."""

import re
import subprocess

import pytest

from testkit import ROOT
from testkit.cases import with_bit_flipped
from testkit.constant_time import LEAK
from testkit.model import Op, Status, decaps_payload, packet
from testkit.reference import SETS

each_set = pytest.mark.parametrize("kem", SETS, ids=lambda kem: kem.name)


def secret(data):
    return "1" * len(data)


def public(data):
    return "0" * len(data)


def operations(kem, rng):
    """Requests on fresh secrets, each with its key's rho and a digit a byte: 1 for a secret."""
    ek, dk = kem.keygen(seed := rng.randbytes(64))
    c = kem.encaps(ek, m := rng.randbytes(32))[1]
    s, z = dk[: 384 * kem.k], dk[-32:]
    decaps_mask = secret(z) + public(c) + secret(s) + public(dk[len(s) : -32])
    payloads = [
        (Op.KEYGEN, seed, secret(seed)),
        (Op.KEYGEN_PUBLIC, seed, secret(seed)),
        (Op.DECAPS_SEED, seed + c, secret(seed) + public(c)),
        (Op.DECAPS_SEED, seed + with_bit_flipped(c, 0), secret(seed) + public(c)),
        (Op.ENCAPS, ek + m, public(ek) + secret(m)),
        (Op.DECAPS, decaps_payload(dk, c), decaps_mask),
        (Op.DECAPS, decaps_payload(dk, with_bit_flipped(c, 0)), decaps_mask),
    ]
    rho = ek[-32:]
    return [(packet(op, kem.k, data), rho, public(bytes(8)) + mask) for op, data, mask in payloads]


@pytest.fixture
def follow_secrets(probe, program):
    valgrind = [program("valgrind"), "-q", f"--error-exitcode={LEAK}"]

    def run(requests):
        words = [word for data, rho, mask in requests for word in (data.hex(), mask, rho.hex())]
        return probe("follow-secrets", *words, under=valgrind, check=False)

    return run


@pytest.mark.slow
def test_no_branch_or_address_depends_on_a_secret(follow_secrets, rng):
    requests = [request for kem in SETS for request in operations(kem, rng)]
    result = follow_secrets(requests)
    assert result.returncode == 0, result.stderr
    assert result.stdout == "0 1\n" * len(requests)  # OK, and the secret was followed to the answer


@pytest.mark.slow
def test_valgrind_sees_the_branch_on_a_key_that_is_called_secret(follow_secrets):
    ek = bytes(SETS[0].ek_bytes)
    request = packet(Op.CHECK_EK, 2, ek), ek[-32:], public(bytes(8)) + secret(ek)
    assert follow_secrets([request]).returncode == LEAK


@pytest.fixture
def statics(program):
    """The address and size of each of the design's static variables in the probe."""
    listing = subprocess.check_output([program("nm"), "-SC", ROOT / "build/hls/probe"], text=True)
    symbols = re.findall(r"^(\w+) (\w+) [bdBDuV] (memories|kemcore::.*)$", listing, re.M)
    return {name.replace(" ", ""): f"{int(at, 16)} {int(size, 16)}" for at, size, name in symbols}


@pytest.fixture
def residue(probe, statics):
    """After a request: its status, the static variables, and the tail of each FIFO."""
    variables = [f"{name} {place}" for name, place in statics.items()]

    def run(request):
        lines = probe("residue", request.hex(), *variables).stdout.splitlines()
        return dict(line.split() for line in lines)

    return run


@each_set
def test_every_request_leaves_the_same_behind(residue, rng, kem):
    idle = residue(packet(Op.ERASE_ALL))
    for part in ("memories", "partial_sums", "scatter_after", "squeezed", "inverse6"):
        assert any(name.endswith(part) for name in idle)

    requests = [request for request, *_ in operations(kem, rng)]
    last_of = {request[0]: request for request in requests}
    decaps = last_of[Op.DECAPS]
    cases = [
        *((request, Status.OK) for request in requests),
        (decaps[:-8], Status.SHORT_PACKET),
        (decaps + bytes(8), Status.LONG_PACKET),
        (last_of[Op.DECAPS_SEED][:-8], Status.SHORT_PACKET),
        (with_bit_flipped(decaps, 8 * len(decaps) - 1), Status.BAD_DK),
        (packet(Op.ENCAPS, kem.k, b"\xff" * kem.ek_bytes + rng.randbytes(32)), Status.BAD_EK),
    ]
    for request, status in cases:
        left = residue(request)
        assert int(left.pop("status")) == status
        assert [name for name in left if left[name] != idle.get(name)] == []


def test_the_memories_are_wiped_after_a_reset(probe, statics):
    memories = probe("after-reset", packet(Op.ERASE_ALL).hex(), statics["memories"]).stdout
    assert len(memories) > 2 * SETS[-1].dk_bytes and "25" * 6 not in memories
