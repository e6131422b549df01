# SPDX-License-Identifier: Apache-2.0
"""Runs calls as libkemcore's jobs, which the main thread can wait for in slices and take back."""

import contextlib
import ctypes
from collections.abc import Sequence
from typing import Any

from kemcore import errands, library
from kemcore.calls import Call, Outcome
from kemcore.errors import KemcoreError, Status
from kemcore.library import Job

_OK = int(Status.OK)
_PENDING = int(Status.PENDING)


def job_of(call: Call) -> Job:
    """It points into the call, which must outlive it."""
    job: Job = getattr(library.load(), f"kemcore_{call.name}_job")(*call.arguments)
    return job


def outcome_of(call: Call, job: Job) -> Outcome:
    return call.results() if job.status == _OK else library.error_for(job.status)


def results_of(call: Call, job: Job) -> list[bytes]:
    if job.status != _OK:
        raise library.error_for(job.status)
    return call.results()


class JobRunner:
    """Of one open device. It must outlive the device's closing."""

    def __init__(self, c_library: ctypes.CDLL, device: ctypes.c_void_p) -> None:
        self._library = c_library
        self._device = device
        # What C may still write to. It stays here if a second interrupt prevents the cancelling.
        self._lent: dict[int, object] = {}

    def run_interruptibly(self, call: Call) -> list[bytes]:
        job = job_of(call)
        self._run_in_slices(job, 1, last=job, buffers=call)
        return results_of(call, job)

    def run_batch(self, calls: Sequence[Call]) -> list[Outcome]:
        if not calls:
            return []
        jobs = (Job * len(calls))(*map(job_of, calls))
        if errands.handles_signals():
            self._run_in_slices(jobs, len(jobs), last=jobs[-1], buffers=calls)
        else:
            with contextlib.suppress(KemcoreError):  # each job has its own
                self._library.kemcore_batch(self._device, jobs, len(jobs))
        return [outcome_of(call, job) for call, job in zip(calls, jobs, strict=True)]

    def _run_in_slices(self, jobs: Any, count: int, last: Job, buffers: object) -> None:
        self._lent[id(jobs)] = jobs, buffers
        try:
            status = self._library.kemcore_batch_timed(self._device, jobs, count, errands.SLICE_MS)
            while status == _PENDING:
                status = self._library.kemcore_poll(self._device, last, errands.SLICE_MS)
        except BaseException:
            self._library.kemcore_cancel(self._device, jobs, count)
            del self._lent[id(jobs)]
            errands.note_interruption()
            raise
        del self._lent[id(jobs)]
