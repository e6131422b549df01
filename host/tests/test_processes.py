# SPDX-License-Identifier: Apache-2.0
"""The library in a process that closes descriptors, runs out of them, forks, or just exits."""

import functools
import os
import subprocess

import pytest

from host.tests.ptys import stand_in
from kemcore import Device
from testkit import ROOT
from testkit.frames import response_frame
from testkit.model import Model

pytestmark = pytest.mark.xdist_group("processes")


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    """Runs a C program of this folder, linked as a user's would be."""
    folder, libraries = tmp_path_factory.mktemp("programs"), ROOT / "build/lib"

    @functools.cache
    def built(name):
        source = [ROOT / f"host/tests/{name}.c", f"-I{ROOT}/host/include"]
        linking = [f"-L{libraries}", "-lkemcore", f"-Wl,-rpath,{libraries}"]
        subprocess.run(["cc", *source, *linking, "-o", folder / name], check=True)
        return folder / name

    return lambda name, *arguments: subprocess.run([built(name), *arguments], check=True)


@pytest.fixture
def uart():
    model = Model(4, 4)
    with stand_in(lambda request: response_frame(model.respond(request))) as (name, _):
        yield name


@pytest.fixture(params=["uart", "udp"])
def name(request):
    if request.param == "uart":
        return request.getfixturevalue("uart")
    return request.getfixturevalue("paired")[1]


@pytest.mark.slow
def test_a_daemon_s_descriptors_stay_its_own(run, name, tmp_path):
    run("daemon", "without_standard_descriptors", name)
    (log := tmp_path / "log").touch()
    run("daemon", "reusing_our_number", name, log)
    run("daemon", "out_of_descriptors", name)


def test_so_does_its_own_opening_of_the_same_port(run, uart):
    run("daemon", "reusing_our_number", uart, uart.removeprefix("uart:"))


def test_sim_without_a_free_descriptor_says_so(run):
    run("daemon", "out_of_descriptors", "sim")


def test_exit_frees_a_program_s_slots(run, uart):
    run("daemon", "exiting_with_a_key", uart)
    with Device(uart) as device:
        assert device.info().slots_in_use == 0


@pytest.mark.parametrize("device", ["cpu", "sim"])
def test_no_secret_stays_in_a_register(run, device):
    run("registers", device)


@pytest.mark.slow
def test_nor_over_a_link(run, name):
    run("registers", name)


@pytest.mark.slow
def test_a_worker_that_cannot_read_the_pairing_file_starts_with_the_new_key(
    paired, command, as_root
):
    uart, udp = paired
    with Device(udp) as device:
        assert command("pair", "--device", uart, "--address", udp).returncode == 0
        if (worker := os.fork()) == 0:
            try:
                os.setuid(65534)
                device.info()
                os._exit(0)
            finally:
                os._exit(1)
        assert os.waitpid(worker, 0)[1] == 0
