"""Schemes whose keys are bytes: on a kemcore device, in liboqs, and in kyber-py."""

import contextlib
import ctypes
import importlib
from collections.abc import Iterator
from ctypes import c_bool, c_char_p, c_size_t, c_uint8, c_void_p
from typing import Any

from kemcore import library
from kemcore.benchmark.scheme import Keys, Scheme
from kemcore.benchmark.timing import WORD, Column, Steps, succeeds
from kemcore.device import Device, ParameterSet
from kemcore.errors import KemcoreError
from kemcore.keys import PrivateKey
from kemcore.library import SECRET_BYTES

RESIDENT_VERBS = (None, "encaps_resident", "decaps_resident")


class MlKem(Scheme):
    def __init__(self, alg: ParameterSet, on: str) -> None:
        self.alg, self.name, self.on = alg, alg.label, on
        self.public_bytes, self.private_bytes = alg.ek_bytes, alg.dk_bytes
        self.message_bytes, self.secret_bytes = alg.ciphertext_bytes, SECRET_BYTES


class OnDevice(MlKem):
    """libkemcore's calls. Their results are checked by the C reference."""

    def __init__(self, alg: ParameterSet, device: Device, reference: Device) -> None:
        super().__init__(alg, "sw_ref" if device is reference else device.name)
        self._calls, self._device, self._reference = library.load(), device, reference

    @property
    def partner(self) -> Scheme:
        return OnDevice(self.alg, self._reference, self._reference)

    def sizes(self, keys: Keys) -> dict[str, int]:
        """On disk is as `kemcore keygen` writes."""
        key = PrivateKey.generate(self.alg, device=self._reference)
        files = {"public": key.public_key().public_bytes(), "private": key.private_bytes()}
        return super().sizes(keys) | {
            f"{part}_file_bytes": len(data) for part, data in files.items()
        }

    def _call(self, name: str, *arguments: Any) -> Steps:
        return [succeeds(getattr(self._calls, f"kemcore_{name}"), self._device.address, *arguments)]

    def keygen(self, keys: Keys) -> Steps:
        return self._call(
            "keygen", self.alg, keys.public, self.public_bytes, keys.private, self.private_bytes
        )

    def send(self, keys: Keys, message: Column, secret: Column) -> Steps:
        return self._call(
            "encaps", self.alg, keys.public, self.public_bytes, message, self.message_bytes, secret
        )

    def receive(self, keys: Keys, message: Column, secret: Column) -> Steps:
        return self._call(
            "decaps",
            self.alg,
            keys.private,
            self.private_bytes,
            message,
            self.message_bytes,
            secret,
        )


class InASlot(OnDevice):
    verbs = RESIDENT_VERBS

    @contextlib.contextmanager
    def placed(self, keys: Keys) -> Iterator[None]:
        """Not as steps, but through the Device, which sees to it that the slot is freed."""
        dk = ctypes.string_at(keys.private.address.start, self.private_bytes)
        handle = self._device.load_dk(self.alg, dk)
        keys.handle = Column.of(bytes(handle))
        try:
            yield
        finally:
            with contextlib.suppress(KemcoreError):  # which would hide an earlier failure
                self._device.erase(handle)

    def send(self, keys: Keys, message: Column, secret: Column) -> Steps:
        return self._call("encaps_resident", keys.handle, message, self.message_bytes, secret)

    def receive(self, keys: Keys, message: Column, secret: Column) -> Steps:
        return self._call("decaps_resident", keys.handle, message, self.message_bytes, secret)


class KyberPy(MlKem):
    """The timing loop calls back into Python."""

    def __init__(self, alg: ParameterSet) -> None:
        super().__init__(alg, "kyber-py")
        self._kem = getattr(importlib.import_module("kyber_py.ml_kem"), alg.name)

    @staticmethod
    def _step(function: Any, inputs: list[Column], outputs: list[Column]) -> Steps:
        def call(*addresses: int) -> int:
            results = function(
                *map(ctypes.string_at, addresses, (column.size for column in inputs))
            )
            for address, result in zip(addresses[len(inputs) :], results, strict=True):
                ctypes.memmove(address, result, len(result))
            return 0

        return [
            succeeds(
                ctypes.CFUNCTYPE(c_size_t, *[c_void_p] * len(inputs + outputs))(call),
                *inputs,
                *outputs,
            )
        ]

    def keygen(self, keys: Keys) -> Steps:
        return self._step(self._kem.keygen, [], [keys.public, keys.private])

    def send(self, keys: Keys, message: Column, secret: Column) -> Steps:
        return self._step(self._kem.encaps, [keys.public], [secret, message])

    def receive(self, keys: Keys, message: Column, secret: Column) -> Steps:
        return self._step(
            lambda dk, c: [self._kem.decaps(dk, c)], [keys.private, message], [secret]
        )


class _OqsHeader(ctypes.Structure):
    """How OQS_KEM and OQS_SIG both begin. Their flags differ in number, but fit in one word."""

    _fields_ = (
        ("name", c_char_p),
        ("version", c_char_p),
        ("level", c_uint8),
        ("flag", c_bool),
        ("lengths", c_size_t * 4),
    )


class OqsKem(Scheme):
    on, optimised, kind = "liboqs", True, "KEM"

    def __init__(self, name: str, oqs: ctypes.CDLL) -> None:
        self.name, self._oqs = name, oqs
        create = getattr(oqs, f"OQS_{self.kind}_new")
        create.restype = c_void_p
        self._object = create(name.encode())
        lengths = _OqsHeader.from_address(self._object).lengths
        self.public_bytes, self.private_bytes, self.message_bytes, self.secret_bytes = lengths

    @classmethod
    def is_in(cls, oqs: ctypes.CDLL, name: str) -> bool:
        return bool(getattr(oqs, f"OQS_{cls.kind}_alg_is_enabled")(name.encode()))

    def _call(self, name: str, *arguments: Any) -> Steps:
        return [succeeds(getattr(self._oqs, f"OQS_{self.kind}_{name}"), self._object, *arguments)]

    def keygen(self, keys: Keys) -> Steps:
        return self._call("keypair", keys.public, keys.private)

    def send(self, keys: Keys, message: Column, secret: Column) -> Steps:
        return self._call("encaps", message, secret, keys.public)

    def receive(self, keys: Keys, message: Column, secret: Column) -> Steps:
        return self._call("decaps", secret, message, keys.private)


class OqsSignature(OqsKem):
    """A signature's length varies, so a word before it holds that."""

    kind, verbs, _SIGNED = "SIG", ("keygen", "sign", "verify"), bytes(32)

    def __init__(self, name: str, oqs: ctypes.CDLL) -> None:
        super().__init__(name, oqs)
        self.message_bytes, self.secret_bytes = self.message_bytes + WORD, 0

    def sizes(self, keys: Keys) -> dict[str, int]:
        return super().sizes(keys) | {"message_bytes": self.message_bytes - WORD}

    def send(self, keys: Keys, message: Column, secret: Column) -> Steps:
        return self._call("sign", message.part(WORD), message, self._SIGNED, 32, keys.private)

    def receive(self, keys: Keys, message: Column, secret: Column) -> Steps:
        return self._call("verify", self._SIGNED, 32, message.part(WORD), message.word, keys.public)
