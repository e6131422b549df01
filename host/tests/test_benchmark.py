"""kemcore bench. Nothing here depends on how fast this machine is."""

import csv
import dataclasses
import json
import os
import shutil
import statistics
import subprocess
import sys

import pytest

from host.tests.ptys import stand_in
from host.tests.tls import TLS
from kemcore import Device, KemcoreError, KeyGoneError, ParameterSet, cycles
from kemcore.benchmark import machine, projection, results, sensors, tables, target
from kemcore.benchmark.peers import Peers
from kemcore.benchmark.results import Result, Run
from kemcore.benchmark.suites import Suites
from kemcore.benchmark.timing import Limits, Timing
from kemcore.simulated_board import SimulatedBoard
from testkit.frames import request_frame, response_frame
from testkit.model import Model, Op, Status
from testkit.reference import ROOT, SETS
from testkit.stand_ins import Spidev

QUICK, ALG = Limits(5, 0.001), ParameterSet.ML_KEM_768
QUICKLY = ("--device", "cpu", "--iterations", "5", "--cap", "0.001")
SAVED = ROOT / "host/tests/run-v1.json"


def one(run, **wanted):
    (row,) = (r for r in run.results if wanted.items() <= vars(r).items())
    return row


def test_every_suite_on_the_simulator(command, needed, tmp_path):
    needed(ROOT / "build/peers", "make peers")
    files = [part for kind in ("json", "csv", "html") for part in (f"--{kind}", tmp_path / kind)]
    done = command("bench", "--suite", "all", "--iterations", "5", "--cap", "0.001", *files)
    assert done.returncode == 0, done.stderr
    run = results.load((tmp_path / "json").read_bytes())
    assert {r.kind for r in run.results if r.role == "accelerated"} == {"projected"}
    assert all(
        len(r.samples_ns) == 5
        for r in run.of("classical") + run.of("postquantum") + run.of("hybrid")
    )
    assert {
        "BIKE-L1",
        "Classic-McEliece-348864",
        "HQC-128",
        "ML-DSA-65",
        "Falcon-512",
        "RSA-4096",
        "P-521",
    } < {r.scheme for r in run.results}

    for operation, count in zip(cycles.OPERATIONS, cycles.RECORDED["fast"][ALG.label], strict=True):
        row = one(run, suite="mlkem", scheme=ALG.label, operation=operation, on="core alone")
        peers = [
            r.time_us
            for r in run.of("mlkem")
            if r.kind == "measured" and r.scheme == ALG.label and operation.startswith(r.operation)
        ]
        assert row.time_us == count / 140 and row.speedup == min(peers) / row.time_us
    sizes = one(run, suite="sizes", scheme=ALG.label, on="sw_ref")
    assert (sizes.public_bytes, sizes.public_file_bytes, sizes.private_file_bytes) == (
        1184,
        1686,
        172,
    )
    assert one(run, suite="sizes", scheme="Classic-McEliece-460896").peak_memory_kb > 524_160 / 1024
    classical, hybrid = (
        one(run, suite="tls", scheme=group, on="OpenSSL").flight_bytes
        for group in ("X25519", "X25519MLKEM768")
    )
    assert hybrid[0] - classical[0] in range(1170, 1190) and hybrid[1] - classical[1] in range(
        1080, 1096
    )

    (split,) = (table for table in tables.of_run(run) if table.title.startswith("Where the time"))
    assert len(split.rows) == 4 * len(cycles.OPERATIONS)

    with (tmp_path / "csv").open() as file:
        boards = [row["board"][:17] for row in csv.DictReader(file)]
    assert boards == ["ecpix5 at 140 MHz" * (r.kind == "projected") for r in run.results]
    page = (tmp_path / "html").read_text()
    assert page.count("<svg") == 5 and "<script" not in page and 'src="' not in page
    for text in (page, done.stdout):
        assert (
            "PROJECTED" in text and "the CPU wins every operation" in text and "Cortex-M4" in text
        )
        assert "Missing: NTRU-HPS" in text


@pytest.fixture
def real_board(monkeypatch):
    """Runs suites on a pty that passes for a board. `alter` may change each response."""
    monkeypatch.setattr(target, "is_simulated", lambda _: False)

    def run(*suites, alter=lambda request, response: response):
        model = Model(4, 4)
        with (
            stand_in(lambda p: response_frame(alter(p, model.respond(p)))) as (name, _),
            Device(name) as device,
        ):
            return Suites(target.Target(device, "ulx3s"), Peers([TLS.parent]), QUICK).perform(
                suites
            ), name

    return run


