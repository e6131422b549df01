# SPDX-License-Identifier: Apache-2.0
"""Either end of a pseudo-terminal."""

import contextlib
import functools
import os
import select
import termios
import threading
import tty


@contextlib.contextmanager
def raw_port(board):
    port = os.open(board.removeprefix("uart:"), os.O_RDWR | os.O_NOCTTY)
    tty.setraw(port, termios.TCSANOW)
    yield port
    os.close(port)


def read_exactly(fd, length):
    data = b""
    while len(data) < length:
        assert select.select([fd], [], [], 120)[0], "nothing came"
        data += os.read(fd, length - len(data))
    return data


class _Frames(list):
    """Its `send` writes to the host at any time."""


@contextlib.contextmanager
def stand_in(answer):
    """A pty in its default mode. Yields its device name, and the frames that it has been sent.

    At the end it hangs up, as when a cable is pulled.
    """
    board_side, user_side = os.openpty()
    ended, end = os.pipe()
    frames = _Frames()
    frames.send = functools.partial(os.write, board_side)

    def serve():
        while board_side in select.select([board_side, ended], [], [])[0]:
            header = read_exactly(board_side, 4)
            rest = read_exactly(board_side, 8 * int.from_bytes(header[2:], "little") + 4)
            frames.append(header + rest)
            os.write(board_side, answer(rest[:-4]))

    (thread := threading.Thread(target=serve)).start()
    try:
        yield f"uart:{os.ttyname(user_side)}", frames
    finally:
        os.write(end, b".")
        thread.join()
        for descriptor in (board_side, user_side, ended, end):
            os.close(descriptor)
