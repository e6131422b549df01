# SPDX-License-Identifier: Apache-2.0
"""The provider under unmodified programs. Only the device's counters prove an offload."""

import contextlib
import functools
import os
import re
import signal
import socket
import subprocess
import time
from pathlib import Path

import pytest

from host.tests.openssl_programs import GROUPS, build
from host.tests.ptys import stand_in
from host.tests.tls import TLS
from kemcore import Device, ParameterSet
from kemcore.device import pairing_path
from kemcore.openssl_config import config_for
from testkit import ROOT
from testkit.constant_time import under_valgrind
from testkit.frames import request_frame, response_frame
from testkit.model import Model, Op
from testkit.reference import SETS
from testkit.udp_board import UdpBoard


@pytest.fixture
def config(command, tmp_path):
    def write(device, warning=""):
        result = command("openssl-config", "--device", device, "--openssl", TLS / "openssl")
        assert result.returncode == 0
        assert warning in result.stderr if warning else not result.stderr
        (path := tmp_path / "kemcore.cnf").write_text(result.stdout)
        return path

    return write


@pytest.fixture
def counted(board):
    """How many KeyGens, Encaps and Decaps the board has done since this was last called."""
    with Device(board) as device:
        totals = [(0, 0, 0)]

        def since():
            info = device.info()
            totals.append((info.keygens, info.encapsulations, info.decapsulations))
            return tuple(now - then for then, now in zip(*totals[-2:], strict=True))

        yield since


@pytest.fixture
def serving(openssl, tmp_path):
    """Starts a server on a free port of the loopback, beside a certificate for it."""
    openssl("req -x509 -newkey ed25519 -noenc -keyout tls.key -out tls.pem -subj /CN=localhost")

    @contextlib.contextmanager
    def start(line, config):
        with socket.create_server(("127.0.0.1", 0)) as reserved:
            address = f"127.0.0.1:{reserved.getsockname()[1]}"
        env = {"OPENSSL_CONF": str(config)}
        with subprocess.Popen(line(address), cwd=tmp_path, env=env) as server:
            try:
                while True:
                    assert server.poll() is None
                    with contextlib.suppress(ConnectionRefusedError):
                        socket.create_connection(address.split(":")).close()
                        break
                    time.sleep(0.05)
                yield address
            finally:
                server.terminate()

    return start


def s_server(address):
    options = f"s_server -quiet -www -cert tls.pem -key tls.key -groups {':'.join(GROUPS)}"
    return [TLS / "openssl", *options.split(), "-accept", address]


@pytest.mark.long
def test_s_server_and_s_client(board, counted, config, openssl, serving):
    plain, offloading = os.devnull, config(board)
    for on_server, on_client, expected in [
        (plain, plain, (0, 0, 0)),
        (offloading, plain, (0, 1, 0)),
        (plain, offloading, (1, 0, 1)),
    ]:
        with serving(s_server, on_server) as address:
            for group in GROUPS:
                said = openssl(f"s_client -brief -connect {address} -groups {group}", on_client)
                assert "TLSv1.3" in said and f"group: {group}\n" in said
                assert counted() == expected


NGINX = """
{user}
worker_processes 2;
daemon off;
pid nginx.pid;
error_log stderr;
events {{}}
http {{
  access_log off;
  {temporary}
  server {{
    listen {address} ssl reuseport;
    ssl_certificate tls.pem;
    ssl_certificate_key tls.key;
    ssl_protocols TLSv1.3;
    ssl_ecdh_curve {groups};
    location / {{ return 200 "$pid $ssl_curve"; }}
  }}
}}
"""


def nginx(folder, address):
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    text = NGINX.format(
        user="user nobody nogroup;" * (os.geteuid() == 0),
        temporary=" ".join(f"{kind}_temp_path {kind};" for kind in kinds),
        address=address,
        groups=":".join(GROUPS),
    )
    (folder / "nginx.conf").write_text(text)
    return [TLS / "../sbin/nginx", "-e", "stderr", "-p", folder, "-c", "nginx.conf"]


