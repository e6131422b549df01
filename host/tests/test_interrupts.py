# SPDX-License-Identifier: Apache-2.0
"""Python's waits end: by Ctrl-C, or by a time-out that can be set."""

import contextlib
import fcntl
import math
import os
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from host.tests.ptys import raw_port, stand_in
from kemcore import Device, LinkError, ResidentPrivateKey, library
from kemcore.holders import TURN_BYTES
from testkit import ROOT
from testkit.frames import response_frame
from testkit.model import Model, Op
from testkit.udp_board import UdpBoard

PATIENCE_S = 30  # after which a test has hung


class DeadLink:
    def __init__(self, stack):
        self._board = stack.enter_context(UdpBoard())
        self.name = self._board.name

    def stall(self):
        self._board.is_up = False

    def go_on(self):
        self._board.is_up = True


class AnotherProcessHasItsTurn:
    def __init__(self, stack):
        model = Model(4, 4)
        self.name, _ = stack.enter_context(stand_in(lambda r: response_frame(model.respond(r))))
        self._port = stack.enter_context(raw_port(self.name))

    def stall(self):
        fcntl.lockf(self._port, fcntl.LOCK_EX, TURN_BYTES)

    def go_on(self):
        fcntl.lockf(self._port, fcntl.LOCK_UN, TURN_BYTES)


@pytest.fixture(params=[DeadLink, AnotherProcessHasItsTurn])
def link(request):
    with contextlib.ExitStack() as stack:
        yield request.param(stack)


@contextlib.contextmanager
def running(program, name):
    line = [sys.executable, Path(__file__).with_name("interrupted.py"), program, name]
    env = os.environ | {"PYTHONPATH": str(ROOT / "host/python")}
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(line, env=env, bufsize=0, **pipes) as process:
        watchdog = threading.Timer(PATIENCE_S, process.kill)
        watchdog.start()
        try:
            yield process
        finally:
            watchdog.cancel()
            process.kill()


def when_told(process, action):
    assert process.stdout.readline(), process.stderr.read()
    action()
    process.stdin.write(b"\n")


def test_ctrl_c_ends_each_kind_of_call_and_leaves_the_device_usable(link):
    with running("each_call_and_go_on", link.name) as process:
        when_told(process, link.stall)
        when_told(process, link.go_on)
        assert (process.stderr.read(), process.wait()) == (b"", 0)


@pytest.mark.parametrize(
    ("program", "status"),
    [
        ("end_while_opening", -signal.SIGINT),
        ("end_in_a_call", 130),
        ("end_with_resident_keys", -signal.SIGINT),
        pytest.param("exit_with_resident_keys", 130, marks=pytest.mark.slow),
    ],
)
def test_ctrl_c_ends_a_program_whose_device_never_answers(link, program, status):
    with running(program, link.name) as process:
        when_told(process, link.stall)
        assert process.stderr.read().count(b"Traceback") <= 1
        assert process.wait() == status


def test_a_program_that_ends_in_a_load_leaves_no_key():
    model = Model(4, 4)

    def answer(request):
        if request[0] == Op.LOAD_SEED and not any(model.slots):
            process.send_signal(signal.SIGINT)
            process.stderr.readline()  # of its traceback
            time.sleep(0.1)  # for it to end, if it did not wait
        return response_frame(model.respond(request))

    with stand_in(answer) as (name, frames), running("end_in_a_load", name) as process:
        assert process.wait() == -signal.SIGINT
    assert frames[-1][4] == Op.ERASE and not any(model.slots)


def test_threads_that_load_keys_wait_for_a_dead_link_together(monkeypatch):
    """They must all be within C at once, which then fails them together."""
    all_are_in = threading.Barrier(4, timeout=PATIENCE_S)
    usually = library.load().kemcore_keygen_resident

    def load(*arguments):
        all_are_in.wait()
        usually(*arguments)

    monkeypatch.setattr(library.load(), "kemcore_keygen_resident", load)
    with UdpBoard() as board, Device(board.name, timeout=0.5) as device:
        board.is_up = False
        with ThreadPoolExecutor(4) as pool:
            loads = [pool.submit(ResidentPrivateKey.generate, device=device) for _ in range(4)]
        assert all(isinstance(load.exception(), LinkError) for load in loads)


def test_the_time_out_applies_to_the_self_test(command):
    """Each answer comes too late for it, but in time for the usual one."""
    with UdpBoard(latency_s=1) as board:
        with pytest.raises(LinkError):
            Device(board.name, timeout=0.1)
        for name in ("info", "doctor"):
            assert command(name, "--device", board.name, "--timeout", "0.1").returncode == 1


@pytest.mark.parametrize("seconds", [0, 0.099, -1, 3600.1, 2**32, math.inf, math.nan, "5"])
def test_a_bad_time_out_is_refused_with_the_range(seconds):
    with pytest.raises(ValueError, match=r"from 0\.1 to 3600 seconds"):
        Device("cpu", timeout=seconds)


def test_the_command_refuses_a_bad_time_out(command):
    for text in ("0", "soon"):
        result = command("info", "--device", "cpu", "--timeout", text)
        assert result.returncode == 2
        assert "from 0.1 to 3600 seconds" in result.stderr
    assert command("info", "--device", "cpu", "--timeout", "3600").returncode == 0