def test_a_real_device_is_measured_and_its_time_split(real_board):
    run, name = real_board("mlkem", "scaling", "tls")
    assert {r.kind for r in run.results if r.role == "accelerated"} == {"measured"}
    row = one(run, suite="mlkem", scheme=ALG.label, operation="decaps_resident", on=name)
    assert (row.core_us, row.link_bytes) == (17.8, 1168) and row.link_us == pytest.approx(
        1168 / 0.3
    )
    assert row.core_us + row.link_us + row.host_us == pytest.approx(row.time_us)
    assert (
        row.cpu_us > 0 and row.welch_p is not None and row.speedup == row.against_us / row.time_us
    )
    assert (
        one(run, suite="scaling", on=name, batch=256).per_second
        > 0
        < one(run, suite="scaling", on=name, workers=2).per_second
    )
    assert len(one(run, suite="tls", scheme="X25519MLKEM768", on=name).samples_ns) == 5


@pytest.mark.parametrize(
    ("suite", "op"),
    [
        *(("mlkem", op) for op in (Op.KEYGEN, Op.ENCAPS, Op.DECAPS, Op.ENCAPS_RESIDENT)),
        ("scaling", Op.DECAPS_RESIDENT),
    ],
)
def test_one_wrong_result_ends_the_run(real_board, suite, op):
    counted = []

    def alter(request, response):
        counted.extend([op] * (request[0] == op and not request[3]))
        return (
            response[:9] + bytes([response[9] ^ 0x55]) + response[10:]
            if request[0] == op and len(counted) == 4
            else response
        )

    with pytest.raises(KemcoreError, match=r"on uart:.*: a result is wrong"):
        real_board(suite, alter=alter)


def test_a_device_failure_ends_the_run_with_its_own_cause(real_board):
    """Erasing the key then fails too, in another way, and must not be what is reported."""

    def alter(request, response):
        status = {Op.DECAPS_RESIDENT: Status.NO_KEY, Op.ERASE: 0x7F}.get(request[0])
        return bytes([status]) + response[1:8] if status else response

    with pytest.raises(KeyGoneError):
        real_board("scaling", alter=alter)


def test_kemcore_simulate_is_never_timed(tmp_path):
    (tmp_path / "link").symlink_to("/dev/pts/7")
    names = [
        "sim",
        "sim:compact",
        "uart:/dev/pts/3@115200",
        f"uart:{tmp_path}/link",
        "udp:127.0.0.1:5000",
        "udp:192.168.1.50",
        "uart:/dev/ttyUSB0",
        "spi:/dev/spidev0.0",
    ]
    assert [target.is_simulated(name) for name in names] == [True] * 5 + [False] * 3


def test_without_an_optimised_peer_there_is_no_speed_up(monkeypatch):
    monkeypatch.setattr("kemcore.benchmark.peers._find", lambda *_: None)
    with (
        stand_in(lambda p: response_frame(Model(4, 4).respond(p))) as (name, _),
        Device(name) as device,
    ):
        run = Suites(target.Target(device, None), Peers(), QUICK).perform(
            ["mlkem", "classical", "tls"]
        )
    assert not any(r.speedup for r in run.results) and "No speed-up is given" in next(
        tables.verdicts(run)
    )
    assert "×" not in "".join(table.as_text() for table in tables.of_run(run))
    assert [note[:17] for note in run.notes if "make peers" in note] == [
        "Missing: OpenSSL ",
        "Missing: liboqs: ",
    ]


def test_a_step_that_this_machine_cannot_run_loses_no_other(monkeypatch):
    monkeypatch.setattr(sys, "executable", shutil.which("false"))
    with Device("cpu") as cpu:
        run = Suites(target.Target(cpu, None), Peers([TLS.parent]), QUICK).perform(["mlkem", "tls"])
    assert (
        run.of("mlkem") and "Missing: TLS with X25519, which failed here: it crashed" in run.notes
    )