@pytest.mark.slow
def test_nginx_with_two_unprivileged_workers_and_curl(board, counted, config, serving, tmp_path):
    """Run as root, the workers become nobody, who may not open the board's port."""
    server = functools.partial(nginx, tmp_path)
    offloading = config(board)

    def curl(address, group, config=os.devnull):
        line = [TLS / "curl", "-qsSk", "--curves", group, f"https://{address}"]
        pid, agreed = subprocess.check_output(
            line, env={"OPENSSL_CONF": str(config)}, text=True
        ).split()
        assert agreed == group and not re.search(
            r"Uid:\s+0\s", Path(f"/proc/{pid}/status").read_text()
        )
        return pid

    with serving(server, offloading) as address:
        workers, requests = set(), 0
        while len(workers) < 2 and requests < 60:
            workers |= {curl(address, group) for group in GROUPS}
            requests += len(GROUPS)
        assert len(workers) == 2 and counted() == (0, requests, 0)
    with serving(server, os.devnull) as address:
        for group in GROUPS:
            curl(address, group)
        assert counted() == (0, 0, 0)
        curl(address, "X25519MLKEM768", offloading)
        assert counted() == (1, 0, 1)


@pytest.mark.long
def test_nginx_that_started_before_its_board_follows_a_new_pairing_after_a_reload(
    paired, command, config, serving, tmp_path
):
    uart, udp = paired
    offloading = config(udp)
    (pairing := Path(pairing_path(udp.removeprefix("udp:")))).write_text(
        re.sub(r"key \w+", "key " + "0" * 32, pairing.read_text())
    )

    def workers(master):
        return set(Path(f"/proc/{master}/task/{master}/children").read_text().split())

    with serving(functools.partial(nginx, tmp_path), offloading) as address:
        assert command("pair", "--device", uart, "--address", udp).returncode == 0
        master = int((tmp_path / "nginx.pid").read_text())
        old = workers(master)
        os.kill(master, signal.SIGHUP)
        while workers(master) & old:
            time.sleep(0.05)
        line = [TLS / "curl", "-qsSk", "--curves", "MLKEM768", f"https://{address}"]
        subprocess.run(line, env={"OPENSSL_CONF": os.devnull}, check=True)
    with Device(udp) as device:
        assert device.info().encapsulations >= 1


def test_with_standard_output_closed_the_key_does_not_go_to_the_board(config):
    model = Model(4, 4)
    with stand_in(lambda request: response_frame(model.respond(request))) as (name, frames):
        line = ["sh", "-c", '"$0" genpkey -algorithm ML-KEM-1024 >&-', TLS / "openssl"]
        subprocess.run(line, env={"OPENSSL_CONF": config(name)}, capture_output=True)
        Device(name).close()  # the stand-in has then read all that came before
    assert all(frame == request_frame(frame[4:-4]) for frame in frames)


def test_no_secret_stays_in_a_register(config, tmp_path):
    build("provider_registers.c", tmp_path / "registers")
    subprocess.run([tmp_path / "registers"], env={"OPENSSL_CONF": config("cpu")}, check=True)


def test_a_moved_module_stops_every_program(config, openssl, serving, tmp_path):
    whole = config("cpu")
    moved = tmp_path / "moved.cnf"
    moved.write_text(whole.read_text().replace("libkemcore-openssl.so", "moved.so"))
    assert "moved.so" in openssl("genpkey -algorithm ML-KEM-768", moved, check=False)

    with serving(s_server, os.devnull) as address:
        curl = [TLS / "curl", "-qsSk", "--curves", "X25519MLKEM768", f"https://{address}"]
        for line in (curl, [*nginx(tmp_path, "unix:socket"), "-t"]):
            for file in (whole, moved):
                result = subprocess.run(line, env={"OPENSSL_CONF": file}, capture_output=True)
                assert (result.returncode == 0) == (file == whole), result.stderr


