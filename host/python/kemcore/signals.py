# SPDX-License-Identifier: Apache-2.0
"""Makes signals take effect, but not at the cost of a clean-up."""

import contextlib
import ctypes
import functools
import os
import signal
import threading
from collections.abc import Callable, Iterable
from typing import NoReturn

from kemcore import descriptors

# Trades a prompt end, where a device does not answer, against its chance to do so on a busy host.
CLEAN_UP_LIMIT_S = 5

# Long enough for a finalizer to return, and too short to notice.
_SOON_S = 0.05

_LIBC = ctypes.CDLL(None)


def clean_up_on(numbers: Iterable[signal.Signals], clean_up: Callable[[], None]) -> None:
    """Each still ends the process, but after the clean-up. Call this in the main thread.

    A signal that the program ignores or handles is left alone.
    """
    fatal = [number for number in numbers if signal.getsignal(number) == signal.SIG_DFL]
    if fatal:
        _Catcher(fatal, clean_up).start()


def in_main_thread(action: Callable[[], None]) -> None:
    """Only that thread may change how signals are handled. From another, this returns at once."""
    if threading.current_thread() is threading.main_thread():
        action()
    else:
        ctypes.pythonapi.Py_AddPendingCall(_as_pending_call(action), None)


@functools.cache
def _as_pending_call(action: Callable[[], None]) -> object:
    """The cache keeps it alive until Python calls it."""

    def call(_: object) -> int:
        action()
        return 0

    return ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_void_p)(call)


def raise_soon(interruption: BaseException) -> None:
    """Raises again what a signal's handler raised where it would be lost, such as Ctrl-C's."""
    if threading.current_thread() is not threading.main_thread():
        raise interruption  # no handler runs here

    def raise_it(*_: object) -> NoReturn:
        signal.signal(carrier, previous or signal.SIG_DFL)
        raise interruption

    carrier = signal.SIGURG  # which is rarely used, and harmless
    previous = signal.signal(carrier, raise_it)
    threading.Timer(_SOON_S, signal.pthread_kill, (threading.get_ident(), carrier)).start()


def _end_by(number: int) -> NoReturn:
    _LIBC.signal(number, None)  # SIG_DFL, which Python lets only the main thread set
    signal.pthread_sigmask(signal.SIG_UNBLOCK, [number])
    signal.raise_signal(number)
    os._exit(128 + number)  # a container's first process is spared the default action


class _Catcher:
    """Python runs a handler only in the main thread, and not while that waits in C.

    So a thread watches too. Both run the clean-up, and the first to finish ends the process.
    """

    def __init__(self, numbers: list[signal.Signals], clean_up: Callable[[], None]) -> None:
        self._numbers = numbers
        self._clean_up = clean_up
        self._pipe: dict[int, os.stat_result] = {}  # each end, and what it was when opened
        self._masks: dict[int, Iterable[int]] = {}  # by thread, while it blocks signals

    def start(self) -> None:
        self._start_watching()
        for number in self._numbers:
            signal.signal(number, self._handle)
        # Until a child has let go of the pipe, a signal to it would end its parent.
        os.register_at_fork(
            before=self._block, after_in_parent=self._unblock, after_in_child=self._leave_in_child
        )

    def _start_watching(self) -> None:
        with descriptors.above_standard():
            reader, writer = os.pipe()
        self._pipe = {end: os.fstat(end) for end in (reader, writer)}
        os.set_blocking(writer, False)
        programs_own = signal.set_wakeup_fd(writer)
        if programs_own != -1:  # an event loop's, which wakes the main thread anyway
            signal.set_wakeup_fd(programs_own)
            self._close_pipe()
            return
        self._block()  # a thread inherits the mask, and this one is to take no signal itself
        try:
            threading.Thread(target=self._watch, args=(reader,), daemon=True).start()
        finally:
            self._unblock()

    def _is_caught(self, number: int) -> bool:
        """The program may have set a handler of its own since."""
        return bool(signal.getsignal(number) == self._handle)

    def _handle(self, number: int, _: object) -> NoReturn:
        try:
            self._clean_up()
        finally:
            _end_by(number)

    def _watch(self, reader: int) -> None:
        while self._is_open(reader) and (arrived := os.read(reader, 1)):
            number = arrived[0]
            if self._is_caught(number):
                cleaner = threading.Thread(target=self._clean_up, daemon=True)
                try:
                    cleaner.start()
                    cleaner.join(CLEAN_UP_LIMIT_S)
                finally:
                    _end_by(number)
        in_main_thread(self._stop_waking)  # the program has closed the pipe

    def _stop_waking(self) -> None:
        wakeup = signal.set_wakeup_fd(-1)
        is_programs_own = wakeup not in self._pipe
        if is_programs_own:
            signal.set_wakeup_fd(wakeup)

    def _block(self) -> None:
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, signal.valid_signals())
        self._masks[threading.get_ident()] = mask

    def _unblock(self) -> None:
        signal.pthread_sigmask(signal.SIG_SETMASK, self._masks.pop(threading.get_ident()))

    def _is_open(self, end: int) -> bool:
        """The program may have closed it, and its number may now be another's."""
        with contextlib.suppress(OSError):
            return os.path.samestat(os.fstat(end), self._pipe[end])
        return False

    def _close_pipe(self) -> None:
        for end in filter(self._is_open, self._pipe):
            os.close(end)
        self._pipe = {}

    def _leave_in_child(self) -> None:
        for number in filter(self._is_caught, self._numbers):
            signal.signal(number, signal.SIG_DFL)
        if self._pipe:
            self._stop_waking()
            self._close_pipe()
        self._unblock()
