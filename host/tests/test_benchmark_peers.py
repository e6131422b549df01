# SPDX-License-Identifier: Apache-2.0
"""The benchmark's schemes in other libraries, and its runs where those are missing."""

import shutil
import sys

import pytest

from host.tests.benchmark_runs import ALG, QUICK
from host.tests.ptys import stand_in
from host.tests.tls import TLS
from kemcore import Device, KemcoreError
from kemcore.benchmark import tables, target, verdicts
from kemcore.benchmark.native import Operation, WrongResultError
from kemcore.benchmark.peers import Peers
from kemcore.benchmark.suites import Suites
from testkit import ROOT
from testkit.frames import response_frame
from testkit.model import Model


@pytest.fixture
def peers(needed):
    needed(ROOT / "build/peers", "make peers")
    return Peers()


@pytest.fixture
def no_peers(monkeypatch):
    monkeypatch.setattr("kemcore.benchmark.peers._find", lambda *_: None)
    return Peers()


def assert_passes_only_an_intact_message(scheme):
    receive_and_compare = [scheme.receive, Operation.in_c("compare_secrets")]
    with scheme.key_maker.one_key() as key:
        exchanges = scheme.exchanges([key])
        exchanges.run([scheme.send, *receive_and_compare])
        exchanges[0].message.bytes[8] ^= 1
        with pytest.raises(WrongResultError):
            exchanges.run(receive_and_compare)


@pytest.mark.slow
def test_every_scheme_works_and_a_wrong_result_would_show(peers):
    hybrids = [scheme for scheme in peers.hybrid() if scheme.name.startswith(ALG.label)]
    schemes = [*peers.ml_kem(ALG), *peers.classical(), *peers.post_quantum(), *hybrids]
    names = {scheme.name for scheme in schemes}
    assert {"BIKE-L1", "Classic-McEliece-348864", "HQC-128", "ML-DSA-65", "Falcon-512"} < names
    assert {"RSA-4096", "P-521", "ML-KEM-768 + AES-192, 100,000 B"} < names
    assert {"NTRU-HRSS-701", "Classic-McEliece-8192128", "ECDSA P-521"} < names
    for scheme in schemes:
        assert_passes_only_an_intact_message(scheme)


def test_without_an_optimised_peer_there_is_no_speed_up(no_peers):
    with (
        stand_in(lambda p: response_frame(Model(4, 4).respond(p))) as (name, _),
        Device(name) as device,
    ):
        suites = Suites(target.Target(device, None), no_peers, QUICK)
        run = suites.perform(["mlkem", "classical", "tls"])
    assert not any(r.speedup for r in run.results)
    assert "No speed-up is given" in next(verdicts.verdicts(run))
    assert "×" not in "".join(table.as_text() for table in tables.of_run(run))
    openssl, liboqs = (note for note in run.notes if "make peers" in note)
    assert openssl.startswith("Missing: OpenSSL ")
    assert liboqs.startswith("Missing: liboqs: ")


def test_rates_by_threads_do_not_blame_the_machine_for_having_no_cycles():
    with Device("cpu") as cpu:
        run = Suites(target.Target(cpu, None), Peers([TLS.parent]), QUICK).perform(["scaling"])
    assert not [note for note in run.notes if note.startswith(("No CPU cycles", "No energy"))]


def test_a_run_that_measures_nothing_is_an_error(no_peers):
    with (
        Device("cpu") as cpu,
        pytest.raises(KemcoreError, match=r"^there is nothing to measure. Missing: .*liboqs"),
    ):
        Suites(target.Target(cpu, None), no_peers, QUICK).perform(["postquantum"])


def test_a_step_that_this_machine_cannot_run_loses_no_other(monkeypatch):
    monkeypatch.setattr(sys, "executable", shutil.which("false"))
    with Device("cpu") as cpu:
        suites = Suites(target.Target(cpu, None), Peers([TLS.parent]), QUICK)
        run = suites.perform(["scaling", "tls"])
    assert run.of("scaling")
    assert "Missing: TLS, which failed here: it crashed" in run.notes
