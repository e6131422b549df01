# SPDX-License-Identifier: Apache-2.0
"""The udp transport, against the RTL's RGMII pins."""

import ctypes
import errno
import multiprocessing
import os
import re
import socket
import stat
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import kemcore
from host.benchmark.throughput import per_second
from host.tests.errors import fails_with
from host.tests.link_checks import check_a_batch, check_under_noise
from host.tests.tls import TLS
from kemcore import frames
from kemcore.benchmark import projection, suites
from kemcore.benchmark.peers import Peers
from kemcore.benchmark.target import Target
from kemcore.benchmark.timing import Limits
from kemcore.device import Call, Device, ParameterSet
from kemcore.errors import Status
from testkit import ROOT, sealed
from testkit.cases import with_bit_flipped
from testkit.model import Op, packet
from testkit.network import Network
from testkit.reference import SETS
from testkit.sealed import PAIRING_FILE_1
from testkit.skipping import missing

ALG, KEM = ParameterSet.ML_KEM_512, SETS[0]


def test_ascon_s_known_answers(vectors, tmp_path):
    """All in C. The tests' own Ascon, to which the RTL is held, takes those that it can."""
    sources = [ROOT / "host/lib/linux/ascon.c", ROOT / "sw_ref/secret.c", f"-I{ROOT}/sw_ref"]
    subprocess.run(
        ["cc", "-O2", "-shared", "-fPIC", *sources, "-o", tmp_path / "ascon.so"], check=True
    )
    ascon = ctypes.CDLL(str(tmp_path / "ascon.so"))
    ascon.ascon_open.restype = ctypes.c_bool
    text = (vectors / "ascon/LWC_AEAD_KAT_128_128.txt").read_text()
    cases = re.findall(r"Key = (\w*)\s*Nonce = (\w*)\s*PT = (\w*)\s*AD = (\w*)\s*CT = (\w*)", text)
    assert len(cases) == 1089
    for n, (key, nonce, plain, associated, sealed_text) in enumerate(
        map(bytes.fromhex, case) for case in cases
    ):
        start, length = (
            (key, nonce, associated, ctypes.c_size_t(len(associated))),
            ctypes.c_size_t(len(plain)),
        )
        ascon.ascon_seal(
            *start, buffer := ctypes.create_string_buffer(plain, len(sealed_text)), length
        )
        assert buffer.raw == sealed_text
        assert ascon.ascon_open(*start, buffer, length) and buffer.raw.startswith(plain)
        buffer.raw = with_bit_flipped(sealed_text, n % (8 * len(sealed_text)))
        assert not ascon.ascon_open(*start, buffer, length) and buffer.raw.startswith(
            bytes(len(plain))
        )
        if len(associated) == 16 and len(plain) % 8 == 0:
            assert b"".join(sealed.ascon(key, nonce, associated, plain)) == sealed_text


@pytest.mark.longest
def test_70_000_resident_decapsulations_a_second_with_few_system_calls(rng):
    """A sample of `make throughput`. The time is simulated, and so the same in every run."""
    with (network := Network()).open() as device:
        assert check_a_batch(device, rng) == 0
        network.calls.clear()
        rate = per_second(network, device, "decaps_resident", 1536)  # for its naps to settle
        projected = projection.ETHERNET.split(
            ParameterSet.ML_KEM_768, "decaps_resident", 1780 / 140
        )
        assert 70_000 <= rate == pytest.approx(512e6 / projected.batch_us(512), rel=0.05)
        assert network.calls.total() < 1536 / 4 and device.info().retries == 0


@pytest.mark.slow
def test_an_interface_that_takes_no_joined_datagrams_loses_none(rng):
    with (network := Network()).open() as device:
        network.offloads_checksums = False
        assert per_second(network, device, "decaps_resident", 20) and device.info().retries == 0


def datagrams(network):
    return [frames.from_board(frame)[1] for frame in network.captured]


