# SPDX-License-Identifier: Apache-2.0
"""The subcommands that find, pair and simulate a board."""

import argparse
import os
import sys

from kemcore import doctor, simulate
from kemcore.cli.common import AddCommand, blaming, opened, say
from kemcore.device import pairing_path
from kemcore.errors import KemcoreError, Status
from kemcore.frames import BOARD_PORT

_OF_THE_FILE = (Status.NOT_A_PAIRING, Status.PAIRING_ACCESS, Status.PAIRING_FILE_SYSTEM)


def _doctor(arguments: argparse.Namespace) -> None:
    """list likely devices, or explain why the one named fails"""
    name = os.environ.get("KEMCORE_DEVICE") if arguments.device is None else arguments.device
    if not name:
        found = [f"{name:22}{why}" for name, why in (*doctor.candidates(), *doctor.paired_boards())]
        print("\n".join(found) or "there is no USB serial port, spidev, kemcore UIO or pairing")
        say("to test one, run `kemcore doctor --device NAME`")
        return
    healthy = True
    for good, text in doctor.examine(name, timeout=arguments.timeout):
        print(f"{'ok' if good else 'FAULT':7}{text}", flush=True)
        healthy &= good
    sys.exit(not healthy)


def _pair(arguments: argparse.Namespace) -> None:
    """give a board's Ethernet port an address and a fresh key, over its UART"""
    with blaming(arguments.address, KemcoreError):
        path = pairing_path(address := arguments.address.removeprefix("udp:"))
    host, _, port = address.partition("@")[0].partition(":")
    if host.startswith("127.") and not port:
        sys.exit(f"kemcore: {host}: add the port that `kemcore simulate --udp` printed")
    if not host.startswith("127.") and port and int(port) != BOARD_PORT:
        sys.exit(f"kemcore: {host}:{port}: a board listens only on port {BOARD_PORT}")
    with opened(arguments) as device:
        try:
            device.pair(address)
        except KemcoreError as error:
            if error.status in _OF_THE_FILE:
                sys.exit(f"kemcore: {path}: {error}")
            raise
    say(f"paired until the board is reset; the key is in {path}")
    print(f"udp:{address}")


def _simulate(arguments: argparse.Namespace) -> None:
    """serve a simulated board on a pseudo-terminal, and print its device name"""
    if arguments.port is not None and not arguments.udp:
        sys.exit("kemcore: --port needs --udp")
    udp_port = (arguments.port or 0) if arguments.udp else None
    simulate.serve(lambda device: print(device, flush=True), udp_port)


def _port(text: str) -> int:
    if not text.isdecimal() or not 0 < int(text) < 2**16:
        raise argparse.ArgumentTypeError("a port is a number from 1 to 65535")
    return int(text)


def add_all(add: AddCommand) -> None:
    add(_doctor, "list them")
    add(_pair).add_argument(
        "--address",
        required=True,
        metavar="ADDRESS[@FILE]",
        help="a free IPv4 address of your network",
    )
    simulator = add(_simulate, None)
    simulator.add_argument(
        "--udp",
        action="store_true",
        help="also serve its Ethernet port on the loopback, and print that name",
    )
    simulator.add_argument("--port", type=_port, help="its UDP port (default: any that is free)")
