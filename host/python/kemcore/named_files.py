# SPDX-License-Identifier: Apache-2.0
"""Opens a file that the user named, which may be one of the command's own descriptors."""

import contextlib
import errno
import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

STDIN = Path("/dev/stdin")
STDOUT = Path("/dev/stdout")
_STANDARD = {STDIN: 0, STDOUT: 1, Path("/dev/stderr"): 2}


def input_path(argument: str) -> Path:
    """Looks at the argument itself, since a Path cannot tell `-` from the file `./-`."""
    return STDIN if argument == "-" else Path(argument)


def output_path(argument: str) -> Path:
    return STDOUT if argument == "-" else Path(argument)


def descriptor_of(path: Path) -> int | None:
    """Such a name may lead to the very file that the shell has redirected to."""
    match = re.fullmatch(r"/(?:dev|proc/self)/fd/(\d{1,9})", str(path))
    return int(match[1]) if match else _STANDARD.get(path)


def _was_inherited(descriptor: int) -> bool:
    """If not, its number may be another file's by now, or the device's."""
    at_start = (sys.__stdin__, sys.__stdout__, sys.__stderr__)
    if descriptor < len(at_start):
        return at_start[descriptor] is not None
    try:
        return os.get_inheritable(descriptor)  # what this process opens is not
    except OSError:
        return False


def check_open(path: Path) -> None:
    descriptor = descriptor_of(path)
    if descriptor is not None and not _was_inherited(descriptor):
        raise OSError(errno.EBADF, "it is closed", str(path))


@contextlib.contextmanager
def naming(path: Path) -> Iterator[None]:
    """The user knows the file by this name, and not by a number or a temporary name."""
    try:
        yield
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None


def _name_or_descriptor(path: Path) -> Path | int:
    check_open(path)
    descriptor = descriptor_of(path)
    return path if descriptor is None else os.dup(descriptor)


@contextlib.contextmanager
def open_input(path: Path) -> Iterator[BinaryIO]:
    with naming(path), open(_name_or_descriptor(path), "rb") as file:  # noqa: PTH123
        yield file


@contextlib.contextmanager
def open_output(path: Path) -> Iterator[BinaryIO]:
    with naming(path), open(_name_or_descriptor(path), "wb") as file:  # noqa: PTH123
        yield file
