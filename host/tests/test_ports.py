# SPDX-License-Identifier: Apache-2.0
"""A serial port that another program wants, that is unplugged, or whose user is held up."""

import contextlib
import fcntl
import os
import shutil
import signal
import subprocess
import sys
import termios
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from unittest import mock

import pytest

from host.tests.errors import fails_with
from host.tests.ptys import raw_port, stand_in
from kemcore import doctor, library
from kemcore.device import Device, ParameterSet
from kemcore.errors import Status
from testkit import ROOT
from testkit.frames import response_frame
from testkit.model import Model, Op
from testkit.reference import SETS

ALG, KEM = ParameterSet.ML_KEM_512, SETS[0]
PACKAGE = ROOT / "host/python"


def healthy():
    model = Model(4, 4)
    return lambda request: response_frame(model.respond(request))


def works(device):
    return device.keygen_from_seed(ALG, bytes(64)) == KEM.keygen(bytes(64))


def faults(name):
    return " ".join(text for good, text in doctor.examine(name) if not good)


@contextlib.contextmanager
def console(name, action):
    """Another process, which opens the port as `port` and does that with it."""
    script = f"import fcntl, os, sys; port = os.open(sys.argv[1], os.O_RDWR); {action}"
    line = [sys.executable, "-c", f"{script}; print(flush=True); input()", name[5:]]
    with subprocess.Popen(line, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        assert process.stdout.readline()
        yield process
        process.kill()


def test_a_console_that_came_first_keeps_the_port_and_is_named():
    with stand_in(healthy()) as (name, frames):
        with console(name, "fcntl.flock(port, fcntl.LOCK_EX)") as holder:
            with fails_with(Status.PORT_BUSY):
                Device(name)
            assert f"(process {holder.pid}): close that" in faults(name)
        assert frames == []
        Device(name).close()


def test_a_console_that_comes_second_is_kept_out():
    with stand_in(healthy()) as (name, _), raw_port(name) as port:
        with Device(name), pytest.raises(BlockingIOError):
            fcntl.flock(port, fcntl.LOCK_EX | fcntl.LOCK_NB)
        fcntl.flock(port, fcntl.LOCK_EX | fcntl.LOCK_NB)


def test_nothing_is_sent_while_a_console_has_made_the_port_exclusive():
    with stand_in(healthy()) as (name, frames), Device(name) as device, raw_port(name) as port:
        frames.clear()
        fcntl.ioctl(port, termios.TIOCEXCL)
        with fails_with(Status.PORT_BUSY):
            device.keygen(ALG)
        assert frames == []
        fcntl.ioctl(port, termios.TIOCNXCL)
        assert works(device)


def test_doctor_names_a_reader_that_takes_no_lock():
    garbage = iter([b"\x7f"])
    answer = healthy()
    with (
        stand_in(lambda p: next(garbage, None) or answer(p)) as (name, _),
        console(name, "pass") as reader,
    ):
        assert f"(process {reader.pid}) has the port open" in faults(name)


def test_two_copies_of_the_library_in_one_process_take_turns(tmp_path):
    with mock.patch.object(library, "PATH", shutil.copy(library.PATH, tmp_path / "copy.so")):
        copy = library.load.__wrapped__()
    with stand_in(healthy()) as (name, _), Device(name) as one:
        with mock.patch.object(library, "load", lambda: copy):
            two = Device(name)
        with two, ThreadPoolExecutor(2) as pool:
            assert all(pool.map(lambda d: all(works(d) for _ in range(50)), (one, two)))
            assert one.info().retries == two.info().retries == 0


@contextlib.contextmanager
def plugged_in(link, answer):
    """A new pty behind the same name."""
    with stand_in(answer) as (name, frames):
        link.symlink_to(name.removeprefix("uart:"))
        yield frames
        link.unlink()


def test_a_board_that_is_plugged_in_again_comes_back(tmp_path, monkeypatch):
    link = tmp_path / "board"
    monkeypatch.chdir(tmp_path)
    with plugged_in(link, healthy()):
        device = Device("uart:board")
    os.chdir("/")
    with device:
        with fails_with(Status.NO_ANSWER):
            device.info()
        with plugged_in(link, healthy()):
            assert works(device)
        with plugged_in(link, healthy()):  # with no call in between
            assert works(device)


def test_what_takes_its_place_gets_no_secret_until_it_has_passed_the_self_test(tmp_path):
    link = tmp_path / "board"
    with plugged_in(link, healthy()):
        device = Device(f"uart:{link}")

    def another_kind(request):
        return response_frame(Model(4, 4).respond(request).replace(b"kemcore", b"printer"))

    with device, plugged_in(link, another_kind) as frames, fails_with(Status.BAD_ANSWER):
        device.keygen(ALG)
    assert [frame[4] for frame in frames] == [Op.INFO]


def test_what_udev_and_minicom_leave_in_the_system_s_folders(program):
    line = [program("unshare"), "--map-root-user", "--mount", sys.executable, "-m"]
    env = os.environ | {"PYTHONPATH": f"{ROOT}:{PACKAGE}"}
    subprocess.run([*line, "host.tests.test_ports", program("mount")], env=env, check=True)


def with_folders_of_its_own(mount):
    """In a mount namespace: /dev and the lock folder are empty, apart from the ptys."""
    for line in (
        "-t tmpfs none /var/lock",
        "-t tmpfs none /dev",
        "--mkdir -t devpts -o ptmxmode=666 none /dev/pts",
    ):
        subprocess.run([mount, *line.split()], check=True)
    Path("/dev/ptmx").symlink_to("pts/ptmx")
    (by_id := Path("/dev/serial/by-id/usb-board")).parent.mkdir(parents=True)

    with plugged_in(by_id, healthy()):
        first = by_id.resolve()
        device = Device(f"uart:{first}")
    with device, plugged_in(by_id, healthy()):
        assert by_id.resolve() != first and works(device)

        lock = Path(f"/var/lock/LCK..{by_id.resolve().name}")
        with console(f"uart:{by_id}", "pass") as minicom:
            lock.write_text(f"{minicom.pid:10}\n")
            with fails_with(Status.PORT_BUSY):
                device.info()
            assert f"(process {minicom.pid})" in faults(f"uart:{by_id}")
        assert works(device), "a lock file that has outlived its process"


@pytest.mark.slow
def test_a_batch_goes_on_after_its_program_was_stopped():
    answer, hosts = healthy(), []

    def stopping_the_host_once(request):
        is_counted = request[0] == Op.KEYGEN_PUBLIC and not request[3]
        if is_counted and hosts:
            hosts[0].send_signal(signal.SIGSTOP)
            threading.Timer(5.5, hosts.pop().send_signal, [signal.SIGCONT]).start()
        return answer(request)

    script = "import kemcore; assert len(kemcore.generate_batch(4, kemcore.ML_KEM_512)) == 4"
    with stand_in(stopping_the_host_once) as (name, _):
        env = os.environ | {"KEMCORE_DEVICE": name}
        hosts.append(host := subprocess.Popen([sys.executable, "-c", script], cwd=PACKAGE, env=env))
        assert host.wait() == 0 and not hosts


@pytest.mark.long
def test_a_simulator_that_hardly_gets_to_run_is_waited_for(simulator):
    """Its pauses would each break a frame, and together last longer than a call waits."""
    ek, dk = SETS[2].keygen(bytes(64))
    secret, c = SETS[2].encaps(ek, bytes(32))
    with Device(simulator.device) as device, ThreadPoolExecutor(1) as pool:
        call = pool.submit(device.decaps, ParameterSet.ML_KEM_1024, dk, c)
        for _ in range(20):
            simulator.send_signal(signal.SIGSTOP)
            time.sleep(0.3)
            simulator.send_signal(signal.SIGCONT)
            time.sleep(0.003)
        assert call.result() == secret
        assert device.info().retries == 0


if __name__ == "__main__":
    with_folders_of_its_own(sys.argv[1])
