# SPDX-License-Identifier: Apache-2.0
"""What the provider puts on the link under a threaded TLS server and client, by a capture."""

import contextlib
import subprocess

import pytest

from host.tests.openssl_programs import GROUPS, build
from kemcore import Device
from kemcore.openssl_config import config_for
from testkit.model import Op
from testkit.udp_board import UdpBoard

THREADS = 16


@pytest.fixture(scope="module")
def tls_threads(tmp_path_factory):
    program = tmp_path_factory.mktemp("tls") / "tls_threads"
    build("tls_threads.c", program, "-pthread", libraries=("ssl", "crypto"))
    return program


@pytest.fixture
def client_board():
    with UdpBoard() as board:
        yield board


@pytest.fixture
def server_board():
    with UdpBoard() as board:
        yield board


@pytest.fixture(params=GROUPS)
def shake_hands(request, tls_threads, client_board, server_board, openssl, tmp_path):
    """Makes so many handshakes at once. One has been made, so the self-tests are over."""
    openssl("req -x509 -newkey ed25519 -noenc -keyout tls.key -out tls.pem -subj /CN=localhost")

    def start(role, board, *port):
        config = tmp_path / f"{role}.cnf"
        config.write_text(config_for(board.name))
        process = subprocess.Popen(
            [tls_threads, role, request.param, *port],
            cwd=tmp_path,
            env={"OPENSSL_CONF": config},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )
        running.enter_context(process)
        running.callback(process.kill)
        return process

    def at_once(count):
        print(count, file=client.stdin, flush=True)
        assert client.stdout.readline() == "greeted\n"

    with contextlib.ExitStack() as running:
        server = start("server", server_board)
        client = start("client", client_board, server.stdout.readline().strip())
        at_once(1)
        client_board.forget_counts()
        server_board.forget_counts()
        yield at_once


def counters(board):
    with Device(board.name) as device:
        info = device.info()
    return info.keygens, info.encapsulations, info.decapsulations


def test_a_client_s_key_stays_a_seed(shake_hands, client_board):
    """A late answer makes the library ask again, so the leanest of a few handshakes counts."""
    payloads = []
    for _ in range(5):
        client_board.forget_counts()
        shake_hands(1)
        assert client_board.opcodes.keys() == {Op.KEYGEN_PUBLIC, Op.DECAPS_SEED}
        payloads.append(client_board.payload_bytes)
    assert min(payloads) == 2656


def test_every_thread_has_a_request_in_flight(shake_hands, client_board, server_board):
    """Neither board answers until all have asked, so threads that took turns would time out."""
    client_board.holds_until = THREADS
    server_board.holds_until = THREADS
    shake_hands(THREADS)

    assert max(client_board.in_flight) >= THREADS
    assert max(server_board.in_flight) >= THREADS
    assert client_board.opcodes.keys() == {Op.KEYGEN_PUBLIC, Op.DECAPS_SEED}
    assert server_board.opcodes.keys() == {Op.ENCAPS}
    handshakes = 1 + THREADS
    assert counters(client_board) == (handshakes, 0, handshakes)
    assert counters(server_board) == (0, handshakes, 0)