def test_a_stale_report_is_marked(tmp_path, monkeypatch):
    for folder in ("boards", "rtl", "tools"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    with (tmp_path / "boards/ecpix5/pins.lpf").open("a") as pins:
        pins.write("\n")
    facts = json.loads(
        subprocess.check_output([sys.executable, "-m", "boards.flow", "facts"], cwd=tmp_path)
    )
    facts["boards"]["ulx3s"]["stale"] = False
    monkeypatch.setattr(projection, "build_facts", lambda: facts)
    with Device("sim") as sim:
        stale, fresh = (target.Target(sim, board) for board in ("ecpix5", "ulx3s"))
        assert "STALE" in stale.describe()["board"] and "STALE" in [*stale.notes()][-1]
        assert "STALE" not in str([fresh.describe(), *fresh.notes()])


def each_operation(device, alg):
    """Each one's name, its call, and the core's microseconds at 100 MHz."""
    ek, dk = SETS[alg // 256 - 2].keygen(bytes(64))
    key, c = device.load_dk(alg, dk), bytes(alg.ciphertext_bytes)
    for operation, call in zip(
        cycles.OPERATIONS,
        [
            lambda: device.keygen(alg),
            lambda: device.encaps(alg, ek),
            lambda: device.decaps(alg, dk, c),
            lambda: device.encaps(alg, key),
            lambda: device.decaps(alg, key, c),
        ],
        strict=True,
    ):
        yield (
            operation,
            call,
            cycles.RECORDED["fast"][alg.label][cycles.OPERATIONS.index(operation)] / 100,
        )
    device.erase(key)


def test_the_projection_for_spi_is_within_5_percent_of_the_pins():
    """The real driver at 32 MHz on a 100 MHz board, with its polling but no gaps."""
    kernel = Spidev()
    kernel.gap = lambda: 0
    with kernel.open("@32000000") as device:
        for operation, call, core_us in each_operation(device, ALG):
            start = kernel.model.run(0)
            call()
            split = projection.spi(32e6).split(ALG, operation, core_us)
            print(
                operation,
                ratio := (split.core_us + split.link_us) * 100 / (kernel.model.run(0) - start),
            )
            assert ratio == pytest.approx(1, abs=0.05)


def test_the_projection_for_the_uart_is_within_5_percent_of_the_pins():
    """At four clocks a bit, where the core's share is eight times what it is at 3 Mbaud."""
    board, model = SimulatedBoard(), Model(4, 4)
    board.run(8192)
    with (
        stand_in(lambda p: response_frame(model.respond(p))) as (name, frames),
        Device(name) as device,
    ):
        for operation, call, core_us in each_operation(device, ALG):
            if operation == "keygen":  # the key that was just loaded
                board.uart(frames[-1])
                board.run(40 * len(frames[-1]) + 10_000)
                board.uart()
            call()
            request, response = (n + 8 for n in projection.packet_bytes(ALG, operation))
            assert len(request_frame(frames[-1][4:-4])) == request
            start, received = board.run(0), board.uart(frames[-1])
            while len(received) < response and board.run(40) - start < 10**6:
                received += board.uart()
            split = projection.uart(25e6).split(ALG, operation, core_us)
            print(
                operation, ratio := (split.core_us + split.link_us) * 100 / (board.run(0) - start)
            )
            assert ratio == pytest.approx(1, abs=0.05)


def test_the_statistics_against_worked_examples():
    row = Result(*"abcdef").record(Timing([1000 * n for n in range(1, 102)], 202_000, 0, 2.0))
    assert (row.time_us, row.mean_us, row.p90_us, row.p99_us, row.cpu_us, row.energy_uj) == (
        51,
        51,
        91,
        100,
        2,
        102,
    )
    assert row.ci95_us == pytest.approx(1.98397 * statistics.stdev(range(101)) / 101**0.5, rel=1e-5)
    assert row.cpu_cycles is None and results._critical_t(4) == pytest.approx(2.776445)
    # Two pairs with equal spreads have two degrees of freedom: p = 1 - t / √(2 + t²).
    t, p = results.welch([0, 2], [6, 8])
    assert (t, p) == pytest.approx((-6 / 2**0.5, 1 - (18 / 20) ** 0.5))
    # Where one has no spread, there is one: p = 1 - 2 atan(t) / π.
    assert results.welch([0, 2], [2, 2, 2]) == pytest.approx((-1, 0.5))
    assert results.welch([1, 1], [2, 2]) is None
    for shift in (1, 300, 3000, 10**6):
        assert 0 <= results.welch([*range(10_000)], [*range(shift, 10_000 + shift)]).p <= 1
    assert [tables.packets([1448, 1449, 80], mtu) for mtu in (576, 1500)] == [7, 4]


def write(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(f"{text}\n")


def test_energy_sensors(tmp_path):
    write(tmp_path, {"hwmon/hwmon0/name": "amdgpu", "hwmon/hwmon0/power1_input": 1})
    assert sensors.find(tmp_path) is None
    write(tmp_path, {"hwmon/hwmon1/name": "ina219", "hwmon/hwmon1/power1_input": 2_000_000})
    meter = sensors.find(tmp_path).start()
    write(tmp_path, {"hwmon/hwmon1/power1_input": 4_000_000})
    assert meter() == 3

    write(tmp_path, {(counter := "powercap/intel-rapl:0/energy_uj"): 100})
    meter = sensors.find(tmp_path).start()
    for microjoules, known in [(100, False), (200, True), (50, False)]:
        write(tmp_path, {counter: microjoules})
        assert (meter() is not None) == known

    for watts in (None, 2.0):
        row = Result("classical", *"bcdef").record(Timing([1, 2], 0, 0, watts))
        assert ("Energy µJ" in next(tables.of_run(Run({}, [], [row]))).header) == bool(watts)


def test_the_governor_and_throttling(tmp_path):
    assert machine.describe({}, tmp_path)["throttled"] == "unknown"
    cpu = "sys/devices/system/cpu/cpu0"
    write(
        tmp_path,
        {
            f"{cpu}/cpufreq/scaling_governor": "ondemand",
            f"{cpu}/thermal_throttle/core_throttle_count": 3,
        },
    )
    before = machine.throttling(tmp_path)
    assert {"governor": "ondemand", "throttled": "no"}.items() < machine.describe(
        before, tmp_path
    ).items()
    write(tmp_path, {"sys/devices/platform/soc/soc:firmware/get_throttled": 50000})
    assert "0x50000" in machine.describe(before, tmp_path)["throttled"]
    write(tmp_path, {f"{cpu}/thermal_throttle/core_throttle_count": 5})
    assert "2 times" in machine.describe(before, tmp_path)["throttled"]


def test_a_saved_run_of_version_1_opens_whole():
    saved = json.loads(SAVED.read_text())
    assert json.loads(results.load(SAVED.read_bytes()).to_json()) == saved
    assert results.load(SAVED.read_text().encode("utf-16")) == results.load(SAVED.read_bytes())


def test_compare_keeps_text_as_text(command, tmp_path):
    run = results.load(SAVED.read_bytes())
    slower = [dataclasses.replace(r, time_us=r.time_us and 2 * r.time_us) for r in run.results]
    odd = Result("mlkem", "=1+1", "<script>", "\x1b[2J", "measured", "plain", 1.0)
    (tmp_path / "pi.json").write_text(
        (pi := Run({"machine": "<b>Pi"}, ["<i>"], [*slower, odd])).to_json()
    )
    done = command("bench", "compare", SAVED, tmp_path / "pi.json", "--html", tmp_path / "page")
    assert done.returncode == 0 and "\x1b" not in done.stdout
    line = next(line for line in done.stdout.splitlines() if "liboqs" in line and "keygen" in line)
    assert line.split()[-2:] == ["2.00", "1.000"]
    page = (tmp_path / "page").read_text()
    assert "&lt;b&gt;Pi" in page and not any(tag in page for tag in ("<script", "<b>", "<i>"))
    assert "'=1+1" in pi.to_csv()


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda text: text[:500], "not JSON"),
        (lambda text: "[]", "not a run"),
        (lambda text: text.replace('"suite"', r'"\n"'), "missing or unknown"),
        (lambda text: text.replace('"OpenSSL",', '"liboqs",'), "a row twice"),
        (lambda text: text.replace('"time_us": ', '"time_us": -'), "negative"),
        (
            lambda text: text.replace('"version": 1', '"version": 2'),
            "version 2, and this kemcore reads 1",
        ),
        (lambda text: text.replace('"suite"', '"sweet"'), "missing or unknown"),
        (
            lambda text: text.replace('"samples_ns": [', '"samples_ns": ["1", '),
            "samples_ns has the wrong type",
        ),
        (
            lambda text: text.replace('"link_us": 0', '"link_us": NaN, "host_us": 0'),
            "link_us has the wrong type",
        ),
    ],
)
def test_compare_names_what_is_wrong_with_a_file(command, tmp_path, change, cause):
    (tmp_path / "run").write_text(change(SAVED.read_text()))
    done = command("bench", "compare", SAVED, tmp_path / "run")
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (
        1,
        "",
        1,
    ) and cause in done.stderr