@pytest.mark.slow
@pytest.mark.parametrize("alg", ParameterSet, ids=lambda alg: alg.label)
def test_key_files_and_pkeyutl(alg, config, openssl, tmp_path):
    def read(name):
        return (tmp_path / name).read_bytes()

    model, kem, seed, m = Model(4, 4), SETS[alg // 256 - 2], bytes(range(64)), bytes(range(32))
    with stand_in(lambda request: response_frame(model.respond(request))) as (name, frames):
        ours = config(name)
        generate = f"genpkey -algorithm {alg.label} -pkeyopt hexseed:{seed.hex()}"
        openssl(f"{generate} -out key -outpubkey pub", ours)
        openssl(f"{generate} -out theirs")
        assert read("key") == read("theirs")
        openssl(
            f"pkeyutl -encap -pubin -inkey pub -pkeyopt hexikme:{m.hex()} -out c -secret sent", ours
        )
        openssl("pkeyutl -decap -inkey key -in c -secret received", ours)
        assert (read("sent"), read("c")) == kem.encaps(kem.keygen(seed)[0], m)
        assert read("received") == read("sent")
        work = [frame[4] for frame in frames if frame[4] != Op.INFO and not frame[7]]
        to_write_the_file = Op.KEYGEN
        assert work == [Op.KEYGEN_PUBLIC, to_write_the_file, Op.ENCAPS, Op.DECAPS_SEED]

    ours = config("sim")
    assert "Key is valid" in openssl("pkey -in key -check -noout", ours)
    assert len({openssl(f"genpkey -algorithm {alg.label}", ours) for _ in range(2)}) == 2
    (tmp_path / "short").write_bytes(read("c")[:-1])
    assert "ciphertext has the wrong length" in openssl(
        "pkeyutl -decap -inkey key -in short -secret s", ours, check=False
    )


def test_a_device_failure_is_an_error_and_never_the_cpu(config, openssl, serving):
    broken = config('uart:/dev/ab sent#"$x\\', warning="no such device node")
    openssl("genpkey -algorithm X25519", broken)
    said = openssl("genpkey -algorithm ML-KEM-768", broken, check=False)
    assert 'uart:/dev/ab sent#"$x\\: there is no such device node' in said
    # OpenSSL reads these itself, and would keep the work if the provider did not take the key.
    for form in ("seed-priv", "seed-only", "priv-only"):
        openssl(f"genpkey -algorithm ML-KEM-768 -provparam ml-kem.output_formats={form} -out key")
        openssl("pkey -in key -pubout -out pub")
        openssl("pkeyutl -encap -inkey key -out c -secret s")
        for use in (
            "-decap -inkey key -in c",
            "-encap -inkey key -out c2",
            "-encap -pubin -inkey pub -out c2",
        ):
            assert "no such device" in openssl(f"pkeyutl {use} -secret s", broken, check=False)
    for on_server, on_client in [(broken, os.devnull), (os.devnull, broken)]:
        with serving(s_server, on_server) as address:
            for group in GROUPS:
                said = openssl(
                    f"s_client -brief -connect {address} -groups {group}", on_client, check=False
                )
                assert ("illegal parameter" if on_server == broken else "no such device") in said


def test_a_device_that_dies_or_lies_is_never_replaced_by_the_cpu(config, openssl):
    """It passes its self-test, so that it is in use when OpenSSL hands over a key of its own."""
    model = Model(4, 4)

    def answer(request):
        response = model.respond(request)
        is_work = request[0] > 1 and not request[3]
        return response_frame(damage(response) if is_work else response)

    def cut_short(response):
        return response[:8]

    def zeroed(response):
        return response[:8].ljust(len(response), b"\0")

    openssl("genpkey -algorithm ML-KEM-512 -provparam ml-kem.output_formats=priv-only -out key")
    openssl("pkeyutl -encap -inkey key -out c -secret s")
    with stand_in(answer) as (name, _):
        ours = config(name)
        damage = cut_short
        assert "offload failed" in openssl("pkeyutl -decap -inkey key -in c", ours, check=False)
        damage = zeroed
        assert openssl("pkeyutl -decap -inkey key -in c", ours) == "\0" * 32


def test_every_verdict_is_openssl_s_own(config, tmp_path):
    def verdicts(file, *arguments):
        line = [tmp_path / "verdicts", *arguments]
        return subprocess.check_output(line, env={"OPENSSL_CONF": file}, text=True).splitlines()

    build("evp_verdicts.c", tmp_path / "verdicts")
    assert len(plain := verdicts(os.devnull)) > 250
    assert verdicts(config("cpu")) == plain
    dead = config(f"uart:{tmp_path}/absent", warning="no such device node")
    assert verdicts(dead, "without a device") == verdicts(os.devnull, "without a device")


def test_dk_is_fetched_only_for_export(config, tmp_path):
    """Each step of host/tests/evp_seed.c, with the commands that it causes."""
    build("evp_seed.c", tmp_path / "steps")
    with UdpBoard() as board:
        env = {"OPENSSL_CONF": config(board.name)}
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        caused = {}
        with subprocess.Popen([tmp_path / "steps"], env=env, **pipes) as steps:
            for step in steps.stdout:
                caused[step.strip()] = set(board.opcodes)
                board.forget_counts()
                print(file=steps.stdin, flush=True)
    assert steps.returncode == 0
    del caused["self-test"]
    assert caused == {
        "import the seed": {Op.KEYGEN_PUBLIC},
        "copy, compare and check": set(),
        "export ek": set(),
        "ask for the seed, and the size of dk": set(),
        "decapsulate": {Op.DECAPS_SEED},
        "ask for dk": {Op.KEYGEN},
        "export both": {Op.KEYGEN},
        "import both, and decapsulate": {Op.DECAPS_SEED},
        "import dk, and decapsulate": {Op.DECAPS},
    }


def test_a_key_whose_dk_cannot_be_fetched_is_not_written(config, openssl, tmp_path):
    model = Model(4, 4)

    def answer(request):
        response = model.respond(request)
        is_the_export = request[0] == Op.KEYGEN and not request[3]
        return response_frame(response[:8] if is_the_export else response)

    with stand_in(answer) as (name, _):
        said = openssl("genpkey -algorithm ML-KEM-512", config(name), check=False)
    assert "offload failed" in said
    assert "PRIVATE KEY" not in said


def test_the_time_out_is_the_configuration_s(openssl, tmp_path):
    """The default would be long enough for this board."""
    path = tmp_path / "kemcore.cnf"
    with UdpBoard(latency_s=1) as board:
        path.write_text(config_for(board.name, timeout=0.1))
        said = openssl("genpkey -algorithm ML-KEM-512", path, check=False)
    assert "offload failed" in said


@pytest.mark.parametrize(
    "value", ['""', "0", "0.099", "3600.001", "4294968", "-1", "5s", "1,5", "1.2.3", "nan", "."]
)
def test_a_bad_time_out_is_an_error_and_never_the_cpu(value, openssl, tmp_path):
    path = tmp_path / "kemcore.cnf"
    path.write_text(config_for("cpu", timeout=7).replace("timeout = 7", f"timeout = {value}"))
    openssl("genpkey -algorithm ML-KEM-512 -out key")
    complaint = f"timeout = {value.strip(chr(34))} in OpenSSL's configuration: it must be from 0.1"
    for use in ("genpkey -algorithm ML-KEM-512", "pkeyutl -encap -inkey key -out c -secret s"):
        assert complaint in openssl(use, path, check=False)


def test_genpkey_takes_properties(config, openssl):
    openssl("genpkey -algorithm ML-KEM-768 -pkeyopt properties:provider=default", config("cpu"))


@pytest.mark.slow
@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_the_checks_of_a_private_key_keep_its_secrets(program, tmp_path, compiler):
    sources = ["host/tests/provider_secret_flow.c", "host/provider/checks.c", "sw_ref/secret.c"]
    sources += ["host/lib/linux/scrub.c", "sw_ref/params.c"]
    options = ["-O2", *(ROOT / name for name in sources)]
    folders = ("sw_ref", "host/include", "host/provider", "host/lib/linux")
    options += [f"-I{ROOT / name}" for name in folders]
    result = under_valgrind(program, tmp_path, compiler, options)
    assert result.returncode == 0, result.stderr


def test_keys_through_the_evp_interface(config, tmp_path):
    """host/tests/evp.c, which also holds our declarations of OpenSSL's interface to its headers."""
    ours = (ROOT / "host/provider/openssl_abi.h").read_text()
    numbers = re.findall(r"(OSSL_\w+) = (\d+)", ours)
    names = re.findall(r'#define (OSSL_\w+) (".*")', ours)
    assert len(numbers) > 40 and len(names) > 10
    checks = [f"CHECK({name} == {n});" for name, n in numbers]
    checks += [f"#ifdef {name}\nCHECK(!strcmp({name}, {text}));\n#endif" for name, text in names]
    (tmp_path / "constants.inc").write_text("\n".join(checks))
    options = ["-g", "-fsanitize=address,undefined", "-pthread", "-DWITH_CONSTANTS"]
    build("evp.c", tmp_path / "evp", *options, f"-I{tmp_path}")
    subprocess.run(
        ["setarch", "-R", tmp_path / "evp"],
        env=os.environ | {"OPENSSL_CONF": str(config("cpu"))},
        check=True,
        timeout=300,  # a failure in one thread can leave the sanitizer waiting for the others
    )
