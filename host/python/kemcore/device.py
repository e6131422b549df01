# SPDX-License-Identifier: Apache-2.0
"""An open device, with libkemcore's calls as methods on bytes."""

import atexit
import contextlib
import ctypes
import enum
import os
import weakref
from collections.abc import Iterable
from typing import Any, NamedTuple

from kemcore import ending, library
from kemcore.errors import InvalidKeyError, KemcoreError, Status
from kemcore.library import MESSAGE_BYTES, SECRET_BYTES, SEED_BYTES, Job, Key
from kemcore.slots import OwnKeys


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


class DeviceInfo(NamedTuple):
    """The three counts are the device's own: successes since its reset, without self-tests."""

    name: str
    identity: str
    protocol_version: int
    width: int
    slots: int
    slots_in_use: int
    keygens: int
    encapsulations: int
    decapsulations: int
    retries: int
    used_slots: tuple[int, ...] = ()  # the numbers of those in use

    @property
    def config(self) -> str:
        if not self.slots:  # the RTL cannot be built without one
            return "hls"
        return {4: "fast", 2: "compact", 0: "software"}[self.width]


def pairing_path(address: str) -> str:
    path = ctypes.create_string_buffer(4096)
    library.load().kemcore_pairing_path(os.fsencode(address), path, len(path))
    return os.fsdecode(path.value)


def _seed(seed: bytes) -> bytes:
    """C takes it without a length, so that is checked here."""
    if len(seed) != SEED_BYTES:
        raise InvalidKeyError(f"the seed must be {SEED_BYTES} bytes, not {len(seed)}")
    return seed


class _Output:
    """Room for a result. A sized one is passed to C with its length."""

    def __init__(self, length: int, *, sized: bool = True) -> None:
        self.buffer = ctypes.create_string_buffer(length)
        self.arguments = (self.buffer, length) if sized else (self.buffer,)

    def take(self) -> bytes:
        result = self.buffer.raw
        ctypes.memset(self.buffer, 0, len(result))
        return result


def _secret() -> _Output:
    return _Output(SECRET_BYTES, sized=False)


class Call:
    """One of libkemcore's calls, without its device: to be run alone, or as a job in a batch."""

    def __init__(self, name: str, *arguments: Any) -> None:
        self.name, self.outputs = name, [a for a in arguments if isinstance(a, _Output)]
        self.arguments = [x for a in arguments for x in (a.arguments if a in self.outputs else [a])]

    def results(self) -> list[bytes]:
        return [output.take() for output in self.outputs]

    @classmethod
    def keygen_from_seed(cls, alg: ParameterSet, seed: bytes) -> "Call":
        return cls(
            "keygen_from_seed", alg, _seed(seed), _Output(alg.ek_bytes), _Output(alg.dk_bytes)
        )

    @classmethod
    def keygen_public(cls, alg: ParameterSet, seed: bytes) -> "Call":
        return cls("keygen_public", alg, _seed(seed), _Output(alg.ek_bytes))

    @classmethod
    def decaps_seed(cls, alg: ParameterSet, seed: bytes, c: bytes) -> "Call":
        return cls("decaps_seed", alg, _seed(seed), c, len(c), _secret())

    @classmethod
    def encaps(cls, alg: ParameterSet, key: bytes | Key) -> "Call":
        outputs = _Output(alg.ciphertext_bytes), _secret()
        if isinstance(key, Key):
            return cls("encaps_resident", key, *outputs)
        return cls("encaps", alg, key, len(key), *outputs)

    @classmethod
    def decaps(cls, alg: ParameterSet, key: bytes | Key, c: bytes) -> "Call":
        if isinstance(key, Key):
            return cls("decaps_resident", key, c, len(c), _secret())
        return cls("decaps", alg, key, len(key), c, len(c), _secret())


class _Opened:
    """Closes when the last reference to it goes, so never under a call in another thread."""

    def __init__(self, name: str | None, own_keys: OwnKeys) -> None:
        self.own_keys = own_keys
        self.pointer = ctypes.c_void_p()
        self.library = library.load()
        self.library.kemcore_open_deferred(self.pointer, None if name is None else os.fsencode(name))

    def __del__(self) -> None:
        with self.own_keys.closing():
            if self.pointer:
                self.library.kemcore_close(self.pointer)


_devices: "weakref.WeakSet[Device]" = weakref.WeakSet()


@atexit.register
def _close_all() -> None:
    """Resident keys would otherwise outlive the program."""
    for device in list(_devices):
        device.close()


