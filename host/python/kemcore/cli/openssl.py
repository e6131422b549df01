"""The subcommand that sets OpenSSL up."""

import argparse

from kemcore import openssl_config
from kemcore.cli.common import AddCommand, device_name, say


def _openssl_config(arguments: argparse.Namespace) -> None:
    """print the openssl.cnf that offloads OpenSSL's ML-KEM to the device"""
    print(openssl_config.checked_config(device_name(arguments), arguments.openssl, say), end="")


def add_all(add: AddCommand) -> None:
    add(_openssl_config).add_argument(
        "--openssl", default="openssl", metavar="PROGRAM", help="the one to check it with"
    )
