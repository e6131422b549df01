# SPDX-License-Identifier: Apache-2.0
"""However a key, a worker or the command ends, its slots are free afterwards."""

import contextlib
import fcntl
import gc
import os
import select
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest

from host.tests.ptys import stand_in
from host.tests.tls import TLS
from kemcore import Device, PrivateKey, ResidentPrivateKey
from testkit import ROOT
from testkit.frames import response_frame
from testkit.model import Model, Op

PACKAGE = {"PYTHONPATH": str(ROOT / "host/python")}
PATIENCE_S = 120  # after which a test has hung
ENDING_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)

# The command, except that a pty passes for a real board, on which bench loads keys.
AS_ON_A_BOARD = """
import sys
from kemcore import signals
from kemcore.benchmark import target
from kemcore.cli import main
signals.CLEAN_UP_LIMIT_S = {limit}
target.is_simulated = lambda _: False
sys.exit(main())
"""


@contextlib.contextmanager
def modelled_board(before_answering=lambda op: None):
    model = Model(4, 4)

    def answer(request):
        response = response_frame(model.respond(request))
        before_answering(request[0])
        return response

    with stand_in(answer) as (name, frames):
        model.name, model.frames = name, frames
        yield model


@contextlib.contextmanager
def running(*line):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(line, env=os.environ | PACKAGE, **pipes) as process:
        try:
            yield process
        finally:
            process.kill()


def bench_on(board, *wrapper, clean_up_limit_s=PATIENCE_S):
    script = AS_ON_A_BOARD.format(limit=clean_up_limit_s)
    options = ["--device", board.name, "--suite", "scaling", "--cap", "0.001", "--iterations", "5"]
    return running(*wrapper, sys.executable, "-c", script, "bench", *options)


def assert_ends_quietly(process, number):
    assert process.communicate(timeout=PATIENCE_S)[1] == b""
    assert process.returncode == -number


def test_a_dropped_key_frees_its_slot_and_no_other():
    with Device("cpu") as cpu:
        private = PrivateKey.generate(device=cpu)
        kept = private.public_key().resident()
        for _ in range(5):
            private.resident()
            kept.resident()
            public = ResidentPrivateKey.generate(device=cpu).public_key()
        assert cpu.info().slots_in_use == 1
        assert public.encapsulate() and kept.encapsulate()

        cycle = [private.resident()]
        cycle.append(cycle)
        del cycle
        collector = threading.Thread(target=gc.collect)
        collector.start()
        collector.join()
        assert cpu.info().slots_in_use == 1

        stale = private.resident()
        cpu.erase_all()
        successors = [private.resident() for _ in range(2)]
        del stale, kept
        assert cpu.info().slots_in_use == len(successors)


def test_a_key_is_erased_once_and_only_by_its_own_process():
    with modelled_board() as board:
        with Device(board.name) as device:
            erased, kept = (ResidentPrivateKey.generate(device=device) for _ in range(2))
            erased.erase()
            del erased
            if (child := os.fork()) == 0:
                del kept
                os._exit(0)
            os.waitpid(child, 0)
            assert device.info().slots_in_use == 1
            assert [frame[4] for frame in board.frames].count(Op.ERASE) == 1
        sent = len(board.frames)
        del kept
        assert len(board.frames) == sent and not any(board.slots)


@pytest.mark.parametrize("during", [Op.LOAD_SEED, Op.ERASE], ids=lambda op: op.name)
def test_ctrl_c_within_a_call_loses_neither_a_slot_nor_the_interrupt(during):
    script = """
import signal, sys, time, kemcore
signal.signal(signal.SIGINT, signal.default_int_handler)  # even in a background job
device = kemcore.Device(sys.argv[1])
try:
    kemcore.ResidentPrivateKey.generate(device=device)
    time.sleep(20)
except KeyboardInterrupt:
    print(device.info().slots_in_use)
"""
    interrupts = [signal.SIGINT]

    def interrupt(op):
        if op == during and interrupts:
            program.send_signal(interrupts.pop())

    with (
        modelled_board(interrupt) as board,
        running(sys.executable, "-c", script, board.name) as program,
    ):
        assert program.communicate(timeout=PATIENCE_S) == (b"0\n", b"")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("program", "method"),
    [
        ("workers", "fork"),
        ("workers", "forkserver"),
        ("workers", "spawn"),
        ("pool_that_loads_on_import", "forkserver"),
        ("pool_that_loads_on_import", "spawn"),
    ],
)
def test_workers_free_their_slots(program, method):
    with modelled_board() as board:
        done = subprocess.run(
            [sys.executable, Path(__file__).with_name("slot_users.py"), program, method],
            env=os.environ | PACKAGE | {"KEMCORE_DEVICE": board.name},
            capture_output=True,
            text=True,
            timeout=PATIENCE_S,
        )
    assert (done.returncode, done.stderr) == (0, "")
    assert not any(board.slots)