class Device:
    """A coprocessor, which threads and forked children may share. Closing erases its keys."""

    def __init__(self, name: str | None = None, *, timeout: float | None = None) -> None:
        """Opens the device named, or else the one in KEMCORE_DEVICE, and runs its self-test."""
        self._own_keys = OwnKeys(self.erase)
        self._opened: _Opened | None = _Opened(name, self._own_keys)
        self.name = os.environ["KEMCORE_DEVICE"] if name is None else name
        _devices.add(self)
        try:
            if timeout is not None:
                self._call("set_timeout", round(timeout * 1000))
            self.selftest()
        except BaseException:
            self.close()
            raise

    def __repr__(self) -> str:
        return f"<kemcore.Device {self.name!r}{', closed' * self.closed}>"

    @property
    def closed(self) -> bool:
        return self._opened is None

    @property
    def address(self) -> int | None:
        """Of the C library's device, for as long as this stays open."""
        return self._opened.pointer.value if self._opened else None

    def close(self) -> None:
        self._opened = None

    def __enter__(self) -> "Device":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def run(self, call: Call) -> list[bytes]:
        if not (opened := self._opened):
            raise ValueError("the device is closed")
        try:
            getattr(opened.library, f"kemcore_{call.name}")(opened.pointer, *call.arguments)
        finally:
            del opened  # or a traceback would keep the device open
        return call.results()

    def run_batch(self, calls: Iterable[Call]) -> list[list[bytes] | KemcoreError]:
        calls, jobs_of = list(calls), library.load()
        jobs = (Job * len(calls))(
            *(getattr(jobs_of, f"kemcore_{c.name}_job")(*c.arguments) for c in calls)
        )
        with contextlib.suppress(KemcoreError):  # each job has its own
            self._call("batch", jobs, len(jobs))
        return [
            call.results() if job.status == Status.OK else library.error_for(job.status)
            for call, job in zip(calls, jobs, strict=True)
        ]

    def _call(self, name: str, *arguments: Any) -> list[bytes]:
        return self.run(Call(name, *arguments))

    def _load(self, name: str, *arguments: Any) -> tuple[list[bytes], Key]:
        """The key stays in its slot for as long as the handle that this returns is kept."""
        ending.prepare()
        with self._own_keys.loading() as key:
            return self._call(name, *arguments, key), key

    def info(self) -> DeviceInfo:
        raw = library.Info()
        self._call("get_info", raw)
        fields = {name: getattr(raw, name) for name, *_ in raw._fields_}
        fields["name"] = os.fsdecode(raw.name)
        fields["identity"] = raw.identity.decode()
        used_slots = self._used_slots(raw.slots) if raw.slots_in_use else ()
        fields["slots_in_use"] = len(used_slots)  # which may have changed since the first call
        return DeviceInfo(**fields, used_slots=used_slots)

    def _used_slots(self, slots: int) -> tuple[int, ...]:
        mask = ctypes.c_uint()
        self._call("get_slots_in_use", mask)
        return tuple(slot for slot in range(slots) if mask.value >> slot & 1)

    def selftest(self) -> None:
        self._call("selftest")

    def erase_slot(self, slot: int) -> None:
        """Frees one slot, whoever filled it."""
        would_wrap = ctypes.c_uint(slot).value != slot
        if would_wrap:
            raise library.error_for(Status.UNKNOWN_SLOT)
        self._call("erase_slot", slot)

    def erase_all(self) -> None:
        """Frees every slot, whoever filled it."""
        self._call("erase_all")

    # The rest mirrors kemcore.h, for the key classes, the command and the tests.

    def pair(self, address: str) -> None:
        self._call("pair", os.fsencode(address))

    def last_cycles(self) -> int:
        self._call("last_cycles", cycles := ctypes.c_uint64())
        return cycles.value

    def keygen(self, alg: ParameterSet) -> tuple[bytes, bytes]:
        ek, dk = self._call("keygen", alg, _Output(alg.ek_bytes), _Output(alg.dk_bytes))
        return ek, dk

    def keygen_from_seed(self, alg: ParameterSet, seed: bytes) -> tuple[bytes, bytes]:
        ek, dk = self.run(Call.keygen_from_seed(alg, seed))
        return ek, dk

    def keygen_public(self, alg: ParameterSet, seed: bytes) -> bytes:
        return self.run(Call.keygen_public(alg, seed))[0]

    def decaps_seed(self, alg: ParameterSet, seed: bytes, c: bytes) -> bytes:
        return self.run(Call.decaps_seed(alg, seed, c))[0]

    def encaps(self, alg: ParameterSet, ek: bytes | Key) -> tuple[bytes, bytes]:
        """Returns the shared secret and the ciphertext, as do the other forms of Encaps."""
        c, secret = self.run(Call.encaps(alg, ek))
        return secret, c

    def encaps_for_testing(self, alg: ParameterSet, ek: bytes, m: bytes) -> tuple[bytes, bytes]:
        if len(m) != MESSAGE_BYTES:
            raise ValueError(f"m must be {MESSAGE_BYTES} bytes, not {len(m)}")
        outputs = _Output(alg.ciphertext_bytes), _secret()
        c, secret = self._call("encaps_for_testing", alg, ek, len(ek), m, *outputs)
        return secret, c

    def decaps(self, alg: ParameterSet, dk: bytes | Key, c: bytes) -> bytes:
        return self.run(Call.decaps(alg, dk, c))[0]

    def check_ek(self, alg: ParameterSet, ek: bytes) -> None:
        self._call("check_ek", alg, ek, len(ek))

    def check_dk(self, alg: ParameterSet, dk: bytes) -> None:
        self._call("check_dk", alg, dk, len(dk))

    def load_ek(self, alg: ParameterSet, ek: bytes) -> Key:
        _, key = self._load("load_ek", alg, ek, len(ek))
        return key

    def load_dk(self, alg: ParameterSet, dk: bytes) -> Key:
        _, key = self._load("load_dk", alg, dk, len(dk))
        return key

    def load_seed(self, alg: ParameterSet, seed: bytes) -> tuple[bytes, Key]:
        (ek,), key = self._load("load_seed", alg, _seed(seed), _Output(alg.ek_bytes))
        return ek, key

    def keygen_resident(self, alg: ParameterSet) -> tuple[bytes, Key]:
        (ek,), key = self._load("keygen_resident", alg, _Output(alg.ek_bytes))
        return ek, key

    def encaps_resident(self, key: Key) -> tuple[bytes, bytes]:
        return self.encaps(ParameterSet(key.set), key)

    def decaps_resident(self, key: Key, c: bytes) -> bytes:
        return self.decaps(ParameterSet(key.set), key, c)

    def erase(self, key: Key) -> None:
        self._call("erase", key)
        self._own_keys.forget(key)
