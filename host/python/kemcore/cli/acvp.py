# SPDX-License-Identifier: Apache-2.0
"""The subcommand that answers NIST's test prompts."""

import argparse

from kemcore import acvp, named_files
from kemcore.cli.common import AddCommand, blaming, opened


def _acvp(arguments: argparse.Namespace) -> None:
    """answer an ACVP prompt for ML-KEM"""
    named_files.check_open(named_files.STDOUT)
    with blaming(arguments.prompt, acvp.PromptError):
        with named_files.open_input(arguments.prompt) as file:
            prompt = acvp.read_prompt(file)
        with opened(arguments) as device, named_files.open_output(named_files.STDOUT) as output:
            for piece in acvp.respond(device, prompt):
                output.write(piece.encode())


def add_all(add: AddCommand) -> None:
    add(_acvp).add_argument(
        "prompt",
        type=named_files.input_path,
        help="the prompt: a JSON file, or - for standard input",
    )
