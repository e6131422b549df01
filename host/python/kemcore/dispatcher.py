# SPDX-License-Identifier: Apache-2.0
"""Lets asyncio's tasks wait for jobs, without a thread for each.

A device has one descriptor, which is readable when a job has finished. Every loop that has a task
waiting watches it, and whichever reads it first wakes the tasks of all loops.
"""

import asyncio
import collections
import contextlib
import ctypes
import fcntl
import os
import threading
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from kemcore import descriptors, errands, jobs, library
from kemcore.calls import Call, Outcome
from kemcore.errors import DeviceError, KemcoreError, Status, closed_error
from kemcore.library import Job

# Of one batch. It is enough to keep the link busy, and all that a lone call may have to wait for.
_BATCH_WINDOW = 64


@dataclass(eq=False)
class _Submitted:
    call: Call  # whose buffers C writes to
    job: Job
    finished: asyncio.Future[None]


@dataclass
class _Watch:
    """Of one loop. Its descriptor is a duplicate, since any thread may close the device's own."""

    descriptor: int
    tasks: int = 0


def _has_failed_the_link(outcome: Outcome) -> bool:
    return isinstance(outcome, DeviceError) and outcome.status != Status.BAD_ANSWER


class Dispatcher:
    """Of one open device, in one process. It does not keep the device open."""

    def __init__(self, c_library: ctypes.CDLL, device: ctypes.c_void_p) -> None:
        self._library = c_library
        self._device = device  # NULL once it is closed
        self._process = os.getpid()
        self._lock = threading.RLock()  # reentrant, for finalizers and signal handlers
        self._submitted: collections.OrderedDict[_Submitted, None] = collections.OrderedDict()
        self._watches: dict[asyncio.AbstractEventLoop, _Watch] = {}

    async def run(self, call: Call) -> list[bytes]:
        loop = asyncio.get_running_loop()
        submitted = _Submitted(call, jobs.job_of(call), loop.create_future())
        with self._watching(loop):
            try:
                self._submit(submitted)
                await submitted.finished
            finally:
                self._take_back(submitted)
        if submitted.job.status == Status.CANCELLED:
            raise closed_error()
        return jobs.results_of(call, submitted.job)

    async def run_batch(self, calls: Sequence[Call]) -> list[Outcome]:
        """As in C, a bad call stops no other, and a link that is down fails all the rest."""
        outcomes: dict[int, Outcome] = {}
        unstarted = iter(enumerate(calls))

        async def run_in_turn() -> None:
            for index, call in unstarted:
                try:
                    outcomes[index] = await self.run(call)
                except KemcoreError as error:
                    outcomes[index] = error
                if _has_failed_the_link(outcomes[index]):
                    outcomes.update((later, outcomes[index]) for later, _ in unstarted)

        await asyncio.gather(*(run_in_turn() for _ in calls[:_BATCH_WINDOW]))
        return [outcomes[index] for index in range(len(calls))]

    def close(self) -> None:
        """Before the device closes. Each task that still waits gets an error."""
        with self._lock:
            for submitted in list(self._submitted):
                self._take_back(submitted)
                errands.wake_from_any_thread(submitted.finished)
            self._device = ctypes.c_void_p()

    @property
    def _is_inherited(self) -> bool:
        """A forked child shares its parent's selectors, and must leave them alone."""
        return self._process != os.getpid()

    def _require_open(self) -> None:
        if not self._device:
            raise closed_error()

    def _submit(self, submitted: _Submitted) -> None:
        with self._lock:
            self._require_open()
            self._submitted[submitted] = None
            self._library.kemcore_submit(self._device, submitted.job)

    def _take_back(self, submitted: _Submitted) -> None:
        if self._is_inherited:
            return
        with self._lock:
            if submitted in self._submitted:
                self._library.kemcore_cancel(self._device, submitted.job, 1)
                self._submitted.pop(submitted, None)

    @contextlib.contextmanager
    def _watching(self, loop: asyncio.AbstractEventLoop) -> Iterator[None]:
        watch = self._watches.get(loop) or self._start_watching(loop)
        watch.tasks += 1
        try:
            yield
        finally:
            watch.tasks -= 1
            if watch.tasks == 0 and not self._is_inherited:
                del self._watches[loop]
                loop.remove_reader(watch.descriptor)
                os.close(watch.descriptor)

    def _start_watching(self, loop: asyncio.AbstractEventLoop) -> _Watch:
        watch = _Watch(self._duplicate_descriptor())
        loop.add_reader(watch.descriptor, self._dispatch, loop, watch.descriptor)
        self._watches[loop] = watch
        return watch

    def _duplicate_descriptor(self) -> int:
        original = ctypes.c_int()
        with self._lock:
            self._require_open()
            self._library.kemcore_get_descriptor(self._device, original)
            try:
                return fcntl.fcntl(original.value, fcntl.F_DUPFD_CLOEXEC, descriptors.STDERR + 1)
            except OSError:
                raise library.error_for(Status.NO_DESCRIPTORS) from None

    def _dispatch(self, loop: asyncio.AbstractEventLoop, descriptor: int) -> None:
        try:
            os.eventfd_read(descriptor)
            self._wake_finished(loop)
        except BlockingIOError:
            pass  # another loop was quicker
        except BaseException:
            os.eventfd_write(descriptor, 1)  # or Ctrl-C would leave the other tasks asleep
            raise

    def _wake_finished(self, running_loop: asyncio.AbstractEventLoop) -> None:
        """Jobs finish in the order of their submission."""
        with self._lock:
            while oldest := next(iter(self._submitted), None):
                if self._library.kemcore_poll(self._device, oldest.job, 0) == Status.PENDING:
                    return
                if oldest.finished.get_loop() is running_loop:
                    errands.wake(oldest.finished)
                else:
                    errands.wake_from_any_thread(oldest.finished)
                self._submitted.pop(oldest, None)
