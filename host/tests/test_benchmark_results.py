# SPDX-License-Identifier: Apache-2.0
"""The benchmark's statistics, its verdicts, and the saved runs that it reads."""

import dataclasses
import json
import statistics

import pytest

from host.tests.benchmark_runs import ALG, SAVED
from kemcore.benchmark import results, tables
from kemcore.benchmark.results import Result, Run
from kemcore.benchmark.timing import Timing


def test_a_row_s_statistics_against_a_worked_example():
    timing = Timing([1000 * n for n in range(1, 102)], cpu_ns=202_000, cpu_cycles=0, watts=2.0)
    row = Result(*"abcdef").record(timing)
    assert (row.time_us, row.mean_us) == (51, 51)
    assert (row.p90_us, row.p99_us) == (91, 100)
    assert (row.cpu_us, row.cpu_cycles) == (2, None)
    assert row.energy_uj == 102
    assert row.ci95_us == pytest.approx(1.98397 * statistics.stdev(range(101)) / 101**0.5, rel=1e-5)
    assert results._critical_t(4) == pytest.approx(2.776445)


def test_welch_s_test_against_worked_examples():
    # Two pairs with equal spreads have two degrees of freedom: p = 1 - t / √(2 + t²).
    t, p = results.welch([0, 2], [6, 8])
    assert (t, p) == pytest.approx((-6 / 2**0.5, 1 - (18 / 20) ** 0.5))
    # Where one has no spread, there is one: p = 1 - 2 atan(t) / π.
    assert results.welch([0, 2], [2, 2, 2]) == pytest.approx((-1, 0.5))
    assert results.welch([1, 1], [2, 2]) is None
    for shift in (1, 300, 3000, 10**6):
        assert 0 <= results.welch([*range(10_000)], [*range(shift, 10_000 + shift)]).p <= 1


def test_a_handshake_s_packets():
    assert [tables.packets([1448, 1449, 80], mtu) for mtu in (576, 1500)] == [7, 4]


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


def test_a_saved_run_of_version_1_opens_whole():
    saved = json.loads(SAVED.read_text())
    assert json.loads(results.load(SAVED.read_bytes()).to_json()) == saved
    assert results.load(SAVED.read_text().encode("utf-16")) == results.load(SAVED.read_bytes())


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
def test_what_is_wrong_with_a_saved_run_is_named_in_one_line(change, cause):
    with pytest.raises(results.RunFileError, match=cause) as refusal:
        results.load(change(SAVED.read_text()).encode())
    assert "\n" not in str(refusal.value)
