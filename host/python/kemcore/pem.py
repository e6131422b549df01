# SPDX-License-Identifier: Apache-2.0
"""Finds the blocks of a PEM file, the damaged ones too, in time linear in its size."""

import base64
import binascii
import re
from collections.abc import Iterator
from typing import NamedTuple

from kemcore.errors import InvalidKeyError

# All that follows "BEGIN " is optional, so the search never goes back over a body.
_BLOCK = re.compile(
    rb"""
    -----BEGIN[ ] (?P<label> (?: [\w .,/\#] | -\w ){0,64} )
    (?: ----- (?P<body> .*? ) (?= ----- | \Z ) (?P<end> -----END[ ] (?P=label) )? )?
    |
    # What is left of a key's block whose BEGIN line is lost or mangled
    (?<= \S ) (?: BEGIN | END )[ ]
    (?P<stray> (?: ENCRYPTED[ ]PRIVATE | PRIVATE | PUBLIC )[ ]KEY | CERTIFICATE )
    """,
    re.DOTALL | re.VERBOSE,
)


class Block(NamedTuple):
    label: str
    line: int
    body: bytes | None  # None without a whole BEGIN line
    has_end: bool

    @property
    def is_encrypted(self) -> bool:
        return "ENCRYPTED" in self.label or b"Proc-Type" in (self.body or b"")

    def decode(self) -> bytes:
        if self.body is None:
            raise InvalidKeyError("it is truncated, or has no whole BEGIN line")
        if not self.has_end:
            raise InvalidKeyError("it is truncated, or has no END line that matches")
        try:
            return base64.b64decode(b"".join(self.body.split()), validate=True)
        except binascii.Error:
            raise InvalidKeyError("it is truncated, or not valid base64") from None


def _as_ascii(data: bytes) -> bytes:
    """PEM is ASCII, so dropping zeros reads UTF-16 too."""
    return data.replace(b"\0", b"").replace(b"\r\n", b"\n").replace(b"\r", b"\n")


def is_pem(data: bytes) -> bool:
    return b"-----BEGIN " in _as_ascii(data)


def blocks(data: bytes) -> Iterator[Block]:
    text = _as_ascii(data)
    line = 1
    counted_to = 0
    for match in _BLOCK.finditer(text):
        line += text.count(b"\n", counted_to, match.start())
        counted_to = match.start()
        label = match["stray"] or match["label"]
        yield Block(label.decode(), line, match["body"], has_end=match["end"] is not None)
