# SPDX-License-Identifier: Apache-2.0
"""Frees slots where Python would end without its atexit handlers: in a worker, or on a signal.

Nothing is set up until a process loads a key, and an ordinary program's signals are left alone.
"""

import os
import signal
import sys
import threading
from collections.abc import Iterable

from kemcore import descriptors, signals, slots

_requested_signals: tuple[signal.Signals, ...] = ()
_prepared_process: int | None = None


def free_slots_on(numbers: Iterable[signal.Signals]) -> None:
    """For the command: these signals are to free its slots, before they end it."""
    global _requested_signals
    _requested_signals = tuple(numbers)


def prepare() -> None:
    """Before each load of a resident key."""
    global _prepared_process
    if _prepared_process == os.getpid():
        return
    if _is_worker():
        _prepare_worker()
    if _signals_to_catch():
        signals.in_main_thread(_catch_signals)
    _prepared_process = os.getpid()


def _is_worker() -> bool:
    multiprocessing = sys.modules.get("multiprocessing")
    if multiprocessing is None:
        return False
    is_importing_main = getattr(multiprocessing.current_process(), "_inheriting", False)
    return is_importing_main or multiprocessing.parent_process() is not None


def _prepare_worker() -> None:
    from multiprocessing import util

    def register(_: object) -> None:
        util.Finalize(None, _end_worker, exitpriority=-sys.maxsize)

    register(None)
    # A worker forgets its finalizers once it has imported the main module.
    util.register_after_fork(sys.modules[__name__], register)


def _end_worker() -> None:
    # What the worker would do next: wait for its threads, which may still use their keys.
    threading._shutdown()  # type: ignore[attr-defined]
    slots.free_for_good()


def _signals_to_catch() -> tuple[signal.Signals, ...]:
    """Leaving `with Pool()` sends SIGTERM to its workers."""
    return (signal.SIGTERM,) if _is_worker() else _requested_signals


def _catch_signals() -> None:
    try:
        signals.clean_up_on(_signals_to_catch(), slots.free_for_good)
    except OSError as error:
        if descriptors.is_shortage(error):
            raise descriptors.shortage_error() from None
        raise