@pytest.mark.slow
def test_loss_duplicates_reordering_and_corruption(rng):
    def weather(frame):
        if rng.random() < 0.05:
            return []
        if rng.random() < 0.04:
            frame = with_bit_flipped(frame, rng.randrange(8 * 42, 8 * (len(frame) - 4)))
            frame = frames.with_fcs(frame[:-4]) if rng.random() < 0.5 else frame
        return [
            (rng.choice((20, 300, 50_000)) * (rng.random() < 0.05), frame)
            for _ in range(1 + (rng.random() < 0.05))
        ]

    (network := Network()).weather = weather
    with network.open() as device:
        assert check_under_noise(device, rng) > 0 < check_a_batch(device, rng)
        ek, dk = device.keygen_from_seed(ALG, seed := rng.randbytes(64))
        key = device.load_dk(ALG, dk)
        sent = device.run_batch(Call.encaps(ALG, key) for _ in range(150))
        assert device.run_batch(Call.decaps(ALG, key, c) for c, _ in sent) == [
            [KEM.decaps(dk, c)] for c, _ in sent
        ]
        assert all(KEM.decaps(dk, c) == secret for c, secret in sent)

    capture = b"".join(network.captured)
    secrets = [seed, dk, ek, network.wired.key, network.wired.pairing_key, bytes(key.token)]
    secrets += [secret for _, secret in sent]
    assert not any(
        secret[at : at + 8] in capture
        for secret in secrets
        for at in range(0, min(64, len(secret)), 8)
    )
    nonces = [datagram[:16] for datagram in datagrams(network)]
    assert len(set(nonces)) == len(nonces) > 700


@pytest.mark.slow
def test_the_host_takes_no_replayed_or_reflected_datagram():
    """Each answer is preceded by all that went before, in both directions and in an earlier run."""
    network = Network()
    with network.open() as device:
        device.keygen_from_seed(ALG, bytes(64))
    carry = network._carry

    def with_echoes(frame, to_board):
        network.inbox.extend(
            [*datagrams(network)[:3], *datagrams(network)[-40:], frames.from_board(frame)[1]]
            * to_board
        )
        carry(frame, to_board)

    network._carry = with_echoes
    with network.open() as device:
        assert device.keygen_from_seed(ALG, bytes(range(64))) == KEM.keygen(bytes(range(64)))
        assert device.info().retries == 0
    assert {sealed.fields(d).session for d in datagrams(network) if d[0] == sealed.LAST} == {1, 2}


@pytest.mark.slow
def test_an_evicted_host_starts_a_new_session():
    with (network := Network()).open() as device:
        wired = network.wired
        assert wired.datagrams(*sealed.parts(wired.key, 257, 0, bytes(8)))
        assert device.info().retries == 1 and check_a_batch(device, wired.rng) == 0
    assert sealed.fields(datagrams(network)[-1]).session not in (1, 257)


@pytest.mark.slow
def test_a_board_that_was_reset_says_to_pair_again_and_then_works():
    with (network := Network()).open() as device:
        before, start = Path(network.file.name).read_text(), network.now_us
        network.model.reset()
        with pytest.raises(kemcore.LinkError, match="run `kemcore pair` again"):
            device.keygen(ALG)
        assert 5e6 < network.now_us - start < 7e6
        assert Path(network.file.name).read_text() == before
        network.wired.pair()
        network.write_pairing()
        assert device.keygen_from_seed(ALG, bytes(64)) == KEM.keygen(bytes(64))


@pytest.mark.slow
def test_a_running_program_follows_a_new_pairing_without_an_error():
    with (network := Network()).open() as device:
        network.wired.pair()
        network.write_pairing()
        assert device.keygen_from_seed(ALG, bytes(64)) == KEM.keygen(bytes(64))


@pytest.mark.slow
def test_a_running_program_follows_the_board_into_a_new_life():
    with (network := Network()).open() as device:
        network.model.reset()
        network.model.run(9000)
        network.wired.pair(network.wired.pairing_key)
        assert device.keygen_from_seed(ALG, bytes(64)) == KEM.keygen(bytes(64))


def is_request(frame):
    return frames.from_board(frame)[1][0] & 0xF0 in (sealed.PART, sealed.LAST)


@pytest.mark.slow
def test_no_late_copy_of_a_call_that_succeeded_undoes_later_work():
    """The answer is overtaken, so the request is sent again, and that copy is held back."""
    with (network := Network()).open() as device:
        sent, answered = [], []

        def weather(frame):
            if not is_request(frame):
                answered.append(frame)
                return [(30_000 * (len(answered) == 1), frame)]
            sent.append(frames.from_board(frame)[1])
            is_the_copy = len(sent) == 3  # after the request, and the question about it
            return [(0, frame)] * (not is_the_copy)

        network.weather = weather
        device.erase_all()
        other = network.wired
        assert sealed.unseal(other.key, sent[2])[0] == Op.ERASE_ALL
        load = packet(Op.LOAD_EK, KEM.k, bytes(range(16)) + bytes(KEM.ek_bytes))
        assert other.datagrams(*sealed.parts(other.key, other.hello(), 0, load))
        other.datagrams(sent[2])
        assert device.info().slots_in_use == 1


