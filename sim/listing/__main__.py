# SPDX-License-Identifier: Apache-2.0
import argparse
import signal
import sys

from .elaborate import ElaborationError, elaborate
from .words import lines


def main() -> int:
    parser = argparse.ArgumentParser("listing", description="Prints each command's program.")
    parser.add_argument("set", choices=["512", "768", "1024"], nargs="?", default="768")
    arguments = parser.parse_args()
    try:
        schedule = elaborate(int(arguments.set) // 256)
    except ElaborationError as error:
        print(error, file=sys.stderr)
        return 1

    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # a pager may stop reading
    print(f"ML-KEM-{arguments.set}, with four slots. A lane is eight bytes.")
    for opcode, command in sorted(schedule.commands.items()):
        print("", *lines(opcode, command, schedule), sep="\n")
    return int(any(command.mistake for command in schedule.commands.values()))


sys.exit(main())
