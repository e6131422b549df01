# SPDX-License-Identifier: Apache-2.0
"""Key objects, in the manner of the `cryptography` package."""

import enum
import hmac
import os
from collections.abc import Callable, Iterable
from typing import NoReturn, TypeVar

from kemcore import keyfile
from kemcore.device import Call, Device, ParameterSet
from kemcore.errors import BatchError, InvalidKeyError, KemcoreError
from kemcore.library import SEED_BYTES, Key
from kemcore.pkix import PrivateForm, Stored

Bytes = bytes | bytearray | memoryview
_Result = TypeVar("_Result")
_Resident = TypeVar("_Resident", bound="_InASlot")
_DEFAULT = ParameterSet.ML_KEM_768


class Encoding(enum.Enum):
    PEM = "PEM"
    DER = "DER"


_defaults: dict[str | None, Device] = {}


def _or_default(device: Device | None) -> Device:
    """The one that KEMCORE_DEVICE names is opened once, and shared."""
    if device:
        return device
    name = os.environ.get("KEMCORE_DEVICE")
    if name in _defaults and _defaults[name].closed:
        _defaults.pop(name, None)
    return _defaults.get(name) or _defaults.setdefault(name, Device(name))


def _bytes(data: Bytes) -> bytes:
    return memoryview(data).tobytes()  # unlike bytes(), this refuses a number


def _batch(
    device: Device, calls: Iterable[Call], convert: Callable[[int, list[bytes]], _Result]
) -> list[_Result]:
    outcomes = device.run_batch(calls)
    results = [o if isinstance(o, KemcoreError) else convert(i, o) for i, o in enumerate(outcomes)]
    if failed := [(i, error) for i, error in enumerate(results) if isinstance(error, KemcoreError)]:
        first = f"item {failed[0][0]}: {failed[0][1]}"
        raise BatchError(f"{len(failed)} of {len(results)} items failed; {first}", results)
    return [result for result in results if not isinstance(result, KemcoreError)]


class _Key:
    def __init__(self, alg: ParameterSet, ek: bytes, material: bytes | Key, device: Device) -> None:
        self.alg, self.device = alg, device
        self._ek, self._material = ek, material

    def __repr__(self) -> str:
        return f"<kemcore.{type(self).__name__} {self.alg.label} on {self.device.name!r}>"

    def __reduce__(self) -> NoReturn:
        raise TypeError("a key cannot be pickled or copied: store its bytes instead")


class PublicKey(_Key):
    """An encapsulation key. The device checks it with each use."""

    @staticmethod
    def from_public_bytes(data: Bytes, *, device: Device | None = None) -> "PublicKey":
        """From FIPS 203's ek, whose length gives the parameter set."""
        ek = _bytes(data)
        for alg in ParameterSet:
            if len(ek) == alg.ek_bytes:
                return PublicKey.from_stored(Stored(alg, ek), _or_default(device))
        raise InvalidKeyError(f"no parameter set has a public key of {len(ek)} bytes")

    @staticmethod
    def from_stored(stored: Stored, device: Device) -> "PublicKey":
        device.check_ek(stored.alg, ek := stored.ek or b"")
        return PublicKey(stored.alg, ek, ek, device)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, PublicKey) and self._ek == other._ek

    def __hash__(self) -> int:
        return hash(self._ek)

    def encapsulate(self) -> tuple[bytes, bytes]:
        """Returns a fresh shared secret, and the ciphertext that carries it."""
        return self.device.encaps(self.alg, self._material)

    def public_bytes_raw(self) -> bytes:
        return self._ek

    def public_bytes(self, encoding: Encoding = Encoding.PEM) -> bytes:
        return keyfile.write(Stored(self.alg, self._ek), as_pem=Encoding(encoding) == Encoding.PEM)

    def resident(self) -> "ResidentPublicKey":
        """A copy in one of the device's slots."""
        handle = self.device.load_ek(self.alg, self._ek)
        return ResidentPublicKey(self.alg, self._ek, handle, self.device)


class DecapsulationKey(_Key):
    """What a PrivateKey and a ResidentPrivateKey have in common."""

    def public_key(self) -> PublicKey:
        return PublicKey(self.alg, self._ek, self._ek, self.device)

    def decapsulate(self, ciphertext: Bytes) -> bytes:
        """Returns the shared secret; for a ciphertext that was altered, an unrelated one."""
        return self.device.decaps(self.alg, self._material, _bytes(ciphertext))