def test_a_slow_answer_is_asked_about_and_its_request_is_not_sent_again():
    with (network := Network()).open() as device:
        network.weather = lambda frame: [(0 if is_request(frame) else 700_000, frame)]
        assert device.keygen_from_seed(ALG, bytes(64)) == KEM.keygen(bytes(64))
        assert (device.info().keygens, device.info().retries) == (1, 0)


@pytest.mark.slow
@pytest.mark.parametrize("arrives", ["before", "after"])
def test_a_load_that_failed_fills_no_slot_when_it_arrives_late(arrives):
    with (network := Network()).open() as device:
        held = []

        def holding_back_from_the_load_on(frame):
            if not held and len(frame) < KEM.ek_bytes:
                return [(0, frame)]
            held.append(frames.from_board(frame)[1])
            return []

        network.weather = holding_back_from_the_load_on
        with pytest.raises(kemcore.LinkError, match="outcome is unknown"):
            device.load_ek(ALG, bytes(KEM.ek_bytes))
        network.weather = lambda frame: [(0, frame)]
        if arrives == "after":
            device.info()
        network.wired.datagrams(held[0])
        assert device.info().slots_in_use == 0


@pytest.mark.slow
@pytest.mark.parametrize("operation", ["keygen", "check_dk"])
def test_a_path_that_drops_long_datagrams_is_an_error_that_says_so(operation):
    arguments = {"keygen": [], "check_dk": [bytes(KEM.dk_bytes)]}[operation]
    with (network := Network()).open() as device:
        start = network.now_us

        def small_mtu(frame):
            assert network.now_us - start < 7e6
            return [(0, frame)] * (len(frame) < 1420)

        network.weather = small_mtu
        with pytest.raises(kemcore.LinkError, match="MTU"):
            getattr(device, operation)(ALG, *arguments)


def test_an_answer_to_an_earlier_sending_does_not_count():
    """Another host has the slot only while the first sending arrives, whose answer is overtaken."""
    with (network := Network()).open() as device:
        wired, model = network.wired, network.model
        token = bytes(range(16))
        loads, answers = [], []

        def weather(frame):
            if is_request(frame) and len(frame) > KEM.ek_bytes:
                loads.append(frame)
                payload = token + bytes(KEM.ek_bytes)
                others = [packet(Op.LOAD_EK, KEM.k, payload), packet(Op.ERASE, 0, token)]
                wired.over_uart(others[len(loads) - 1])
                model.run(5000)
                network.inbox.extend(answers[:1])
            if loads and not is_request(frame):
                answers.append(frames.from_board(frame)[1])
                return [(0, frame)] * (len(answers) > 1)
            return [(0, frame)]

        network.weather = weather
        key = device.load_ek(ALG, bytes(KEM.ek_bytes))
        assert len(loads) == 2 and device.info().used_slots == (key.slot,) == (0,)


@pytest.mark.slow
def test_a_restored_host_repeats_no_nonce_and_takes_no_old_answer():
    """All of the library's memory for the link is put back, as a virtual machine's would be."""
    with (network := Network()).open() as device:
        link = ctypes.c_void_p.from_address(device.address + ctypes.sizeof(ctypes.c_void_p))
        memory = [(device.address, 64), (link.value, ctypes.CDLL(None).malloc_usable_size(link))]
        snapshot = [(at, ctypes.string_at(at, length)) for at, length in memory]
        network.captured.clear()
        device.keygen_from_seed(ALG, bytes(64))
        for at, content in snapshot:
            ctypes.memmove(at, content, len(content))
        network.inbox.extend(datagrams(network))
        assert device.keygen_from_seed(ALG, bytes(range(64))) == KEM.keygen(bytes(range(64)))
    nonces = [datagram[:16] for datagram in datagrams(network)]
    assert len(set(nonces)) == len(nonces)


@pytest.mark.slow
def test_time_in_which_the_host_did_not_run_does_not_count():
    with (network := Network()).open() as device:

        def stopped_and_then_one_is_lost(_):
            network._skipped_us += 6e6
            network.weather = lambda frame: [(0, frame)]
            return []

        network.weather = stopped_and_then_one_is_lost
        assert device.keygen_from_seed(ALG, bytes(64)) == KEM.keygen(bytes(64))


@pytest.mark.slow
def test_the_socket_has_room_for_a_window_of_answers_that_each_take_a_page():
    with (network := Network()).open() as device:
        numbers = []
        send = network.sendmmsg
        network.sendmmsg = lambda number, *rest: numbers.append(number) or send(number, *rest)
        device.info()
        with socket.socket(fileno=os.dup(numbers[0] & 0xFFFFFFFF)) as ours:
            granted = ours.getsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF)
    most = 2 * int(Path("/proc/sys/net/core/rmem_max").read_text())
    assert granted >= min(most, 80 * 4608)


