# SPDX-License-Identifier: Apache-2.0
"""Operations on many keys or ciphertexts, with many requests in flight at once."""

import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Generic, TypeVar

from kemcore.calls import Call, Outcome, ParameterSet
from kemcore.default_device import or_default, or_default_async
from kemcore.device import Device
from kemcore.errors import BatchError, KemcoreError
from kemcore.keys import DEFAULT_SET, Bytes, DecapsulationKey, PrivateKey, PublicKey
from kemcore.library import SEED_BYTES
from kemcore.pkix import Stored

_Result = TypeVar("_Result")


@dataclass
class _Batch(Generic[_Result]):
    device: Device | None  # None if there are no keys to name one
    calls: list[Call]
    convert: Callable[[int, list[bytes]], _Result]  # an item's index and outputs, to its result

    def run(self) -> list[_Result]:
        return self._results(self.device.run_batch(self.calls)) if self.device else []

    async def run_async(self) -> list[_Result]:
        return self._results(await self.device.run_batch_async(self.calls)) if self.device else []

    def _results(self, outcomes: list[Outcome]) -> list[_Result]:
        results = [
            outcome if isinstance(outcome, KemcoreError) else self.convert(index, outcome)
            for index, outcome in enumerate(outcomes)
        ]
        failed = [index for index, result in enumerate(results) if isinstance(result, KemcoreError)]
        if failed:
            first = f"item {failed[0]}: {results[failed[0]]}"
            raise BatchError(f"{len(failed)} of {len(results)} items failed; {first}", results)
        return [result for result in results if not isinstance(result, KemcoreError)]


def _one_device(keys: Iterable[PublicKey | DecapsulationKey]) -> Device | None:
    devices = {key.device for key in keys}
    if len(devices) > 1:
        raise ValueError("the keys of a batch must be on one device")
    return devices.pop() if devices else None


def _generating(count: int, alg: ParameterSet, device: Device) -> _Batch[PrivateKey]:
    seeds = [os.urandom(SEED_BYTES) for _ in range(count)]

    def to_key(index: int, outputs: list[bytes]) -> PrivateKey:
        return PrivateKey(Stored(alg, seed=seeds[index]), outputs[0], device)

    return _Batch(device, [Call.keygen_public(alg, seed) for seed in seeds], to_key)


def _encapsulating(keys: list[PublicKey]) -> _Batch[tuple[bytes, bytes]]:
    calls = [key._encaps_call() for key in keys]
    return _Batch(_one_device(keys), calls, lambda _, outputs: (outputs[1], outputs[0]))


def _decapsulating(pairs: list[tuple[DecapsulationKey, Bytes]]) -> _Batch[bytes]:
    calls = [key._decaps_call(ciphertext) for key, ciphertext in pairs]
    return _Batch(_one_device(key for key, _ in pairs), calls, lambda _, outputs: outputs[0])


def generate_batch(
    count: int, alg: ParameterSet = DEFAULT_SET, *, device: Device | None = None
) -> list[PrivateKey]:
    return _generating(count, ParameterSet(alg), or_default(device)).run()


async def generate_batch_async(
    count: int, alg: ParameterSet = DEFAULT_SET, *, device: Device | None = None
) -> list[PrivateKey]:
    return await _generating(count, ParameterSet(alg), await or_default_async(device)).run_async()


def encapsulate_batch(keys: Iterable[PublicKey]) -> list[tuple[bytes, bytes]]:
    """A shared secret and its ciphertext for each key."""
    return _encapsulating(list(keys)).run()


async def encapsulate_batch_async(keys: Iterable[PublicKey]) -> list[tuple[bytes, bytes]]:
    return await _encapsulating(list(keys)).run_async()


def decapsulate_batch(pairs: Iterable[tuple[DecapsulationKey, Bytes]]) -> list[bytes]:
    """The shared secret of each key and ciphertext."""
    return _decapsulating(list(pairs)).run()


async def decapsulate_batch_async(pairs: Iterable[tuple[DecapsulationKey, Bytes]]) -> list[bytes]:
    return await _decapsulating(list(pairs)).run_async()
