# SPDX-License-Identifier: Apache-2.0
"""What every link must pass."""

import io
import json
import os

from kemcore import acvp
from kemcore.device import Call, ParameterSet
from kemcore.errors import KemcoreError, Status
from testkit.reference import SETS

NOISY_OPERATIONS = int(os.environ.get("KEMCORE_NOISY_OPERATIONS", "30"))


def check_nist_vectors(device, vectors, every_case=False):
    """One case of each group, or all with KEMCORE_ALL_VECTORS=1."""
    cases = None if every_case or os.environ.get("KEMCORE_ALL_VECTORS") else 1
    folders = sorted((vectors / "acvp").glob("ML-KEM-*"))
    assert folders
    for folder in folders:
        prompt, expected = (
            json.loads((folder / f"{name}.json").read_text())
            for name in ("prompt", "expectedResults")
        )
        for group in prompt["testGroups"] + expected["testGroups"]:
            group["tests"] = group["tests"][:cases]
        file = io.BytesIO(json.dumps(prompt).encode())
        assert acvp.answer(device, acvp.read_prompt(file)) == expected


def _operation(rng, kind):
    """A call, and whether results of it are the reference's."""
    kem, seed = rng.choice(SETS), rng.randbytes(64)
    alg, (ek, dk) = ParameterSet(256 * kem.k), kem.keygen(seed)
    secret, c = kem.encaps(ek, rng.randbytes(32))
    return [
        (Call.keygen_from_seed(alg, seed), lambda out: out == [ek, dk]),
        (Call.encaps(alg, ek), lambda out: kem.decaps(dk, out[0]) == out[1]),
        (Call.decaps(alg, dk, c), lambda out: out == [secret]),
    ][kind]


def check_a_batch(device, rng):
    """Large requests and large answers, back to back. Returns how often the link had to retry."""
    calls, checks = zip(
        *(_operation(rng, kind) for kind in (0, 0, 0, 2, 2, 2, 1, 1, 0, 2)), strict=True
    )
    before = device.info().retries
    assert all(check(out) for check, out in zip(checks, device.run_batch(calls), strict=True))
    return device.info().retries - before


def check_under_noise(device, rng):
    """Each operation, alone or batched, is right or says that the link failed."""
    right = done = 0
    while done < NOISY_OPERATIONS:
        size = min(rng.choice((1, 1, 4)), NOISY_OPERATIONS - done)
        calls, checks = zip(*(_operation(rng, (done + i) % 3) for i in range(size)), strict=True)
        for check, out in zip(checks, device.run_batch(calls), strict=True):
            failed = isinstance(out, KemcoreError)
            assert out.status in (Status.NOISE, Status.NO_ANSWER) if failed else check(out)
            right, done = right + (not failed), done + 1
    assert right >= 0.9 * NOISY_OPERATIONS
    return right
