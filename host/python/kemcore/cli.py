"""The `kemcore` command. Results go to standard output, and messages to standard error."""

import argparse
import json
import os
import signal
import sys
from collections.abc import Callable
from pathlib import Path

from kemcore import acvp, cycles, simulate
from kemcore.device import Device
from kemcore.library import KemcoreError

_CONFIGS = {4: "fast", 2: "compact", 0: "software"}


def _acvp(device: Device, arguments: argparse.Namespace) -> None:
    """answer an ACVP prompt for ML-KEM"""
    try:
        with arguments.prompt.open("rb") as file:
            response = acvp.answer(device, acvp.read_prompt(file))
    except OSError as error:
        sys.exit(f"kemcore: {arguments.prompt}: {error.strerror}")
    except acvp.PromptError as error:
        sys.exit(f"kemcore: {arguments.prompt}: {error}")
    print(json.dumps(response, indent=2))


def _cycles(device: Device, arguments: argparse.Namespace) -> None:
    """count the simulated core's cycles for each operation"""
    medians = cycles.median_cycles(device)
    if arguments.json:
        print(json.dumps(medians, indent=2))
        return
    print(f"Simulated cycles, input, output and wiping included; median of {cycles.KEYS} keys")
    print(f"{'':11}" + "".join(f"{name:>{len(name) + 3}}" for name in cycles.OPERATIONS))
    for label, row in medians.items():
        print(f"{label:11}" + "".join(f"{n:>{len(name) + 3},}" for name, n in row.items()))


def _selftest(device: Device, _: argparse.Namespace) -> None:
    """run the known-answer tests"""
    device.selftest()
    print("passed: KeyGen, Encaps, and Decaps accepting and rejecting, for all three sets")


def _info(device: Device, arguments: argparse.Namespace) -> None:
    """show the device's identity and operation counts"""
    info = device.info()
    identity = {
        "device": info.name.decode(),
        "identity": info.identity.decode(),
        "protocol_version": info.protocol_version,
        "config": _CONFIGS[info.width],
        "slots": info.slots,
        "slots_in_use": info.slots_in_use,
    }
    counts = {"keygen": info.keygens, "encaps": info.encapsulations, "decaps": info.decapsulations}
    if arguments.json:
        print(json.dumps({**identity, "operations": counts}, indent=2))
        return
    operations = ", ".join(f"{count} {name}" for name, count in counts.items())
    for name, value in {**identity, "operations": operations}.items():
        print(f"{name.replace('_', ' '):18}{value}")


def _erase(device: Device, _: argparse.Namespace) -> None:
    """erase every resident key, whoever loaded it"""
    in_use = device.info().slots_in_use
    device.erase_all()
    print(f"erased all slots; {in_use} in use before")


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("kemcore", description="ML-KEM on the kemcore coprocessor.")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def add(run: Callable[[Device, argparse.Namespace], None]) -> argparse.ArgumentParser:
        name = run.__name__.lstrip("_")
        command = commands.add_parser(name, help=run.__doc__, description=run.__doc__)
        command.add_argument(
            "--device",
            help="sim, sim:compact, cpu or uart:PORT (default: $KEMCORE_DEVICE, else sim)",
        )
        command.set_defaults(run=run)
        return command

    add(_info).add_argument("--json", action="store_true", help="print JSON")
    add(_selftest)
    add(_cycles).add_argument("--json", action="store_true", help="print JSON")
    add(_acvp).add_argument("prompt", type=Path, help="the prompt, a JSON file")
    add(_erase).add_argument("--all", action="store_true", required=True, help="every slot")
    about = "serve a simulated board on a pseudo-terminal, and print its device name"
    commands.add_parser("simulate", help=about, description=about).set_defaults(run=None)
    return parser


def _device_name(option: str | None) -> str:
    if option is not None:
        return option
    if name := os.environ.get("KEMCORE_DEVICE"):
        return name
    print("kemcore: no device named, so using sim, the simulated core", file=sys.stderr)
    return "sim"


def main() -> int:
    # Like any Unix command, end quietly on Ctrl-C or when the reader has gone.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    arguments = _parser().parse_args()
    name = _device_name(arguments.device) if arguments.run else "simulate"
    try:
        if not arguments.run:
            simulate.serve(lambda device: print(device, flush=True))
        with Device(name) as device:
            arguments.run(device, arguments)
        sys.stdout.close()
    except KemcoreError as error:
        print(f"kemcore: {name}: {error}", file=sys.stderr)
        return 1
    except OSError as error:
        print(f"kemcore: {error}", file=sys.stderr)
        return 1
    return 0
