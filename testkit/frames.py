# SPDX-License-Identifier: Apache-2.0
"""The frames of docs/links.md."""

import zlib

BUFFER_BYTES = 7936


def _frame(first_two, packet):
    body = bytes(first_two) + (len(packet) // 8).to_bytes(2, "little") + packet
    return body + zlib.crc32(body).to_bytes(4, "little")


def request_frame(packet):
    return _frame([0xC5, 0], packet)


def response_frame(packet, buffer_bytes=BUFFER_BYTES):
    return _frame([0x5C, buffer_bytes // 256], packet)


REFUSAL = response_frame(b"")
