# SPDX-License-Identifier: Apache-2.0
"""The core's turns, at a board's pins."""

from testkit.board import UART_CYCLES_PER_BYTE, SimulatedBoard
from testkit.frames import request_frame, response_frame
from testkit.model import Model, Op, packet


def test_a_link_keeps_its_turn_until_it_has_taken_the_last_lane():
    """The UART's mailbox is full from the second answer on, so each lane of the rest must wait."""
    requests = [packet(Op.KEYGEN, k, bytes(64)) for k in (4, 2, 2, 2)] + [packet(99)] * 6
    expected = b"".join(response_frame(Model(4, 4).respond(request)) for request in requests)
    board = SimulatedBoard()
    board.uart(b"".join(map(request_frame, requests)))
    received = b""
    for _ in range(len(expected) // 1000 + 2):
        board.run(1000 * UART_CYCLES_PER_BYTE)
        received += board.uart()
    assert received == expected
