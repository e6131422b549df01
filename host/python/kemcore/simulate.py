"""Serves the UART pins of the simulated board on a pseudo-terminal."""

import contextlib
import ctypes
import os
import select
import termios
import time
from collections.abc import Callable
from ctypes import c_char_p, c_size_t
from typing import NoReturn

from kemcore import library
from kemcore.library import KemcoreError, Status

SLICE_BYTES = 64
SLICE_CYCLES = 2000
# The board's clock stops after this long without a byte: past its longest job and its time-out.
SLEEP_AFTER_SLICES = 30


def _load_board() -> Callable[[bytes], bytes]:
    try:
        board = ctypes.CDLL(str(library.PATH.resolve().with_name("libkemcore-sim-uart.so")))
    except OSError:
        raise KemcoreError(Status.NO_SIMULATOR) from None
    step = board.kemcore_sim_uart_run
    step.argtypes, step.restype = (c_char_p, c_size_t, c_char_p, c_size_t, c_size_t), c_size_t
    out = ctypes.create_string_buffer(2 * SLICE_BYTES)

    def run(data: bytes) -> bytes:
        count = step(data, len(data), out, len(out), 0 if data else SLICE_CYCLES)
        return out.raw[:count]

    return run


def _discard_unread(path: str) -> None:
    """A real port drops what its last user left unread. A pty would keep it for the next."""
    port = os.open(path, os.O_RDWR | os.O_NOCTTY)
    termios.tcflush(port, termios.TCIFLUSH)
    os.close(port)


def serve(announce: Callable[[str], None]) -> NoReturn:
    run = _load_board()
    board_side, user_side = os.openpty()
    path = os.ttyname(user_side)
    os.close(user_side)
    os.set_blocking(board_side, False)
    poller = select.poll()
    poller.register(board_side, select.POLLIN)
    announce(f"uart:{path}")

    idle_slices, maybe_unread = 0, False
    while True:
        asleep = idle_slices > SLEEP_AFTER_SLICES
        events = sum(event for _, event in poller.poll(None if asleep else 0))
        unused = events & select.POLLHUP
        if unused and maybe_unread:
            _discard_unread(path)
            maybe_unread = False
        received = os.read(board_side, SLICE_BYTES) if events & select.POLLIN else b""
        if asleep and not received:
            time.sleep(0.01)  # poll does not wait while nobody has the port open
            continue
        sent = run(received)
        idle_slices = 0 if received or sent else idle_slices + 1
        if sent and not unused:
            maybe_unread = True
            with contextlib.suppress(BlockingIOError):  # pins do not wait for a slow reader
                os.write(board_side, sent)
