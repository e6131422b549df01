# SPDX-License-Identifier: Apache-2.0
import fnmatch
import os
import random
import shutil
from pathlib import Path

import pytest

from testkit.skipping import missing

TOOLS = Path(__file__).resolve().parent / ".tools"
# The build and the product honour these, so a test that wants one sets it itself. tools/settings.mk
# removes the settings that nothing should see.
USERS_SETTINGS = (
    *("CC", "CFLAGS", "CPPFLAGS", "CXXFLAGS", "LDFLAGS", "CCACHE_*", "MAKEFLAGS", "MAKELEVEL"),
    *("PREFIX", "DESTDIR", "KEMCORE_SIM", "KEMCORE_DEVICE", "PKG_CONFIG_*", "GIT_*"),
    *("OPENSSL_CONF", "OPENSSL_MODULES", "*SAN_OPTIONS", "VALGRIND_OPTS", "VERILATOR_ROOT"),
)


def pytest_configure():
    """Gives every test the same surroundings, whoever runs it."""
    for pattern in USERS_SETTINGS:
        for name in fnmatch.filter(os.environ, pattern):
            del os.environ[name]
    os.environ["GIT_CONFIG_GLOBAL"] = os.devnull
    os.environ["GIT_CONFIG_NOSYSTEM"] = "1"
    os.umask(0o022)

    pinned = [str(TOOLS / name / "bin") for name in ("verilator", "yosys", "iverilog")]
    os.environ["PATH"] = os.pathsep.join([*pinned, os.environ["PATH"]])

    # A proxy serves pip, but could not reach the tests' own servers.
    not_proxied = os.environ.get("no_proxy") or os.environ.get("NO_PROXY") or ""
    if not_proxied != "*":
        os.environ["no_proxy"] = f"localhost,127.0.0.1,{not_proxied}".rstrip(",")


@pytest.fixture
def vectors():
    folder = os.environ.get("KEMCORE_VECTORS")
    if not folder or not Path(folder).is_dir():
        missing("KEMCORE_VECTORS does not name a folder of outside vectors: see docs/testing.md")
    return Path(folder).resolve()


@pytest.fixture
def program():
    return lambda name: shutil.which(name) or missing(f"{name} is not installed")


@pytest.fixture
def needed():
    return lambda path, how: path.exists() or missing(f"{path} is absent: {how}")


@pytest.fixture
def rng(request):
    return random.Random(request.node.name)