def test_bad_options_are_refused_before_the_run(command, tmp_path):
    for options, cause in [
        (["--json", tmp_path / "absent/run"], "absent/run: No such file"),
        (["--json", tmp_path / "a", "--csv", tmp_path / "a"], "two outputs"),
        (["--json", "-", "--csv", "/dev/stdout"], "two outputs"),
        (["--board", "ulx3s-25f"], "must have a report of fast: ecpix5, ulx3s"),
        (["--peers", tmp_path / "absent"], "no such folder"),
        (["--peers", TLS.parent / "lib"], "no OpenSSL or liboqs in its lib/"),
        (["--iterations", "1"], "from 5 to"),
        (["--cap", "nan"], "from 0.001 to"),
    ]:
        done = command("bench", "--device", "sim", *options)
        assert done.returncode and cause in done.stderr and "Traceback" not in done.stderr


def test_no_output_replaces_a_key_or_a_saved_run(command, tmp_path):
    key, saved = tmp_path / "shares.svg", shutil.copy(SAVED, tmp_path / "pi.json")
    command("keygen", "--device", "cpu", "--out", key)
    before = [key.read_bytes(), saved.read_bytes()]
    for options, cause in [
        ([*QUICKLY, "--json", key], "holds a key"),
        ([*QUICKLY, "--csv", saved], "holds a saved run"),
        ([*QUICKLY, "--charts", tmp_path], "holds a key"),
        (["compare", "--html", key, SAVED], "holds a key"),
        (["compare", "--html", saved, SAVED], "holds a saved run"),
    ]:
        done = command("bench", *options)
        assert done.returncode == 1 and cause in done.stderr
        assert [key.read_bytes(), saved.read_bytes()] == before


