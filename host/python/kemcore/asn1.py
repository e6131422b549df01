# SPDX-License-Identifier: Apache-2.0
"""Splits DER, or the looser BER that OpenSSL also takes, into items.

asn1crypto's parser needs time quadratic in the length of a tag or an OID; this one is linear.
"""

import enum
from typing import NamedTuple

from kemcore.errors import InvalidKeyError

_MAX_DEPTH = 32
_CONSTRUCTED = 0x20
_LONG_TAG = 0x1F  # starts a tag of several bytes, which no key or certificate has
_LONG_LENGTH = 0x80  # plus the count of bytes that follow; with none, the length is indefinite
_END_OF_CONTENTS = b"\0\0"
_PADDING = b"\0\t\n\r "


class Tag(enum.IntEnum):
    INTEGER = 0x02
    BIT_STRING = 0x03
    OCTET_STRING = 0x04
    OID = 0x06
    SEQUENCE = 0x30
    PRIMITIVE_0 = 0x80
    PRIMITIVE_1 = 0x81
    CONSTRUCTED_0 = 0xA0


class Item(NamedTuple):
    """A primitive item has contents, and a constructed one has children."""

    tag: int
    contents: bytes = b""
    children: tuple["Item", ...] = ()


def malformed() -> InvalidKeyError:
    return InvalidKeyError("its DER is malformed")


class _Reader:
    def __init__(self, data: memoryview) -> None:
        self.rest = data

    def item(self, depth: int) -> Item:
        tag = self._take(1)[0]
        has_long_tag = tag & _LONG_TAG == _LONG_TAG
        if has_long_tag or depth > _MAX_DEPTH:
            raise malformed()
        length = self._length()
        if not tag & _CONSTRUCTED:
            if length is None:
                raise malformed()
            return Item(tag, bytes(self._take(length)))

        if length is None:
            children = self._items_until_end_of_contents(depth + 1)
        else:
            children = _Reader(self._take(length))._all_items(depth + 1)
        is_string_in_pieces = tag == Tag.OCTET_STRING | _CONSTRUCTED
        if is_string_in_pieces:
            return Item(Tag.OCTET_STRING, b"".join(piece.contents for piece in children))
        return Item(tag, children=tuple(children))

    def _take(self, count: int) -> memoryview:
        if count > len(self.rest):
            raise InvalidKeyError("it is truncated")
        taken = self.rest[:count]
        self.rest = self.rest[count:]
        return taken

    def _length(self) -> int | None:
        first = self._take(1)[0]
        if first < _LONG_LENGTH:
            return first
        if first == _LONG_LENGTH:
            return None
        return int.from_bytes(self._take(first - _LONG_LENGTH), "big")

    def _all_items(self, depth: int) -> list[Item]:
        items = []
        while self.rest:
            items.append(self.item(depth))
        return items

    def _items_until_end_of_contents(self, depth: int) -> list[Item]:
        items = []
        while self.rest[:2] != _END_OF_CONTENTS:
            items.append(self.item(depth))
        self._take(len(_END_OF_CONTENTS))
        return items


def parse(data: bytes) -> Item:
    """The one item that the data holds. Only padding, such as a line end, may follow it."""
    reader = _Reader(memoryview(data))
    item = reader.item(depth=0)
    if bytes(reader.rest).strip(_PADDING):
        raise malformed()
    return item
