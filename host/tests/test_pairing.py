# SPDX-License-Identifier: Apache-2.0
"""Boards' addresses, pairing files, and pairing."""

import os
import socket

import pytest

import kemcore
from host.tests.errors import fails_with
from host.tests.ptys import stand_in
from host.tests.simulators import simulating
from kemcore.device import Device, pairing_path
from kemcore.errors import Status
from testkit.frames import response_frame
from testkit.model import Model
from testkit.sealed import PAIRING_FILE_1


def test_bad_names_and_pairing_files(tmp_path):
    (tmp_path / "file").touch(0o600)
    good = PAIRING_FILE_1.format("0123456789abcdef" * 2)
    for name in (
        "",
        "board",
        "1.2.3",
        "1.2.3.4:0",
        "1.2.3.4:65536",
        "1.2.3.4:x",
        "0.0.0.0",
        "224.0.0.1",
        "1" * 99,
    ):
        with fails_with(Status.ADDRESS):
            Device(f"udp:{name}")
    for text, status in [
        *((good[:n], Status.BAD_PAIRING) for n in range(len(good) - 1)),
        *(
            (good.replace("f\n", f"{c}\n"), Status.BAD_PAIRING)
            for c in ("g", "G", ":", "@", "`", "/", "f0", "\x16")
        ),
        (good.replace("0.1", "0.2"), Status.BAD_PAIRING),
        (good + "\n" * 1000, Status.BAD_PAIRING),
        (good.replace("g 1", "g 2"), Status.NEWER_PAIRING),
    ]:
        (tmp_path / "file").write_text(text)
        with fails_with(status):
            Device(f"udp:127.0.0.1@{tmp_path}/file")


def test_a_pairing_file_that_others_can_reach_is_refused(tmp_path):
    (file := tmp_path / "file").write_text(PAIRING_FILE_1.format("0" * 32))
    for mode in (0o640, 0o620, 0o604, 0o602):
        file.chmod(mode)
        with pytest.raises(kemcore.DeviceUnavailableError, match="chmod 600"):
            Device(f"udp:127.0.0.1@{file}")


@pytest.mark.slow
def test_another_user_s_pairing_file_serves_only_root_and_only_by_name(paired, as_root, tmp_path):
    (file,) = (tmp_path / "config/kemcore").iterdir()
    os.chown(file, 65534, 65534)
    with fails_with(Status.PAIRING_OWNER):
        Device(paired[1])
    Device(f"{paired[1]}@{file}").close()


def test_simulate_takes_a_port_and_names_one_that_is_taken(command):
    with socket.socket(type=socket.SOCK_DGRAM) as other:
        other.bind(("127.0.0.1", 0))
        port = str(other.getsockname()[1])
        refused = command("simulate", "--udp", "--port", port)
        assert f"127.0.0.1:{port}: Address already in use" in refused.stderr
    with simulating("--udp", "--port", port) as board:
        assert board.stdout.readline() == f"udp:127.0.0.1:{port}\n"
    assert "--port needs --udp" in command("simulate", "--port", port).stderr


def test_a_tilde_after_the_at_sign_is_the_home_folder(monkeypatch):
    monkeypatch.setenv("HOME", "/home/ada")
    assert str(pairing_path("127.0.0.1@~/board")) == "/home/ada/board"


def test_a_pairing_that_fails_changes_no_file(tmp_path):
    model = Model(4, 4)
    (old := tmp_path / "old").write_text(PAIRING_FILE_1.format("0" * 32))
    (other := tmp_path / "key.pem").write_text("precious")
    with (
        stand_in(lambda p: response_frame(model.respond(p))) as (name, sent),
        Device(name) as without_ethernet,
    ):
        for file, status, packets in [
            (old, Status.NO_ETHERNET, 1),
            (other, Status.NOT_A_PAIRING, 0),
            (tmp_path, Status.NOT_A_PAIRING, 0),
            (f"{tmp_path}/new/", Status.NOT_A_PAIRING, 0),
            (other / "pairing", Status.PAIRING_ACCESS, 0),
            ("/proc/pairing", Status.PAIRING_ACCESS, 0),
        ]:
            sent.clear()
            with fails_with(status):
                without_ethernet.pair(f"127.0.0.1@{file}")
            assert len(sent) == packets
    with Device("cpu") as cpu, fails_with(Status.NO_ETHERNET):
        cpu.pair(f"127.0.0.1@{old}")
    assert {path.read_text() for path in tmp_path.iterdir()} == {
        PAIRING_FILE_1.format("0" * 32),
        "precious",
    }


@pytest.mark.parametrize(
    ("address", "cause"),
    [("127.0.0.1", "port that `kemcore simulate"), ("192.0.2.1:5000", "27491")],
)
def test_pair_refuses_a_port_that_nothing_would_answer_on(command, tmp_path, address, cause):
    done = command("pair", "--device", "cpu", "--address", f"{address}@{tmp_path}/file")
    assert done.returncode == 1 and cause in done.stderr
