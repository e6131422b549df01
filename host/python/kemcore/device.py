"""An open device, with libkemcore's calls as methods on bytes."""

import ctypes
import enum
import os
from typing import Any

from kemcore import library
from kemcore.library import MESSAGE_BYTES, SECRET_BYTES, SEED_BYTES, Info, Key


class ParameterSet(enum.IntEnum):
    ML_KEM_512 = 512
    ML_KEM_768 = 768
    ML_KEM_1024 = 1024

    @property
    def label(self) -> str:
        return f"ML-KEM-{self.value}"

    @property
    def ek_bytes(self) -> int:
        return int(library.load().kemcore_ek_bytes(self))

    @property
    def dk_bytes(self) -> int:
        return int(library.load().kemcore_dk_bytes(self))

    @property
    def ciphertext_bytes(self) -> int:
        return int(library.load().kemcore_ciphertext_bytes(self))


def _exactly(length: int, name: str, value: bytes) -> bytes:
    """C takes these without a length, so it is checked here."""
    if len(value) != length:
        raise ValueError(f"{name} must be {length} bytes, not {len(value)}")
    return value


class _Output:
    """Room for a result. A sized one is passed to C with its length."""

    def __init__(self, length: int, *, sized: bool = True) -> None:
        self.buffer = ctypes.create_string_buffer(length)
        self.arguments = (self.buffer, length) if sized else (self.buffer,)


def _secret() -> _Output:
    return _Output(SECRET_BYTES, sized=False)


class Device:
    def __init__(self, name: str | None = None) -> None:
        """Opens the device named, or else the one in KEMCORE_DEVICE."""
        self._library = library.load()
        self._handle = ctypes.c_void_p()
        self._library.kemcore_open(self._handle, None if name is None else os.fsencode(name))

    def close(self) -> None:
        handle, self._handle = self._handle, ctypes.c_void_p()
        self._library.kemcore_close(handle)

    def __enter__(self) -> "Device":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _call(self, name: str, *arguments: Any) -> list[bytes]:
        """Returns what the call wrote to each _Output among its arguments, and wipes those."""
        if not self._handle:
            raise ValueError("the device is closed")
        outputs = [a.buffer for a in arguments if isinstance(a, _Output)]
        flat = [x for a in arguments for x in (a.arguments if isinstance(a, _Output) else (a,))]
        getattr(self._library, f"kemcore_{name}")(self._handle, *flat)
        results = [buffer.raw for buffer in outputs]
        for buffer in outputs:
            ctypes.memset(buffer, 0, len(buffer))
        return results

    def info(self) -> Info:
        info = Info()
        self._call("get_info", info)
        return info

    def selftest(self) -> None:
        self._call("selftest")

    def last_cycles(self) -> int:
        cycles = ctypes.c_uint64()
        self._call("last_cycles", cycles)
        return cycles.value

    def keygen(self, alg: ParameterSet) -> tuple[bytes, bytes]:
        ek, dk = self._call("keygen", alg, _Output(alg.ek_bytes), _Output(alg.dk_bytes))
        return ek, dk

    def keygen_from_seed(self, alg: ParameterSet, seed: bytes) -> tuple[bytes, bytes]:
        seed = _exactly(SEED_BYTES, "the seed", seed)
        outputs = _Output(alg.ek_bytes), _Output(alg.dk_bytes)
        ek, dk = self._call("keygen_from_seed", alg, seed, *outputs)
        return ek, dk

    def encaps(self, alg: ParameterSet, ek: bytes) -> tuple[bytes, bytes]:
        """Returns the shared secret and the ciphertext, as do the other forms of Encaps."""
        c, secret = self._call("encaps", alg, ek, len(ek), _Output(alg.ciphertext_bytes), _secret())
        return secret, c

    def encaps_for_testing(self, alg: ParameterSet, ek: bytes, m: bytes) -> tuple[bytes, bytes]:
        m = _exactly(MESSAGE_BYTES, "m", m)
        outputs = _Output(alg.ciphertext_bytes), _secret()
        c, secret = self._call("encaps_for_testing", alg, ek, len(ek), m, *outputs)
        return secret, c

    def decaps(self, alg: ParameterSet, dk: bytes, c: bytes) -> bytes:
        return self._call("decaps", alg, dk, len(dk), c, len(c), _secret())[0]

    def check_ek(self, alg: ParameterSet, ek: bytes) -> None:
        self._call("check_ek", alg, ek, len(ek))

    def check_dk(self, alg: ParameterSet, dk: bytes) -> None:
        self._call("check_dk", alg, dk, len(dk))

    def load_ek(self, alg: ParameterSet, ek: bytes) -> Key:
        self._call("load_ek", alg, ek, len(ek), key := Key())
        return key

    def load_dk(self, alg: ParameterSet, dk: bytes) -> Key:
        self._call("load_dk", alg, dk, len(dk), key := Key())
        return key

    def load_seed(self, alg: ParameterSet, seed: bytes) -> tuple[bytes, Key]:
        seed = _exactly(SEED_BYTES, "the seed", seed)
        return self._call("load_seed", alg, seed, _Output(alg.ek_bytes), key := Key())[0], key

    def keygen_resident(self, alg: ParameterSet) -> tuple[bytes, Key]:
        return self._call("keygen_resident", alg, _Output(alg.ek_bytes), key := Key())[0], key

    def encaps_resident(self, key: Key) -> tuple[bytes, bytes]:
        room = ParameterSet(key.set).ciphertext_bytes
        c, secret = self._call("encaps_resident", key, _Output(room), _secret())
        return secret, c

    def decaps_resident(self, key: Key, c: bytes) -> bytes:
        return self._call("decaps_resident", key, c, len(c), _secret())[0]

    def erase(self, key: Key) -> None:
        self._call("erase", key)

    def erase_all(self) -> None:
        self._call("erase_all")
