# SPDX-License-Identifier: Apache-2.0
"""What a board would take, from simulated cycles, a routed clock and a link's bytes."""

import json
import math
from collections.abc import Iterator
from typing import Any, NamedTuple

from kemcore import library
from kemcore.benchmark.results import Result
from kemcore.device import ParameterSet

HEADER_BYTES = 8
FRAME_BYTES = 8
TOKEN_BYTES = 16
MOST_IN_A_TURN = 32
DATAGRAM_US = 5
AXI_ACCESS_US = 0.15
AXI_OTHER_ACCESSES = 7
USUAL_BOARDS = {"wide": "ecpix5", "fast": "ulx3s", "compact": "ulx3s-25f"}


def build_facts() -> Any:
    """The commit and the boards' reports, as they were when this was built."""
    return json.loads(library.PATH.resolve().with_name("kemcore-build.json").read_text())


def packet_bytes(alg: ParameterSet, operation: str) -> tuple[int, int]:
    """Of the request and of the response: docs/protocol.md."""
    ek = alg.ek_bytes
    dk = alg.dk_bytes
    c = alg.ciphertext_bytes
    request, response = {
        "keygen": (64, dk),
        "encaps": (ek + 32, 32 + c),
        "decaps": (dk + c, 32),
        "encaps_resident": (TOKEN_BYTES + 32, 32 + c),
        "decaps_resident": (TOKEN_BYTES + c, 32),
        "keygen_public": (64, ek),
        "decaps_seed": (64 + c, 32),
    }[operation]
    return HEADER_BYTES + request, HEADER_BYTES + response


class Split(NamedTuple):
    core_us: float
    link_us: float
    host_us: float
    link_bytes: int
    interval_us: float  # between operations, when the link is kept full
    turn: int | None = None  # as in Link
    datagrams_us: float = 0  # the host's time to send and take those of one operation

    @property
    def total_us(self) -> float:
        return self.core_us + self.link_us + self.host_us

    def batch_us(self, count: int) -> float:
        """The first request of each turn waits for a whole round trip, and the others follow it."""
        turns = math.ceil(count / self.turn) if self.turn else 1
        return turns * self.total_us + (count - turns) * self.interval_us

    def threads_interval_us(self, threads: int) -> float:
        """Between answers, where each thread makes one blocking call after another."""
        if not self.turn:
            # One thread serves the socket for all, so each also waits for the others' datagrams.
            round_trip_us = self.total_us + (threads - 1) * self.datagrams_us
            return max(round_trip_us / threads, self.interval_us)
        # Those that a turn has just answered miss the next, so about half are in each.
        together = min(math.ceil(threads / 2), self.turn)
        return self.batch_us(together) / together


class Link(NamedTuple):
    name: str
    byte_us: float
    extra_bytes: int  # with each packet
    host_us: float  # assumed, for each round trip
    duplex: bool
    basis: str
    part_bytes: int = 10**6  # a longer packet goes in parts, and each has the extra bytes
    part_us: float = 0  # assumed: the host's time for each part, while the board works
    batched: bool = False  # then a figure is the time between answers
    # How many requests go before the link drains for the next turn. With None they stream.
    turn: int | None = None

    def split(self, alg: ParameterSet, operation: str, core_us: float) -> Split:
        packets = packet_bytes(alg, operation)
        parts = [math.ceil(n / self.part_bytes) for n in packets]
        request, response = (n + self.extra_bytes * p for n, p in zip(packets, parts, strict=True))
        busy = max(request, response) if self.duplex else request + response
        link_bytes = (request + response) * (self.byte_us > 0)
        board_us = max(core_us, busy * self.byte_us)
        datagrams_us = self.part_us * sum(parts)
        interval_us = max(board_us, datagrams_us)
        if self.batched:
            return Split(
                core_us, board_us - core_us, interval_us - board_us, link_bytes, interval_us
            )
        link_us = link_bytes * self.byte_us
        return Split(
            core_us, link_us, self.host_us, link_bytes, interval_us, self.turn, datagrams_us
        )


def serial_turn(bytes_per_second: float) -> int:
    """As frame_at_once in host/lib/frame.h: half a second of the line, at 4 kB an exchange."""
    fitting = int(bytes_per_second / 1000) * 500 // 4096
    return min(max(fitting, 2), MOST_IN_A_TURN)


def uart(baud: float) -> Link:
    return Link(
        f"UART {baud / 1e6:g} Mbaud",
        10e6 / baud,
        FRAME_BYTES,
        1000,
        True,
        "1 ms for a USB adaptor's latency",
        turn=serial_turn(baud / 10),
    )


def spi(hz: float) -> Link:
    return Link(
        f"SPI {hz / 1e6:g} MHz",
        8e6 / hz,
        FRAME_BYTES,
        50,
        True,
        "50 µs for a Pi's three transfers and two CRCs",
        turn=serial_turn(hz / 8),
    )


CORE = Link("core alone", 0, 0, 0, True, "")
AXI = Link(
    "AXI4-Lite",
    AXI_ACCESS_US / 4,
    4 * AXI_OTHER_ACCESSES // 2,
    5,
    False,
    "5 µs for locks, and 0.15 µs an access",
    turn=MOST_IN_A_TURN,
)
# A datagram has 48 bytes of seal, 42 of headers, 4 of FCS, and 20 of preamble and gap.
ETHERNET = Link(
    "Ethernet",
    0.008,
    114,
    200,
    True,
    "200 µs for the network, sealing and waking",
    part_bytes=1424,
    part_us=DATAGRAM_US,
)
ETHERNET_BATCHED = ETHERNET._replace(
    name="Ethernet batch interval",
    batched=True,
    basis=f"{DATAGRAM_US} µs a datagram, while the board works "
    "(that figure is the time between answers)",
)
LINKS = (CORE, ETHERNET_BATCHED, ETHERNET, AXI, spi(32e6), uart(3e6))


def link_of(device: str) -> Link:
    kind = device.partition(":")[0]
    rate = device.partition("@")[2]
    if kind == "udp":
        return ETHERNET
    if kind == "uart":
        return uart(int(rate or 3e6))
    return spi(int(rate or 16e6)) if kind == "spi" else AXI


# ML-KEM-768's KeyGen, Encaps and Decaps, as cycles and the clock in MHz.
PUBLISHED = {
    "Raspberry Pi 5, mlkem-native": ((47_588, 53_843, 68_490), 2400),
    "Raspberry Pi 4, mlkem-native": ((87_126, 95_801, 119_756), 1800),
    "Cortex-M4, pqm4": ((642_096, 658_754, 707_827), 120),
}
PUBLISHED_SOURCES = (
    "Published: cycles from mlkem-native's benchmarks of October 2026, at 2.4 and 1.8 GHz, "
    "and from pqm4's m4fspeed, taken at 120 MHz."
)


def published() -> Iterator[Result]:
    for who, (counts, mhz) in PUBLISHED.items():
        for operation, cycles in zip(("keygen", "encaps", "decaps"), counts, strict=True):
            yield Result(
                "mlkem",
                "ML-KEM-768",
                operation,
                who,
                "published",
                "optimised",
                cycles / mhz,
                cpu_cycles=cycles,
            )
