# SPDX-License-Identifier: Apache-2.0
"""The simulated board and its network frames, for tests of the RTL, which use nothing of host/."""

from kemcore.frames import HOST_MAC, board_mac, checksum, from_board, ip_frame, to_board, with_fcs
from kemcore.simulated_board import UART_CYCLES_PER_BYTE, SimulatedBoard

__all__ = [
    "HOST_MAC",
    "UART_CYCLES_PER_BYTE",
    "SimulatedBoard",
    "board_mac",
    "checksum",
    "from_board",
    "ip_frame",
    "to_board",
    "with_fcs",
]
