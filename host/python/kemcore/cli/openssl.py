# SPDX-License-Identifier: Apache-2.0
"""The subcommand that sets OpenSSL up."""

import argparse
import os
import sys

from kemcore import openssl_setup
from kemcore.cli.common import AddCommand, device_name, say
from kemcore.errors import KemcoreError


def _openssl_config(arguments: argparse.Namespace) -> None:
    """print the openssl.cnf that offloads OpenSSL's ML-KEM to the device"""
    device = device_name(arguments)
    if not sys.stdout:
        raise KemcoreError("standard output is closed")
    output = os.fstat(sys.stdout.fileno())
    config = openssl_setup.checked_config(device, arguments.timeout, arguments.openssl, output, say)
    sys.stdout.buffer.write(os.fsencode(config))


def add_all(add: AddCommand) -> None:
    add(_openssl_config).add_argument(
        "--openssl", default="openssl", metavar="PROGRAM", help="the one to check it with"
    )
