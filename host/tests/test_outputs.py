# SPDX-License-Identifier: Apache-2.0
"""The command's files on standard input and output, and on file systems such as FAT."""

import json
import os
import socket
import subprocess

import pytest

from kemcore import keyfile
from testkit import ROOT

PROMPT = {"algorithm": "ML-KEM", "mode": "keyGen", "testGroups": []}

# Python runs this as it starts. In the folder `fat`, files are anyone's and cannot be linked.
AS_ON_FAT = """
import errno, os

real_open, real_link, real_fchmod = os.open, os.link, os.fchmod

def open_for_anyone(path, *arguments, **options):
    descriptor = real_open(path, *arguments, **options)
    if "/fat/" in os.path.abspath(path):
        real_fchmod(descriptor, 0o777)
        real_link(path, f"{os.path.dirname(path)}/../seen/{os.urandom(8).hex()}")
    return descriptor

def link(source, target):
    if "/fat/" in os.path.abspath(target):
        raise OSError(errno.EPERM, os.strerror(errno.EPERM))
    real_link(source, target)

def fchmod(descriptor, mode):
    if "/fat/" not in os.readlink(f"/proc/self/fd/{descriptor}"):
        real_fchmod(descriptor, mode)

os.open, os.link, os.fchmod = open_for_anyone, link, fchmod
"""


@pytest.fixture
def shell(tmp_path):
    """Runs a line in a folder with a key pair, a ciphertext and its secret, and a prompt."""
    env = os.environ | {"KEMCORE_DEVICE": "cpu", "PATH": f"{ROOT}/build/bin:{os.environ['PATH']}"}

    def shell(line, fails=None, stdin=subprocess.DEVNULL):
        before = set(tmp_path.iterdir())
        result = subprocess.run(
            line, shell=True, cwd=tmp_path, env=env, stdin=stdin, capture_output=True
        )
        message = result.stderr.decode()
        if fails:
            assert (result.returncode, result.stdout, message.count("\n")) == (1, b"", 1), message
            assert fails in message
            assert set(tmp_path.iterdir()) == before
        else:
            assert (result.returncode, message) == (0, "")
        return result.stdout

    (tmp_path / "prompt").write_text(json.dumps(PROMPT))
    shell("kemcore keygen --out key --pubout pub && kemcore encaps --pub pub --ct c --secret sent")
    return shell


@pytest.mark.slow
def test_a_dash_is_standard_input_or_output(shell, tmp_path):
    def held(name):
        return (tmp_path / name).read_bytes()

    assert shell("kemcore decaps --key - --ct c --secret - < key") == held("sent")
    piped = "kemcore encaps --pub - --ct - --secret s | kemcore decaps --key k --ct - --secret -"
    assert shell(f"kemcore keygen --out k --pubout - > p && cat p | {piped}") == held("s")
    pair = shell("kemcore keygen --out - --pubout -")
    assert keyfile.read(pair, private=True).seed
    assert keyfile.read(pair, private=False).ek
    assert len(shell("kemcore encaps --pub pub --ct c --secret -")) == 32
    assert not (tmp_path / "-").exists()

    shell("kemcore keygen --out ./- && kemcore decaps --key ./- --ct c --secret s")
    assert b"PRIVATE KEY" in held("-")


def test_standard_input_may_be_a_socket(shell):
    ours, theirs = socket.socketpair()
    with ours, theirs:
        ours.sendall(json.dumps(PROMPT).encode())
        ours.shutdown(socket.SHUT_WR)
        assert json.loads(shell("kemcore acvp -", stdin=theirs)) == PROMPT


@pytest.mark.slow
def test_a_stream_that_cannot_serve_is_named(shell):
    for line, cause in {
        "keygen --out - --pubout new >&-": "/dev/stdout: it is closed",
        "keygen --out new --pubout - >&-": "/dev/stdout: it is closed",
        "keygen --out /dev/fd/3 --pubout - 3>&-": "/dev/fd/3: it is closed",
        "encaps --pub - --ct new --secret s <&-": "/dev/stdin: it is closed",
        "decaps --key key --ct c --secret - <&- >&-": "/dev/stdout: it is closed",
        "acvp - <&-": "/dev/stdin: it is closed",
        "acvp prompt >&-": "/dev/stdout: it is closed",
        "acvp prompt > /dev/full": "No space left",
        "decaps --key - --ct - --secret s < key": "/dev/stdin: it is named for two inputs",
        "decaps --force --key - --ct c --secret key < key": "both an input and an output",
        "encaps --pub pub --ct - --secret absent/s": "absent/s: No such file",
    }.items():
        shell(f"kemcore {line}", fails=cause)


@pytest.mark.slow
def test_no_secret_goes_where_modes_are_ignored_unless_forced(shell, tmp_path):
    for folder in ("fat", "seen", "site"):
        (tmp_path / folder).mkdir()
    (tmp_path / "site/sitecustomize.py").write_text(AS_ON_FAT)
    (tmp_path / "link").symlink_to("fat/linked")
    kemcore = "PYTHONPATH=site PYTHONDONTWRITEBYTECODE=1 kemcore"
    lines = [
        f"{kemcore} keygen --out fat/key --pubout fat/pub",
        f"{kemcore} keygen --out link",
        f"{kemcore} encaps --pub pub --ct - --secret fat/sent",
        f"{kemcore} decaps --key key --ct c --secret fat/received",
    ]
    for line in lines:
        shell(line, fails="its file system ignores mode 0600")
    assert list((tmp_path / "fat").iterdir()) == []
    assert {path.read_bytes() for path in (tmp_path / "seen").iterdir()} == {b""}

    for line in lines:
        shell(f"{line} --force")
    shell(f"{kemcore} keygen --out new --pubout fat/new")
    written = {path.name for path in (tmp_path / "fat").iterdir() if path.read_bytes()}
    assert written == {"key", "pub", "linked", "sent", "received", "new"}


def test_a_secret_that_the_shell_redirects_to_a_file_is_private_too(shell, tmp_path):
    shell("kemcore keygen --out - > private; kemcore keygen --out other --pubout - > public")
    modes = [(tmp_path / name).stat().st_mode & 0o777 for name in ("private", "public")]
    assert modes == [0o600, 0o644]
