# SPDX-License-Identifier: Apache-2.0
"""Lets a caller walk away from a call that C cannot break off, such as opening or a load.

Python runs signal handlers only in the main thread, and not while that waits in C. So the main
thread, or a task, has a thread of its own make such a call: an *errand*. If the caller is
interrupted or cancelled, the errand is *abandoned*: it runs to its end, and drops its result.
"""

import _thread
import contextlib
import functools
import math
import os
import sys
import threading
import time
import weakref
from collections.abc import Awaitable, Callable, Iterable
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from kemcore.errors import LinkError

if TYPE_CHECKING:
    import asyncio

# The longest that the main thread waits in C. It trades a prompt Ctrl-C against idle wake-ups.
SLICE_MS = 50

# How long a clean-up may take after Ctrl-C, whose reason may be that the device does not answer.
# It trades a prompt exit against a slow device's chance to erase its keys.
PATIENCE_S = 2.0
_BRIEF_PATIENCE_S = 0.2  # with no key to erase

# Of one event loop on one device. The device makes these calls one at a time anyway.
_MOST_AWAITED = 16

_Result = TypeVar("_Result")
_was_interrupted = False


def handles_signals() -> bool:
    """Whether this thread does."""
    return threading.get_ident() == threading.main_thread().ident and not sys.is_finalizing()


def note_interruption() -> None:
    """From now on, the main thread gives a clean-up only PATIENCE_S."""
    global _was_interrupted
    _was_interrupted = True


class _Errand(Generic[_Result]):
    """One that is abandoned before its call begins makes no call, unless it is a clean-up."""

    def __init__(
        self,
        function: Callable[[], _Result],
        *,
        after: Iterable["_Errand[Any]"] = (),
        is_a_clean_up: bool = False,
    ) -> None:
        self._function = function
        self._after = list(after)
        self._is_a_clean_up = is_a_clean_up
        self._results: list[_Result] = []
        self._errors: list[BaseException] = []
        self._process = os.getpid()
        self._is_abandoned = False
        self._thread: int | None = None
        self._running = threading.Lock()
        self.has_ended = False

    @property
    def is_at_work(self) -> bool:
        """An interrupt may have kept it from starting, and a forked child lacks its thread."""
        return self._thread is not None and not self.has_ended and self._process == os.getpid()

    def start(self, at_end: Callable[[], None] = lambda: None) -> None:
        """Not with threading.Thread, whose locks a finalizer or a signal handler may not take."""
        self._running.acquire()
        try:
            self._thread = _thread.start_new_thread(self._work, (at_end,))
        except RuntimeError:  # Python is ending, or the process may have no more threads
            self._work(at_end)

    def _work(self, at_end: Callable[[], None]) -> None:
        self._thread = threading.get_ident()  # an interrupt may have kept start from noting it
        try:
            while self._after:
                self._after.pop().wait()
            if self._is_a_clean_up or not self._is_abandoned:
                self._results.append(self._function())
        except BaseException as error:
            self._errors.append(error)
        del self._function
        if self._is_abandoned:
            self.abandon()
        self.has_ended = True
        self._running.release()
        at_end()

    def wait(self, limit_s: float = math.inf) -> None:
        if self._thread == threading.get_ident():
            return  # a finalizer has run within the errand, and used the device
        deadline = time.monotonic() + limit_s
        while not self.has_ended and time.monotonic() < deadline:
            if self._running.acquire(timeout=SLICE_MS / 1000):
                self._running.release()

    def abandon(self) -> None:
        """Dropping a key's handle erases the key, and dropping a device closes it."""
        self._is_abandoned = True
        self._results.clear()
        self._errors.clear()

    def take_result(self) -> _Result:
        if self._errors:
            raise self._errors.pop()
        return self._results.pop()


class Errands:
    """Those of one device. A thread that handles no signals makes its calls itself."""

    def __init__(self) -> None:
        self._abandoned: set[_Errand[Any]] = set()
        self._overdue: _Errand[Any] | None = None  # a clean-up that has used up the patience
        self._limits: weakref.WeakValueDictionary[asyncio.AbstractEventLoop, asyncio.Semaphore]
        self._limits = weakref.WeakValueDictionary()

    def run(self, function: Callable[[], _Result]) -> _Result:
        """After the abandoned errands, so that it finds the slot of an abandoned load free."""
        if not handles_signals():
            self.wait_for_abandoned()
            return function()
        errand = _Errand(function, after=self._still_abandoned())
        try:
            errand.start()
            errand.wait()
        except BaseException:
            note_interruption()
            self._abandon(errand)
            raise
        return errand.take_result()

    async def run_async(
        self, function: Callable[[], _Result], *, is_a_clean_up: bool = False
    ) -> _Result:
        """Not in the loop's executor, for whose threads the program would wait at its end."""
        import asyncio  # here, to spare other programs its time

        loop = asyncio.get_running_loop()
        async with self._limits.setdefault(loop, asyncio.Semaphore(_MOST_AWAITED)):
            ended = loop.create_future()
            errand = _Errand(function, after=self._still_abandoned(), is_a_clean_up=is_a_clean_up)
            try:
                errand.start(functools.partial(wake_from_any_thread, ended))
                await ended
            except BaseException:
                self._abandon(errand)
                raise
        return errand.take_result()

    def clean_up(self, function: Callable[[], None], *, frees_slots: bool = True) -> None:
        """For freeing slots and closing. After Ctrl-C this may return while that goes on."""
        if not handles_signals():
            function()
            return
        errand = _Errand(function, is_a_clean_up=True)
        try:
            errand.start()
            self._wait_for_clean_up(errand, PATIENCE_S if frees_slots else _BRIEF_PATIENCE_S)
        except BaseException:
            self._abandon(errand)
            raise
        if errand.has_ended:
            errand.take_result()
        else:
            self._abandon(errand)

    def wait_for_abandoned(self) -> None:
        for errand in self._still_abandoned():
            if handles_signals():
                self._wait_for_clean_up(errand, PATIENCE_S)
            else:
                errand.wait()

    def _wait_for_clean_up(self, errand: _Errand[Any], patience_s: float) -> None:
        is_stuck = self._overdue is not None and self._overdue.is_at_work
        if is_stuck:
            return
        if _was_interrupted:
            self._overdue = errand  # unless it ends; a second Ctrl-C also uses up the patience
        try:
            errand.wait(patience_s if _was_interrupted else math.inf)
        except BaseException:
            note_interruption()
            raise

    def _abandon(self, errand: _Errand[Any]) -> None:
        self._abandoned.add(errand)
        errand.abandon()

    def _still_abandoned(self) -> list[_Errand[Any]]:
        self._abandoned -= {errand for errand in self._abandoned.copy() if not errand.is_at_work}
        return list(self._abandoned)


async def clean_up_after(error: BaseException | None, clean_up: Awaitable[None]) -> None:
    """For the end of `async with`. A cancelled task stays so, and waits only PATIENCE_S."""
    import asyncio

    if not isinstance(error, asyncio.CancelledError | KeyboardInterrupt):
        await clean_up
        return
    with contextlib.suppress(asyncio.TimeoutError, LinkError):
        await asyncio.wait_for(clean_up, PATIENCE_S)


def wake(future: "asyncio.Future[None]") -> None:
    """In its loop's thread."""
    if not future.done():
        future.set_result(None)


def wake_from_any_thread(future: "asyncio.Future[None]") -> None:
    with contextlib.suppress(RuntimeError):  # its loop is closed
        future.get_loop().call_soon_threadsafe(wake, future)
