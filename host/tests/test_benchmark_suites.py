# SPDX-License-Identifier: Apache-2.0
"""One run of every suite of the benchmark on the simulator, and what each output holds."""

import csv

import pytest

from host.tests.benchmark_runs import ALG, QUICK, QUICK_OPTIONS, one, run_benchmark
from host.tests.tls import TLS
from kemcore import Device, cycles
from kemcore.benchmark import comparison_charts, results, tables, tls, tls_study
from kemcore.benchmark.comparison import Comparison
from kemcore.cli.benchmark import SUITES
from testkit import ROOT
from testkit.skipping import missing

pytestmark = pytest.mark.xdist_group("benchmark-suites")

# A few of each kind. Every scheme is tried in test_benchmark_peers.py, every group in
# test_benchmark_device.py, and every key in test_cycles.py.
SHORTER_LISTS = """
from kemcore import cycles
from kemcore.benchmark import peers, tls

cycles.KEYS = 1
tls.GROUPS = {"X25519": 0, "X25519MLKEM768": 768, "bikel1": 0}
peers.RSA_BITS = (1024, 1536)  # the hybrid suite leaves out the first
peers.OQS_KEMS = ("Classic-McEliece-348864", "FrodoKEM-640-AES")
peers.OQS_SIGNATURES = ("ML-DSA-44",)

sized = ("ML-KEM-768", "X25519", "Classic-McEliece-348864")
each_once = peers.Peers.each_once
peers.Peers.each_once = lambda self: [s for s in each_once(self) if s.name in sized]
"""


@pytest.fixture(scope="module")
def outputs(tmp_path_factory):
    """The text of each file that the run wrote, and of its standard output."""
    if not (ROOT / "build/peers").exists():
        missing("build/peers is absent: make peers")
    folder = tmp_path_factory.mktemp("benchmark")
    options = ["--suite", "all", "--json", "json", "--csv", "csv", "--html", "html"]
    done = run_benchmark(folder, *QUICK_OPTIONS, *options, prelude=SHORTER_LISTS)
    assert done.returncode == 0, done.stderr
    files = {path.name: path.read_text() for path in folder.iterdir()}
    return files | {"stdout": done.stdout.decode()}


@pytest.fixture(scope="module")
def run(outputs):
    return results.load(outputs["json"].encode())


@pytest.mark.slow
def test_the_simulator_is_projected_and_the_peers_are_measured(run):
    assert {r.kind for r in run.results if r.is_on_the_runs_board} == {"projected"}
    for suite in ("classical", "postquantum", "hybrid"):
        assert {len(row.samples_ns) for row in run.of(suite)} == {5}


def test_the_core_s_cycles_stand_against_the_fastest_peer(run, monkeypatch):
    monkeypatch.setattr(cycles, "KEYS", 1)
    with Device("sim:wide") as sim:
        counts = cycles.median_cycles(sim)[ALG.label]
    measured = [r for r in run.of("mlkem") if r.kind == "measured" and r.scheme == ALG.label]
    for operation, count in counts.items():
        row = one(run, suite="mlkem", scheme=ALG.label, operation=operation, on="core alone")
        alike = "decaps_resident" if operation == "decaps_seed" else operation
        fastest_us = min(r.time_us for r in measured if alike.startswith(r.operation))
        assert row.time_us == count / 125
        assert row.speedup == fastest_us / row.time_us


def test_each_speed_up_has_its_interval(run):
    compared = [r for r in run.results if r.speedup and r.on != r.against and r.suite != "boards"]
    assert {r.suite for r in compared} == {"mlkem", "tls"}
    for row in compared:
        assert row.speedup_low <= row.speedup <= row.speedup_high


def test_openssl_s_ml_kem_takes_turns_with_the_handshakes_that_it_is_taken_from(monkeypatch):
    def labels(_crypto_path, _contestants, beside, _limits):
        return [plan.label for plan in beside]

    monkeypatch.setattr(tls, "handshakes", labels)
    beside = tls_study.handshakes_and_their_ml_kem("", [], [str(TLS.parent)], [512, 768], QUICK)
    assert beside == ["ML-KEM-512 on OpenSSL"] * 3 + ["ML-KEM-768 on OpenSSL"] * 3


@pytest.mark.parametrize("suite", SUITES)
def test_compare_has_a_table_and_a_chart_for_each_suite(run, suite):
    runs = dict.fromkeys("ab", results.Run(run.about, [], run.of(suite)))
    assert [*Comparison(runs).tables()]
    assert comparison_charts.of_runs(runs)


def test_sizes(run):
    ml_kem = one(run, suite="sizes", scheme=ALG.label, on="sw_ref")
    assert ml_kem.public_bytes == 1184
    assert ml_kem.public_file_bytes == 1686
    assert ml_kem.private_file_bytes == 172
    mceliece = one(run, suite="sizes", scheme="Classic-McEliece-348864")
    assert mceliece.public_file_bytes > 261_120 * 4 / 3
    assert mceliece.peak_memory_kb > 261_120 / 1024  # its public key alone


def test_a_handshake_s_bytes_are_counted(run):
    flights = {r.scheme: r.flight_bytes for r in run.of("tls") if r.flight_bytes}
    classical = flights["X25519"]
    hybrid = flights["X25519MLKEM768"]
    assert hybrid[0] - classical[0] in range(1170, 1190)
    assert hybrid[1] - classical[1] in range(1080, 1096)


def test_the_time_is_split_for_each_link(run):
    (split,) = (table for table in tables.of_run(run) if table.title.startswith("Where the time"))
    assert len(split.rows) == 4 * len(cycles.OPERATIONS)


def test_the_csv_names_the_board_of_each_projection(run, outputs):
    rows = csv.DictReader(outputs["csv"].splitlines())
    for row, result in zip(rows, run.results, strict=True):
        if result.kind == "projected" and result.suite != "boards":
            assert row["board"].startswith("ecpix5 at 125 MHz")
        else:
            assert row["board"] == ""


def test_the_page_has_its_charts_and_needs_nothing_else(outputs):
    page = outputs["html"]
    assert page.count("<svg") == 13
    assert page.index("what should I offload?") < page.index("<table")
    assert "<script" not in page
    assert 'src="' not in page


@pytest.mark.parametrize("output", ["html", "stdout"])
def test_the_verdict_and_the_notes_are_given(outputs, output):
    for words in ("PROJECTED", "the CPU wins every operation", "Cortex-M4", "Missing: FrodoKEM"):
        assert words in outputs[output]
    assert "Missing: TLS with bikel1: it needs oqs-provider" in outputs[output]


def test_the_hybrid_suite_gives_the_parts(run):
    schemes = {r.scheme for r in run.of("hybrid")}
    assert {"ML-KEM-768 + AES-192, 1,000 B", "ML-KEM-768", "AES-192, 1,000 B"} < schemes


def test_each_board_and_the_soft_cpu_have_rows(run):
    us = {r.on: r.time_us for r in run.of("boards") if r.operation == "decaps_resident"}
    by_board = {(on.split()[0], on.partition(": ")[2]): time for on, time in us.items()}
    assert by_board["ecpix5", "core alone"] == 1143 / 125
    assert by_board["colorlight-i9", "Ethernet, 32 callers"] == 1780 / 90
    assert by_board["litex-ulx3s", "offloaded"] == 3810 / 50
