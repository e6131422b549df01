"""The subcommand that answers NIST's test prompts."""

import argparse
import json
from pathlib import Path

from kemcore import acvp
from kemcore.cli.common import AddCommand, blaming, opened


def _acvp(arguments: argparse.Namespace) -> None:
    """answer an ACVP prompt for ML-KEM"""
    with (
        opened(arguments) as device,
        blaming(arguments.prompt, acvp.PromptError),
        arguments.prompt.open("rb") as file,
    ):
        response = acvp.answer(device, acvp.read_prompt(file))
    print(json.dumps(response, indent=2))


def add_all(add: AddCommand) -> None:
    add(_acvp).add_argument("prompt", type=Path, help="the prompt, a JSON file")
