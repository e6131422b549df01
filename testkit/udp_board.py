# SPDX-License-Identifier: Apache-2.0
"""A stand-in for an Ethernet board, on the loopback: the protocol's model behind its datagrams.

It is for tests that need more operations than the RTL can simulate, or a view of what is in flight.
"""

import collections
import contextlib
import ctypes
import os
import random
import select
import socket
import struct
import tempfile
import threading
import time

from testkit import ROOT, sealed
from testkit.model import Model
from testkit.sealed import FROM_BOARD, HELLO, LAST, PART, PART_BYTES

PAIRING_KEY = bytes(range(16))
CLEAR_BYTES, TAG_BYTES = 32, 16
WHOLE_QUEUE = 244  # as a share

_ascon = ctypes.CDLL(str(ROOT / "build/lib/libascon.so"))
_ascon.ascon_open.restype = ctypes.c_bool


def _crypt(function, key, clear, buffer, length):
    sizes = ctypes.c_size_t(16), ctypes.c_size_t(length)
    return function(key, clear[:16], clear[16:], sizes[0], buffer, sizes[1])


def _seal(key, clear, text):
    buffer = ctypes.create_string_buffer(text, len(text) + TAG_BYTES)
    _crypt(_ascon.ascon_seal, key, clear, buffer, len(text))
    return clear + buffer.raw


def _unseal(key, datagram):
    """None if the tag is wrong."""
    buffer = ctypes.create_string_buffer(datagram[CLEAR_BYTES:], len(datagram) - CLEAR_BYTES)
    length = len(buffer) - TAG_BYTES
    is_authentic = _crypt(_ascon.ascon_open, key, datagram[:CLEAR_BYTES], buffer, length)
    return buffer.raw[:length] if is_authentic else None


class UdpBoard:
    """Use it in `with`. `name` opens it, and the first four attributes may change at any time."""

    def __init__(self, *, latency_s=0.0, loss=0.0):
        self.latency_s = latency_s  # for which each answer is held
        self.loss = loss  # of datagrams, each way
        self.is_up = True
        self.holds_until = 0  # no answer leaves until this many wait; then it becomes 0

        self.model = Model(4, 4)
        self.opcodes = collections.Counter()  # of the requests that ran
        self.in_flight = []  # how many requests were unanswered, as each one arrived
        self.payload_bytes = 0  # of UDP, both ways

        self._rng = random.Random(1)
        self._life = bytes(16)
        self._key = sealed.traffic_key(PAIRING_KEY, self._life)
        self._last_session = 0
        self._sequences = {}  # by session: the highest that has run
        self._parts = {}  # by session: the random bits, and the parts so far
        self._answers = collections.deque()

    def forget_counts(self):
        self.opcodes.clear()
        self.in_flight.clear()
        self.payload_bytes = 0

    def __enter__(self):
        with contextlib.ExitStack() as stack:
            self._socket = stack.enter_context(socket.socket(type=socket.SOCK_DGRAM))
            self._socket.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1 << 22)
            self._socket.bind(("127.0.0.1", 0))
            file = stack.enter_context(tempfile.NamedTemporaryFile("w"))
            file.write(sealed.PAIRING_FILE_1.format(PAIRING_KEY.hex()))
            file.flush()
            self.name = f"udp:127.0.0.1:{self._socket.getsockname()[1]}@{file.name}"

            self._ended = os.eventfd(0)
            stack.callback(os.close, self._ended)
            thread = threading.Thread(target=self._serve, daemon=True)
            thread.start()
            stack.callback(thread.join)
            stack.callback(os.eventfd_write, self._ended, 1)
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *_):
        self._stack.close()

    def _serve(self):
        while True:
            ready, _, _ = select.select([self._socket, self._ended], [], [], self._send_due())
            if self._ended in ready:
                return
            with contextlib.suppress(BlockingIOError):
                while True:
                    datagram, host = self._socket.recvfrom(2000, socket.MSG_DONTWAIT)
                    if self._crosses(datagram):
                        self._take(datagram, host)

    def _crosses(self, datagram):
        self.payload_bytes += len(datagram)
        return self.is_up and self._rng.random() >= self.loss

    def _send(self, datagram, host):
        if self._crosses(datagram):
            self._socket.sendto(datagram, host)

    def _unanswered(self):
        return sum(is_a_request for *_, is_a_request in self._answers)

    def _send_due(self):
        """Returns how long until it should look again."""
        if self.holds_until > self._unanswered():
            return 0.01
        self.holds_until = 0
        while self._answers and self._answers[0][0] <= time.monotonic():
            _, host, datagrams, _ = self._answers.popleft()
            for datagram in datagrams:
                self._send(datagram, host)
        return max(0, self._answers[0][0] - time.monotonic()) if self._answers else None

    def _take(self, datagram, host):
        purpose, session, sequence = sealed.fields(datagram)
        text = _unseal(PAIRING_KEY if purpose == HELLO else self._key, datagram)
        if text is None:
            return
        closed = self._sequences.get(session, -1)
        if purpose == HELLO or sequence <= closed:
            self._welcome(datagram, max(closed, 0), host)
        elif request := self._join(session, datagram, text):
            self._sequences[session] = sequence
            self._run(request, datagram[:CLEAR_BYTES], host)

    def _welcome(self, cause, closed, host):
        self._last_session += 1
        nonce = struct.pack("<2Q", FROM_BOARD | HELLO | self._last_session << 8, closed)
        self._send(_seal(self._key, nonce + self._life, cause[:16]), host)

    def _join(self, session, datagram, text):
        """The whole request, once this is its last part."""
        index, bits = datagram[0] & 3, datagram[1:16]
        if index == 0:
            self._parts[session] = bits, []
        held_bits, parts = self._parts.get(session, (None, []))
        if held_bits != bits or len(parts) != index:
            return None
        parts.append(text)
        return b"".join(parts) if datagram[0] & 0xF0 == LAST else None

    def _run(self, request, clear, host):
        response = self.model.respond(request)
        rest_of_clear = clear[1:23] + bytes([WHOLE_QUEUE]) + clear[24:]
        texts = [response[at : at + PART_BYTES] for at in range(0, len(response), PART_BYTES)]
        kinds = [PART] * (len(texts) - 1) + [LAST]
        datagrams = [
            _seal(self._key, bytes([FROM_BOARD | kind | index]) + rest_of_clear, text)
            for index, (kind, text) in enumerate(zip(kinds, texts, strict=True))
        ]
        is_a_request = any(request)  # and not the lane of zeros with which a host asks
        self._answers.append((time.monotonic() + self.latency_s, host, datagrams, is_a_request))
        if is_a_request:
            self.opcodes[request[0]] += 1
            self.in_flight.append(self._unanswered())
