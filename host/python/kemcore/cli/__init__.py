"""The `kemcore` command. Results go to standard output, and messages to standard error."""

import argparse
import signal
import sys

from kemcore.cli import acvp, bench, boards, devices, files, openssl
from kemcore.cli.common import Command
from kemcore.errors import KemcoreError

_DEVICES = (
    "sim, sim:compact, sim:hls, cpu, uart:NODE[@BAUD], spi:NODE[@HZ], uio:NODE or udp:ADDRESS"
)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("kemcore", description="ML-KEM on the kemcore coprocessor.")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def add(run: Command, default_device: str | None = "sim") -> argparse.ArgumentParser:
        name = run.__name__.lstrip("_").replace("_", "-")
        command = commands.add_parser(name, help=run.__doc__, description=run.__doc__)
        if default_device:
            command.add_argument(
                "--device", help=f"{_DEVICES} (default: $KEMCORE_DEVICE, else {default_device})"
            )
        command.set_defaults(run=run)
        return command

    for group in (files, devices, acvp, boards, openssl, bench):
        group.add_all(add)
    return parser


def main() -> int:
    # Like any Unix command, end quietly on Ctrl-C or when the reader has gone.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    arguments = _parser().parse_args()
    try:
        arguments.run(arguments)
        if sys.stdout:
            sys.stdout.close()  # so that a full disk is an error here
    except KemcoreError as error:
        sys.exit(f"kemcore: {error}")
    except OSError as error:
        sys.exit(f"kemcore: {error.filename or 'output'}: {error.strerror}")
    return 0