@pytest.mark.slow
def test_a_firewall_is_not_blamed_on_the_pairing():
    with (network := Network()).open() as device, fails_with(Status.NO_ROUTE):
        network.sendmmsg = lambda *_: -errno.EPERM
        device.info()


@pytest.mark.slow
def test_a_forked_child_seals_in_a_session_of_its_own():
    with (network := Network()).open() as device:
        reader, writer = multiprocessing.Pipe(duplex=False)

        def nonces_of_a_call():
            network.captured.clear()
            device.info()
            return {datagram[:16] for datagram in datagrams(network)}

        # The child has a copy of the board too, so a repeated nonce would not be refused.
        child = multiprocessing.get_context("fork").Process(
            target=lambda: writer.send(nonces_of_a_call())
        )
        child.start()
        ours, theirs = nonces_of_a_call(), reader.recv()
        child.join()
    assert len(ours) == 2 and len(theirs) == 4 and not ours & theirs


@pytest.mark.slow
def test_linux_pings_it_and_passes_nist_s_vectors_through_a_tap(program, needed, vectors, tmp_path):
    namespace = [program("unshare"), "--map-root-user", "--net"]
    needed(Path("/dev/net/tun"), "load the tun module")
    if not os.access("/dev/net/tun", os.R_OK | os.W_OK):
        missing("this user may not open /dev/net/tun")
    path = os.pathsep.join(str(Path(program(name)).parent) for name in ("ip", "ping"))
    env = os.environ | {"PYTHONPATH": f"{ROOT}:{ROOT}/host/python", "PATH": path}
    said = subprocess.check_output(
        [*namespace, sys.executable, "-m", "host.tests.tap_board", vectors, tmp_path],
        env=env,
        text=True,
    )
    assert said.count("2 received, 0% packet loss") == 3 and not re.search("wrong|BAD|DUP", said)
    assert int(said.split()[-2]) >= 75 + 30


@pytest.mark.long
def test_processes_and_forks_share_a_simulated_board(paired, command, tmp_path):
    _, udp = paired
    (file,) = (tmp_path / "config/kemcore").iterdir()
    assert (
        stat.S_IMODE(file.stat().st_mode) == 0o600
        and stat.S_IMODE(file.parent.stat().st_mode) == 0o700
    )

    def exchange(key):
        sent = kemcore.encapsulate_batch([key.public_key()] * 20)
        return kemcore.decapsulate_batch((key, c) for _, c in sent) == [
            secret for secret, _ in sent
        ]

    with Device(udp) as device, ThreadPoolExecutor(1) as pool:
        key, children = kemcore.PrivateKey.generate(device=device), []
        for _ in range(3):
            if (child := os.fork()) == 0:
                try:
                    os._exit(not exchange(key))
                finally:
                    os._exit(1)
            children.append(child)
        other = pool.submit(command, "selftest", "--device", udp)
        assert exchange(key) and other.result().returncode == 0
        assert [os.waitpid(child, 0)[1] for child in children] == [0] * 3

    assert (
        "FAULT" not in (healthy := command("doctor", "--device", udp).stdout)
        and "self-test" in healthy
    )
    assert udp in command("doctor").stdout
    config = command("openssl-config", "--device", udp, "--openssl", TLS / "openssl").stdout
    assert f'device = "{udp}@{file}"' in config

    saved = file.read_text()
    assert re.fullmatch(PAIRING_FILE_1.format("[0-9a-f]{32}"), saved)
    file.write_text("\ufeff\r\n" + saved[:-33].replace("\n", "\r\n") + saved[-33:].upper() + "\r\n")
    Device(udp).close()
    file.write_text(PAIRING_FILE_1.format("0" * 32))
    assert "run `kemcore pair` again" in command("doctor", "--device", udp).stdout


@pytest.mark.long
def test_bench_measures_only_the_host_s_cpu_on_a_simulated_board(paired, monkeypatch):
    monkeypatch.setattr(suites, "FULL_BATCH", 20)
    with Device(paired[1]) as device:
        run = suites.Suites(Target(device, None), Peers([TLS.parent]), Limits(5, 0.001)).perform(
            ["mlkem"]
        )
    (row,) = (r for r in run.results if r.on == paired[1])
    assert row.cpu_us > 0 < row.against_us and row.per_second is row.samples_ns is None