class PrivateKey(DecapsulationKey):
    """A decapsulation key that the host keeps, and sends with each use."""

    def __init__(
        self, alg: ParameterSet, ek: bytes, dk: bytes, seed: bytes | None, device: Device
    ) -> None:
        super().__init__(alg, ek, dk, device)
        self._stored = Stored(alg, dk=dk, seed=seed)

    @staticmethod
    def generate(alg: ParameterSet = _DEFAULT, *, device: Device | None = None) -> "PrivateKey":
        return PrivateKey.from_seed_bytes(os.urandom(SEED_BYTES), alg, device=device)

    @staticmethod
    def from_seed_bytes(
        seed: Bytes, alg: ParameterSet = _DEFAULT, *, device: Device | None = None
    ) -> "PrivateKey":
        return PrivateKey.from_stored(
            Stored(ParameterSet(alg), seed=_bytes(seed)), _or_default(device)
        )

    @staticmethod
    def from_stored(stored: Stored, device: Device) -> "PrivateKey":
        """The checks of FIPS 203, 7.1, on whichever parts there are."""
        alg, dk = stored.alg, stored.dk or b""
        if stored.seed:
            ek, dk = device.keygen_from_seed(alg, stored.seed)
            if stored.dk and not hmac.compare_digest(stored.dk, dk):
                raise InvalidKeyError("it is inconsistent: its expanded key is not its seed's")
        else:
            ek = dk[-64 - alg.ek_bytes : -64]
            secret, c = device.encaps(alg, ek)
            if not hmac.compare_digest(device.decaps(alg, dk, c), secret):
                raise InvalidKeyError(
                    "it is inconsistent: it cannot decapsulate for its own public key"
                )
        if stored.ek not in (None, ek):
            raise InvalidKeyError("it is inconsistent: its public key is not its private key's")
        return PrivateKey(alg, ek, dk, stored.seed, device)

    def private_bytes_raw(self) -> bytes:
        """The 64-byte seed."""
        if not self._stored.seed:
            raise InvalidKeyError("this key was loaded in the expanded form, without its seed")
        return self._stored.seed

    def private_bytes(
        self, encoding: Encoding = Encoding.PEM, *, form: PrivateForm | None = None
    ) -> bytes:
        """Unencrypted PKCS #8: by default the seed, or the expanded key where that is not known."""
        as_pem = Encoding(encoding) == Encoding.PEM
        form = None if form is None else PrivateForm(form)
        return keyfile.write(self._stored, as_pem=as_pem, form=form)

    def resident(self) -> "ResidentPrivateKey":
        """A copy in one of the device's slots."""
        handle = self.device.load_dk(self.alg, self._stored.dk or b"")
        return ResidentPrivateKey(self.alg, self._ek, handle, self.device)


class _InASlot(_Key):
    _material: Key

    def __init__(self, alg: ParameterSet, ek: bytes, handle: Key, device: Device) -> None:
        super().__init__(alg, ek, handle, device)
        self._owner = os.getpid()

    def erase(self) -> None:
        """Frees the slot. So does closing the device."""
        if not self.device.closed:
            self.device.erase(self._material)

    def __enter__(self: _Resident) -> _Resident:
        return self

    def __exit__(self, *_: object) -> None:
        if os.getpid() == self._owner:  # a forked child leaves its parent's key alone
            self.erase()


class ResidentPublicKey(_InASlot, PublicKey):
    """An encapsulation key in a slot, where it is already checked and expanded."""


class ResidentPrivateKey(_InASlot, DecapsulationKey):
    """A decapsulation key in a slot, from which it cannot be read."""

    @staticmethod
    def generate(
        alg: ParameterSet = _DEFAULT, *, device: Device | None = None
    ) -> "ResidentPrivateKey":
        """A key that is only there, and is lost with the slot."""
        alg, device = ParameterSet(alg), _or_default(device)
        return ResidentPrivateKey(alg, *device.keygen_resident(alg), device)


def load_public_key(
    data: Bytes, alg: ParameterSet | None = None, *, device: Device | None = None
) -> PublicKey:
    """From PEM, DER, a certificate or raw bytes. With `alg`, the key must be of that set."""
    stored = keyfile.read(_bytes(data), private=False, alg=alg and ParameterSet(alg))
    return PublicKey.from_stored(stored, _or_default(device))


def load_private_key(
    data: Bytes, alg: ParameterSet | None = None, *, device: Device | None = None
) -> PrivateKey:
    """From PEM, DER or raw bytes, in any form. Only a raw seed needs `alg`."""
    stored = keyfile.read(_bytes(data), private=True, alg=alg and ParameterSet(alg))
    return PrivateKey.from_stored(stored, _or_default(device))


def _one_device(keys: Iterable[_Key]) -> Device:
    device, *others = {key.device for key in keys}
    if others:
        raise ValueError("the keys of a batch must be on one device")
    return device


def generate_batch(
    count: int, alg: ParameterSet = _DEFAULT, *, device: Device | None = None
) -> list[PrivateKey]:
    alg, on, seeds = (
        ParameterSet(alg),
        _or_default(device),
        [os.urandom(SEED_BYTES) for _ in range(count)],
    )
    calls = (Call.keygen_from_seed(alg, seed) for seed in seeds)
    return _batch(on, calls, lambda i, out: PrivateKey(alg, out[0], out[1], seeds[i], on))


def encapsulate_batch(keys: Iterable[PublicKey]) -> list[tuple[bytes, bytes]]:
    """A shared secret and its ciphertext for each key, with many in flight at once."""
    if not (keys := list(keys)):
        return []
    calls = (Call.encaps(key.alg, key._material) for key in keys)
    return _batch(_one_device(keys), calls, lambda _, out: (out[1], out[0]))


def decapsulate_batch(pairs: Iterable[tuple[DecapsulationKey, Bytes]]) -> list[bytes]:
    """The shared secret of each key and ciphertext, with many in flight at once."""
    if not (pairs := list(pairs)):
        return []
    calls = (Call.decaps(key.alg, key._material, _bytes(c)) for key, c in pairs)
    return _batch(_one_device(key for key, _ in pairs), calls, lambda _, out: out[0])
