"""The subcommand that answers NIST's test prompts."""

import argparse

from kemcore import acvp, streams
from kemcore.cli.common import AddCommand, blaming, opened


def _acvp(arguments: argparse.Namespace) -> None:
    """answer an ACVP prompt for ML-KEM"""
    streams.check_open(streams.STDOUT)
    with blaming(arguments.prompt, acvp.PromptError):
        with streams.open_input(arguments.prompt) as file:
            prompt = acvp.read_prompt(file)
        with opened(arguments) as device, streams.open_output(streams.STDOUT) as output:
            for piece in acvp.respond(device, prompt):
                output.write(piece.encode())


def add_all(add: AddCommand) -> None:
    add(_acvp).add_argument(
        "prompt", type=streams.input_path, help="the prompt: a JSON file, or - for standard input"
    )
