# SPDX-License-Identifier: Apache-2.0
import argparse
import signal
import sys

from .elaborate import ElaborationError, elaborate
from .words import LEGEND, lines

SETS = ("512", "768", "1024")


def main() -> int:
    parser = argparse.ArgumentParser("listing", description="Prints each command's program.")
    parser.add_argument("set", choices=SETS, nargs="?", default="768")
    arguments = parser.parse_args()
    try:
        schedules = {name: elaborate(int(name) // 256) for name in SETS}
    except ElaborationError as error:
        print(error, file=sys.stderr)
        return 1

    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # a pager may stop reading
    print(f"ML-KEM-{arguments.set}, with four slots.", LEGEND, sep="\n")
    shown = schedules[arguments.set]
    for opcode, command in sorted(shown.commands.items()):
        print("", *lines(opcode, command, shown), sep="\n")
    mistakes = [
        f"Mistake in {command.name} for ML-KEM-{name}, at {command.mistake}"
        for name, schedule in schedules.items()
        for command in schedule.commands.values()
        if command.mistake
    ]
    for mistake in mistakes:
        print(mistake, file=sys.stderr)
    return int(bool(mistakes))


sys.exit(main())
