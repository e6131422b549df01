# SPDX-License-Identifier: Apache-2.0
"""Finds the system's openssl.cnf, and checks that ours will work with it and with the device."""

import os
import re
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path

from kemcore.device import Device
from kemcore.errors import KemcoreError, Status
from kemcore.openssl_config import FIRST_LINE, config_for, module_path
from kemcore.openssl_syntax import Settings

Warn = Callable[[str], None]

# Any other failure may pass: the board may be unplugged, or only the server may have access to it.
_FAULTS_OF_THE_NAME = (
    Status.NO_DEVICE_NAMED,
    Status.UNKNOWN_DEVICE,
    Status.NO_SIMULATOR,
    Status.NOT_A_PORT,
    Status.RATE,
    Status.ADDRESS,
    Status.NOT_A_PAIRING,
)
_NO_DEVICE = "no device, to see who is asked"


def _check_device(name: str, timeout: float | None, warn: Warn) -> None:
    if re.fullmatch(r"(uart|spi|uio):(@.*)?", name):
        raise KemcoreError(f"{name}: a device node must follow the colon")
    try:
        Device(name, timeout=timeout).close()
    except KemcoreError as error:
        if error.status in _FAULTS_OF_THE_NAME:
            raise KemcoreError(f"{name}: {error}") from None
        warn(f"{name}: {error}; ML-KEM fails for as long as that is so")


def _ask(openssl: str, config: str, *arguments: str) -> subprocess.CompletedProcess[str]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "openssl.cnf")
        path.write_text(config, "utf-8")
        env = os.environ | {"OPENSSL_CONF": str(path)}
        try:
            return subprocess.run(
                [openssl, *arguments], env=env, capture_output=True, text=True, errors="replace"
            )
        except OSError as error:
            raise KemcoreError(
                f"{openssl}: {error.strerror}; name the program with --openssl"
            ) from None


def _is_ours(settings: Settings) -> bool:
    """Our files without a guard include nothing, so a user may have merged sections into one."""
    text = settings.files[0].read_text("utf-8", errors="replace")
    sections = re.findall(r"^\[(.*)\]", text, re.MULTILINE)
    has_foreign_sections = any(not name.startswith(("kemcore", "default")) for name in sections)
    is_merged = has_foreign_sections and "kemcore_guard" not in sections
    return text.startswith(FIRST_LINE) and not is_merged


def _beneath_ours(path: Path) -> Path | None:
    """That file, unless it is ours: then the one that it includes, if any."""
    settings = Settings(path)
    if not settings.files or not _is_ours(settings):
        return path
    return _beneath_ours(settings.files[1]) if len(settings.files) > 1 else None


def _is_empty(path: Path) -> bool:
    """As is a file that the shell has opened for our output."""
    return path.is_file() and path.stat().st_size == 0


def _system_file(openssl: str, warn: Warn) -> Path | None:
    """The one that programs would read without ours."""
    named = Path(os.environ.get("OPENSSL_CONF", "")).absolute()
    if named.is_file() and not _is_empty(named) and (beneath := _beneath_ours(named)):
        return beneath

    folder = re.search(r'OPENSSLDIR: "(.*)"', _ask(openssl, "", "version", "-d").stdout)
    if not folder:
        return None
    usual = Path(folder[1], "openssl.cnf")
    if _is_empty(usual):
        warn(f"{usual} is empty, so no settings of the system's are kept")
        return None
    if _is_empty(named):
        warn(f"OPENSSL_CONF names an empty file, so the settings kept are those of {usual}")
    return _beneath_ours(usual)


def _check_with(openssl: str, path: Path | None, warn: Warn) -> None:
    """Has OpenSSL load the provider, and choose it for a key, which then fails in our words."""
    config = config_for(_NO_DEVICE, path)
    listing = _ask(openssl, config, "list", "-providers")
    together = f"{module_path()} with {path}" if path else module_path()
    if "kemcore" not in listing.stdout.split():
        complaint = " ".join(listing.stderr.splitlines())
        cause = complaint or "it skips the provider, as it does after a line that it cannot parse"
        raise KemcoreError(f"{openssl} cannot load {together}: {cause}")

    if _NO_DEVICE not in _ask(openssl, config, "genpkey", "-algorithm", "ML-KEM-768").stderr:
        raise KemcoreError(
            f"{openssl} takes no ML-KEM from kemcore: "
            f"the default_properties or fips_mode of {path} demand another provider"
        )

    if "ML-KEM-768" not in _ask(openssl, "", "list", "-kem-algorithms").stdout:
        version = _ask(openssl, "", "version").stdout.split("(")[0].strip()
        warn(f"{openssl} loads the provider, but is {version}; only 3.5 and later use ML-KEM")


def checked_config(
    device: str, timeout: float | None, openssl: str, output: os.stat_result, warn: Warn
) -> str:
    """`output` is the file that the result will be written to, which must not include itself."""
    path = _system_file(openssl, warn)
    for file in Settings(path).files:
        if os.path.samestat(file.stat(), output):
            raise KemcoreError(f"the output would include itself through {path}: use another file")

    config = config_for(device, path, timeout)
    _check_device(device, timeout, warn)
    _check_with(openssl, path, warn)
    return config