def run_bench(folder, *options, **variables):
    """In that folder, and with its output as bytes."""
    line = [ROOT / "build/bin/kemcore", "bench", *options]
    return subprocess.run(line, cwd=folder, env=os.environ | variables, capture_output=True)


def test_a_run_written_to_standard_output_stands_alone_there(tmp_path):
    done = run_bench(tmp_path, *QUICKLY, "--json", "-", "--csv", "./-", PYTHONIOENCODING="ascii")
    assert results.load(done.stdout).of("mlkem") and b"Median us" in done.stderr
    assert (tmp_path / "-").read_text().startswith("suite,")


@pytest.mark.parametrize(
    ("encoding", "heading"),
    [("euc_jp", "Median us"), ("ascii", "Median us"), ("utf-16", "Median µs")],
)
def test_any_encoding_will_do(tmp_path, encoding, heading):
    options = ["--suite", "tls", "--peers", TLS.parent] * (encoding == "utf-16")
    done = run_bench(tmp_path, *QUICKLY, *options, PYTHONIOENCODING=encoding)
    text = done.stdout.decode(encoding)
    assert done.returncode == 0 and heading in text and "failed here" not in text


def test_only_charts_need_matplotlib(tmp_path):
    (tmp_path / "sitecustomize.py").write_text("import sys; sys.modules['matplotlib'] = None")
    without = {"PYTHONPATH": str(tmp_path)}
    for charts in (["--html", "page"], ["--charts", "."]):
        done = run_bench(tmp_path, *QUICKLY, "--json", "run", *charts, **without)
        assert done.returncode == 1 and not (tmp_path / "run").exists()
        assert b'pip install ".[charts]"' in done.stderr and b"CHARTS=1" in done.stderr
    assert run_bench(tmp_path, *QUICKLY, "--json", "run", **without).returncode == 0
    page = run_bench(tmp_path, "compare", "run", "--html", "-", LC_ALL="C", **without).stdout
    assert page.startswith(b"<!doctype") and "µs" in page.decode()


def test_a_run_that_measures_nothing_is_an_error(monkeypatch):
    monkeypatch.setattr("kemcore.benchmark.peers._find", lambda *_: None)
    with (
        Device("sim") as sim,
        pytest.raises(KemcoreError, match=r"^there is nothing to measure. Missing: .*liboqs"),
    ):
        Suites(target.Target(sim, None), Peers(), QUICK).perform(["postquantum"])


def test_a_mixed_verdict_gives_each_sides_wins():
    rows = [
        Result(
            "mlkem", ALG.label, str(n), "udp", "measured", "accelerated", speedup=n, link_bytes=1
        )
        for n in (0.25, 0.5, 1.5, 2.0, 3.0)
    ]
    assert [*tables.verdicts(Run({}, [], rows))][-1] == (
        "udp, measured: offloading wins 3 of 5 operations, by 1.50 to 3.00 times; "
        "the CPU wins 2 of 5 operations, by 2.00 to 4.00 times."
    )


def test_compare_gives_a_batchs_interval():
    row = Result("host", ALG.label, "decaps_resident", "udp", "measured", "accelerated", batch=512)
    runs = {str(n): Run({}, [], [dataclasses.replace(row, per_second=n)]) for n in (8e4, 4e4)}
    assert next(tables.side_by_side(runs)).rows[0][-3:] == ["12.5", "25.0", "2.00"]
