"""The subcommands that test and inspect a device, and free its slots."""

import argparse
import json

from kemcore import cycles
from kemcore.cli.common import AddCommand, opened


def _info(arguments: argparse.Namespace) -> None:
    """show the device's identity and operation counts"""
    with opened(arguments) as device:
        info = device.info()
    identity = {
        "device": info.name,
        "identity": info.identity,
        "protocol_version": info.protocol_version,
        "config": info.config,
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


def _selftest(arguments: argparse.Namespace) -> None:
    """run the known-answer tests"""
    with opened(arguments) as device:
        device.selftest()
    print("passed: KeyGen, Encaps, and Decaps accepting and rejecting, for all three sets")


def _cycles(arguments: argparse.Namespace) -> None:
    """count the simulated core's cycles for each operation"""
    with opened(arguments) as device:
        medians = cycles.median_cycles(device)
    if arguments.json:
        print(json.dumps(medians, indent=2))
        return
    print(f"Simulated cycles, input, output and wiping included; median of {cycles.KEYS} keys")
    print(f"{'':11}" + "".join(f"{name:>{len(name) + 3}}" for name in cycles.OPERATIONS))
    for label, row in medians.items():
        print(f"{label:11}" + "".join(f"{n:>{len(name) + 3},}" for name, n in row.items()))


def _erase(arguments: argparse.Namespace) -> None:
    """erase every resident key, whoever loaded it"""
    with opened(arguments) as device:
        in_use = device.info().slots_in_use
        device.erase_all()
    print(f"erased all slots; {in_use} in use before")


def add_all(add: AddCommand) -> None:
    add(_info).add_argument("--json", action="store_true", help="print JSON")
    add(_selftest)
    add(_cycles).add_argument("--json", action="store_true", help="print JSON")
    add(_erase).add_argument("--all", action="store_true", required=True, help="every slot")
