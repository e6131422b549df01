# SPDX-License-Identifier: Apache-2.0
"""Keeps files off the numbers of closed standard streams, and recognises a lack of descriptors."""

import contextlib
import errno
import os
from collections.abc import Iterator

from kemcore.errors import DeviceUnavailableError, Status

STDIN, STDOUT, STDERR = range(3)

# Writing to /dev/full fails even where it is opened anew, through a name such as /dev/stdout.
_PLACEHOLDERS = {STDIN: "/dev/null", STDOUT: "/dev/full", STDERR: "/dev/full"}
_SHORTAGES = (errno.EMFILE, errno.ENFILE)


def _is_open(descriptor: int) -> bool:
    try:
        os.fstat(descriptor)
    except OSError:
        return False
    return True


def reserve_standard() -> list[int]:
    """Takes the numbers of the closed ones, and returns them. To use one still gives EBADF."""
    reserved = []
    for number, placeholder in _PLACEHOLDERS.items():
        if not _is_open(number):
            descriptor = os.open(placeholder, os.O_PATH)  # the lowest that is free
            os.set_inheritable(descriptor, True)
            reserved.append(descriptor)
    return reserved


@contextlib.contextmanager
def above_standard() -> Iterator[None]:
    """Whatever is opened within gets a number from 3, and the closed ones are free afterwards."""
    reserved = reserve_standard()
    try:
        yield
    finally:
        for descriptor in reserved:
            os.close(descriptor)


def require_spare(count: int) -> None:
    """Raises OSError unless that many more can be open at once."""
    with contextlib.ExitStack() as opened:
        for _ in range(count):
            opened.callback(os.close, os.open("/", os.O_PATH))


def is_shortage(error: BaseException | None) -> bool:
    """Whether the error, or one that led to it, is a lack of descriptors."""
    if error is None:
        return False
    if isinstance(error, OSError) and error.errno is not None:
        is_itself = error.errno in _SHORTAGES
    else:
        # The dynamic loader gives only a text.
        texts = tuple(map(os.strerror, _SHORTAGES))
        is_itself = isinstance(error, OSError | ImportError) and str(error).endswith(texts)
    return is_itself or is_shortage(error.__context__)


def shortage_error() -> DeviceUnavailableError:
    """As libkemcore would raise it, which itself takes a descriptor to load."""
    error = DeviceUnavailableError(
        "too many open files: close some, or raise the limit with `ulimit -n`"
    )
    error.status = Status.NO_DESCRIPTORS
    return error
