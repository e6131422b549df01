# SPDX-License-Identifier: Apache-2.0
"""Runs pip with only those of the user's settings that say where packages come from.

The others, such as `user`, `target` or `require-hashes`, would misplace or refuse our packages.
"""

import ast
import os
import subprocess
import sys

PIP = [sys.executable, "-m", "pip"]
KEPT = (
    "cache-dir",
    "cert",
    "client-cert",
    "default-timeout",
    "extra-index-url",
    "find-links",
    "index-url",
    "keyring-provider",
    "no-cache-dir",
    "no-index",
    "proxy",
    "retries",
    "timeout",
    "trusted-host",
    "use-deprecated",  # these two choose the store of certificates
    "use-feature",
)
SECTIONS_WEAKEST_FIRST = ("global", "install", ":env:")
# `pip config list` itself obeys these, and would leave settings out.
LIST_EVERYTHING = {f"PIP_{name}": "0" for name in ("GLOBAL", "ISOLATED", "QUIET", "SITE", "USER")}


def users_settings() -> dict[str, str]:
    """From every file and variable that pip reads, as `section.name` and the quoted value."""
    listing = subprocess.run(
        [*PIP, "config", "list"],
        env=os.environ | LIST_EVERYTHING,
        stdout=subprocess.PIPE,
        text=True,
    )
    if listing.returncode != 0:
        sys.exit(f"kemcore: pip cannot read its settings\n{listing.stdout}")
    lines = (line.partition("=") for line in listing.stdout.splitlines())
    return {key: value for key, _, value in lines}


def environment() -> dict[str, str]:
    variables = {name: value for name, value in os.environ.items() if not name.startswith("PIP_")}
    variables["PIP_CONFIG_FILE"] = os.devnull  # pip then reads no file at all
    variables["PIP_DISABLE_PIP_VERSION_CHECK"] = "1"
    settings = users_settings()
    for section in SECTIONS_WEAKEST_FIRST:
        for name in KEPT:
            if quoted := settings.get(f"{section}.{name}"):
                variables["PIP_" + name.upper().replace("-", "_")] = ast.literal_eval(quoted)
    return variables


if __name__ == "__main__":
    os.execve(sys.executable, [*PIP, *sys.argv[1:]], environment())
