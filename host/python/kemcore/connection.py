# SPDX-License-Identifier: Apache-2.0
"""The C library's device, and how it is closed."""

import ctypes
import functools
import os
from typing import TYPE_CHECKING

from kemcore import signals
from kemcore.errands import Errands
from kemcore.jobs import JobRunner
from kemcore.slots import OwnKeys

if TYPE_CHECKING:
    from kemcore.dispatcher import Dispatcher


def _close(
    c_library: ctypes.CDLL, pointer: ctypes.c_void_p, own_keys: OwnKeys, _kept: JobRunner
) -> None:
    with own_keys.closing():
        c_library.kemcore_close(pointer)


class Connection:
    """Closes when the last reference to it goes, so never under a call in another thread."""

    def __init__(self, c_library: ctypes.CDLL, own_keys: OwnKeys, errands: Errands) -> None:
        self.library = c_library
        self.pointer = ctypes.c_void_p()  # which kemcore_open fills in
        self.jobs = JobRunner(c_library, self.pointer)
        self._own_keys = own_keys
        self._errands = errands
        self._dispatchers: dict[int, Dispatcher] = {}  # by process

    def dispatcher(self) -> "Dispatcher":
        process = os.getpid()
        if process not in self._dispatchers:
            from kemcore.dispatcher import Dispatcher  # here, to spare other programs asyncio

            self._dispatchers.setdefault(process, Dispatcher(self.library, self.pointer))
        return self._dispatchers[process]

    def __del__(self) -> None:
        try:
            if dispatcher := self._dispatchers.get(os.getpid()):
                dispatcher.close()
            self._errands.clean_up(
                functools.partial(_close, self.library, self.pointer, self._own_keys, self.jobs),
                frees_slots=not self._own_keys.are_none,
            )
        except BaseException as interruption:  # Python ignores what a finalizer raises
            signals.raise_soon(interruption)