@pytest.mark.parametrize(
    ("number", "during"),
    [
        (signal.SIGINT, Op.DECAPS_RESIDENT),
        (signal.SIGTERM, Op.LOAD_DK),
        (signal.SIGHUP, Op.DECAPS_RESIDENT),
    ],
    ids=lambda value: value.name,
)
def test_a_signal_to_bench_frees_its_slot(number, during):
    def send_signal(op):
        if op == during:
            bench.send_signal(number)

    with modelled_board(send_signal) as board, bench_on(board) as bench:
        assert_ends_quietly(bench, number)
    assert not any(board.slots)


def test_a_signal_ends_bench_while_another_program_holds_the_port():
    loaded = threading.Event()
    with (
        modelled_board(lambda op: op == Op.LOAD_DK and loaded.set()) as board,
        bench_on(board, "nohup", clean_up_limit_s=0.2) as bench,
        Path(board.name.removeprefix("uart:")).open("r+b", 0) as port,
    ):
        assert loaded.wait(PATIENCE_S)
        fcntl.lockf(port, fcntl.LOCK_EX)
        bench.send_signal(signal.SIGHUP)  # which nohup has it ignore
        bench.terminate()
        assert bench.wait(PATIENCE_S) == -signal.SIGTERM


@pytest.mark.parametrize("number", ENDING_SIGNALS, ids=lambda number: number.name)
def test_a_signal_ends_simulate(number):
    with running(ROOT / "build/bin/kemcore", "simulate") as simulator:
        simulator.stdout.readline()
        simulator.send_signal(number)
        assert_ends_quietly(simulator, number)


def child_that_has_loaded_libssl(parent):
    children = Path(f"/proc/{parent.pid}/task/{parent.pid}/children")
    while parent.poll() is None:
        for pid in children.read_text().split():
            with contextlib.suppress(OSError):
                if (
                    str(TLS.parent.resolve() / "lib/libssl")
                    in Path(f"/proc/{pid}/maps").read_text()
                ):
                    return os.pidfd_open(int(pid))
        time.sleep(0.01)
    pytest.fail(parent.stderr.read())


def test_no_child_outlives_bench():
    options = ["--device", "cpu", "--suite", "tls", "--peers", TLS.parent]
    at_length = ["--iterations", "100000", "--cap", "3600"]
    with running(ROOT / "build/bin/kemcore", "bench", *options, *at_length) as bench:
        child = child_that_has_loaded_libssl(bench)
        signal.pidfd_send_signal(child, signal.SIGSTOP)  # so that it cannot end by finishing
        bench.terminate()
        assert_ends_quietly(bench, signal.SIGTERM)
        has_ended = select.select([child], [], [], 20)[0]
        if not has_ended:
            signal.pidfd_send_signal(child, signal.SIGKILL)
        os.close(child)
        assert has_ended


def test_a_worker_that_closes_its_descriptors_gets_no_byte_in_a_later_file(tmp_path):
    script = """
import multiprocessing, os, signal, threading, kemcore

def work():
    key = kemcore.ResidentPrivateKey.generate(device=kemcore.Device("cpu"))
    signal.signal(signal.SIGUSR1, lambda *_: None)
    os.closerange(3, 64)
    for watcher in set(threading.enumerate()) - {threading.current_thread()}:
        watcher.join()
    logs = [open(f"log{n}", "wb", 0) for n in range(8)]
    signal.raise_signal(signal.SIGUSR1)

multiprocessing.get_context("fork").Process(target=work).start()
"""
    subprocess.run(
        [sys.executable, "-c", script], cwd=tmp_path, env=os.environ | PACKAGE, check=True
    )
    assert [log.read_bytes() for log in tmp_path.iterdir()] == [b""] * 8
