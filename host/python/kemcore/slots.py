# SPDX-License-Identifier: Apache-2.0
"""Keeps track of the resident keys that this process has loaded, so that none is left behind."""

import contextlib
import functools
import os
import threading
import weakref
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from kemcore import signals
from kemcore.errands import Errands
from kemcore.errors import KemcoreError, LinkError
from kemcore.library import Key

_of_open_devices: set["OwnKeys"] = set()
_is_ending = False


@dataclass
class _Holding:
    # By the id of the handle that the program has, whose memory each shares.
    keys: dict[int, Key] = field(default_factory=dict)
    # One for each load or closing that is under way, which holds it. So loads do not wait for
    # each other. Reentrant, for signal handlers.
    under_way: set[threading.RLock] = field(default_factory=set)

    @contextlib.contextmanager
    def busy(self) -> Iterator[None]:
        lock = threading.RLock()
        with lock:
            self.under_way.add(lock)
            try:
                yield
            finally:
                self.under_way.discard(lock)

    def wait_until_idle(self) -> None:
        for lock in self.under_way.copy():
            with lock:
                pass


class OwnKeys:
    """Those of one open device. Each is erased when the program drops its handle."""

    def __init__(self, erase: Callable[[Key], None], errands: Errands) -> None:
        self._erase = weakref.WeakMethod(erase)  # or the device could never be dropped
        self._errands = errands
        self._by_process: dict[int, _Holding] = {}
        _of_open_devices.add(self)

    @property
    def _holding(self) -> _Holding:
        """A forked child starts with none: the keys that it inherits stay its parent's."""
        process = os.getpid()
        return self._by_process.get(process) or self._by_process.setdefault(process, _Holding())

    @contextlib.contextmanager
    def loading(self) -> Iterator[Key]:
        """A handle for C to fill in. It is tracked first, since a signal may come at any time."""
        key = Key()
        handle = Key.from_buffer(key)
        weakref.finalize(handle, self._dropped, id(handle)).atexit = False
        try:
            with self._holding.busy():
                if _is_ending:
                    raise KemcoreError("no key can be loaded while the process is ending")
                self._holding.keys[id(handle)] = key
                yield handle
        except BaseException:
            self._dropped(id(handle))  # now, since a traceback would keep the handle alive
            raise

    @property
    def are_none(self) -> bool:
        return not self._holding.keys

    def forget(self, handle: Key) -> None:
        self._holding.keys.pop(id(handle), None)

    @contextlib.contextmanager
    def closing(self) -> Iterator[None]:
        """Around kemcore_close, which erases them itself."""
        with self._holding.busy():
            yield
            self._holding.keys.clear()
            _of_open_devices.discard(self)

    def erase_all(self) -> None:
        self._errands.clean_up(self._erase_all_now)

    def _erase_all_now(self) -> None:
        self._holding.wait_until_idle()
        with contextlib.suppress(LinkError):  # each would wait for the link
            for key in self._holding.keys.copy().values():
                self._erase_if_loaded(key)
        self._holding.wait_until_idle()  # another thread may have begun to close the device

    def _erase_if_loaded(self, key: Key) -> None:
        erase = self._erase()
        is_loaded = key.set != 0
        if erase and is_loaded:
            with contextlib.suppress(ValueError):  # the device is closed
                erase(key)

    def _dropped(self, handle_id: int) -> None:
        """The garbage collector calls this anywhere, so it takes no lock and raises nothing."""
        try:
            if key := self._holding.keys.get(handle_id):
                self._errands.clean_up(functools.partial(self._erase_dropped, handle_id, key))
        except BaseException as interruption:  # Python ignores what a finalizer raises
            signals.raise_soon(interruption)

    def _erase_dropped(self, handle_id: int, key: Key) -> None:
        with contextlib.suppress(KemcoreError):  # kemcore_close tries again
            self._erase_if_loaded(key)
        keys = self._holding.keys
        has_id_been_reused = keys.get(handle_id) is not key
        if not has_id_been_reused:
            keys.pop(handle_id, None)


def free_for_good() -> None:
    """Erases every key of this process, and lets it load no other. For any thread or handler."""
    global _is_ending
    _is_ending = True
    for own_keys in _of_open_devices.copy():
        with contextlib.suppress(KemcoreError):
            own_keys.erase_all()
