# SPDX-License-Identifier: Apache-2.0
"""The command's standard streams, whichever of them are closed and whatever their encoding."""

import codecs
import io
import sys
from typing import Any, TextIO

from kemcore import descriptors
from kemcore.descriptors import STDERR, STDOUT

_IN_ASCII = str.maketrans({"µ": "u", "×": "x", "±": "+/-"})
_RESPELL = "kemcore-respell"


class _Messages(io.FileIO):
    """A message that cannot be shown changes neither the result nor the exit status."""

    def write(self, data: Any) -> int:
        try:
            return super().write(data)
        except OSError:
            return len(data)


def _respell(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeEncodeError)
    text = error.object[error.start : error.end].translate(_IN_ASCII)
    return text.encode("ascii", "backslashreplace").decode(), error.end


def _text_stream(raw: io.FileIO, original: TextIO | None, *, by_line: bool) -> TextIO:
    encoding = original.encoding if original else "utf-8"
    return io.TextIOWrapper(io.BufferedWriter(raw), encoding, _RESPELL, line_buffering=by_line)


def set_up() -> None:
    """For a closed one, Python would drop what is printed, or print messages among the results."""
    descriptors.reserve_standard()
    codecs.register_error(_RESPELL, _respell)
    results = io.FileIO(STDOUT, "w", closefd=False)
    messages = _Messages(STDERR, "w", closefd=False)
    sys.stdout = _text_stream(results, sys.stdout, by_line=results.isatty())
    sys.stderr = _text_stream(messages, sys.stderr, by_line=True)


def print_names_exactly() -> None:
    """For results that a program will read: a file's name then keeps its bytes."""
    assert isinstance(sys.stdout, io.TextIOWrapper)
    sys.stdout.reconfigure(encoding=sys.getfilesystemencoding(), errors="surrogateescape")


def as_printed(text: str, stream: TextIO) -> str:
    """With what the stream's encoding lacks spelled in ASCII, as printing would."""
    return text.encode(stream.encoding, _RESPELL).decode(stream.encoding)
