# SPDX-License-Identifier: Apache-2.0
"""The benchmark's statistics, its verdicts, and the saved runs that it reads."""

import csv
import dataclasses
import json
import random
import statistics

import pytest

from host.tests.benchmark_runs import ALG, SAVED
from kemcore.benchmark import inference, results, tables, verdicts
from kemcore.benchmark.comparison import Comparison
from kemcore.benchmark.native import Exchanges, KeyPair, Operation
from kemcore.benchmark.results import Result, Run
from kemcore.benchmark.timing import Limits, Plan, Timing, measure
from kemcore.benchmark.tls_study import projected_handshake


def test_a_row_s_statistics_against_a_worked_example():
    timing = Timing([1000 * n for n in range(1, 102)], cpu_ns=202_000, cpu_cycles=0, watts=2.0)
    row = Result(*"abcdef").record(timing)
    assert (row.time_us, row.mean_us) == (51, 51)
    assert (row.p90_us, row.p99_us) == (91, 100)
    assert (row.cpu_us, row.cpu_cycles) == (2, None)
    assert row.energy_uj == 102
    assert row.ci95_us == pytest.approx(1.98397 * statistics.stdev(range(101)) / 101**0.5, rel=1e-5)
    assert inference.critical_t(4) == pytest.approx(2.776445)


def test_welch_s_test_against_worked_examples():
    # Two pairs with equal spreads have two degrees of freedom: p = 1 - t / √(2 + t²).
    t, p = inference.welch([0, 2], [6, 8])
    assert (t, p) == pytest.approx((-6 / 2**0.5, 1 - (18 / 20) ** 0.5))
    # Where one has no spread, there is one: p = 1 - 2 atan(t) / π.
    assert inference.welch([0, 2], [2, 2, 2]) == pytest.approx((-1, 0.5))
    assert inference.welch([1, 1], [2, 2]) is None
    for shift in (1, 300, 3000, 10**6):
        assert 0 <= inference.welch([*range(10_000)], [*range(shift, 10_000 + shift)]).p <= 1


def drifting_pair(rng, ratio):
    """A hundred samples each, in rounds whose speed they share, and with a whim of each round."""
    sides = ([], [])
    for _ in range(20):
        speed = rng.choice((1, 1.6))
        for side, scale in zip(sides, (ratio, 1), strict=True):
            level = 10_000 * scale * speed * rng.gauss(1, 0.03)
            side += [int(level * rng.lognormvariate(0, 0.01)) for _ in range(5)]
    return sides


def test_a_ratio_s_interval_holds_the_truth_though_samples_come_in_rounds(monkeypatch):
    monkeypatch.setattr(inference, "_RESAMPLES", 100)
    rng = random.Random(1)
    intervals = []
    for _ in range(100):
        above, below = drifting_pair(rng, 2)
        ratio = statistics.median(above) / statistics.median(below)
        intervals.append(inference.ratio_interval(ratio, above, below))
    inference._resampled_medians.cache_clear()
    assert sum(low <= 2 <= high for low, high in intervals) >= 90
    assert statistics.median(high / low for low, high in intervals) < 1.2


def test_a_projected_handshake_s_interval_has_the_noise_of_the_operations_that_it_replaces():
    plain = Result(*"abcdef").record(Timing([500_000] * 20, 0, 0, None))
    noisy = [*range(90_500, 110_000, 1000)]
    row = projected_handshake(plain, [[100_000] * 20], "link", device_us=50)
    assert row.time_us == pytest.approx(450)
    assert row.speedup_low == row.speedup == row.speedup_high == 500 / 450

    assert tables.shows_a_difference(projected_handshake(plain, [noisy], "link", device_us=80))
    assert not tables.shows_a_difference(projected_handshake(plain, [noisy], "link", device_us=97))


@pytest.mark.parametrize("way", [{"workers": 4}, {"batch": 4}])
def test_compare_gives_an_interval_for_the_ratio_of_two_rates(way):
    def run(*samples_ns):
        return Run({}, [], [Result(*"abcdef", **way).record_rate([*samples_ns])])

    runs = {
        "first": run(980, 1010, 1000, 990, 9000),
        "later": run(1960, 2020, 2000, 1980, 2040),
    }
    *_, last = csv.DictReader(Comparison(runs).to_csv().splitlines())
    assert float(last["times_first"]) == pytest.approx(2)
    assert float(last["times_first_low"]) < 2 < float(last["times_first_high"])


@pytest.mark.parametrize(
    ("ends", "text"),
    [
        ((1.5, 1.75), "1.50 to 1.75"),
        ((1.1291, 1.1327), "1.129 to 1.133"),
        ((1.0003, 1.02), "1.0003 to 1.0200"),
        ((0.98, 0.99996), "0.98000 to 0.99996"),
        ((2.0, 2.0), "2.00 to 2.00"),
    ],
)
def test_an_interval_is_not_rounded_to_nothing_or_to_1(ends, text):
    assert tables.interval(*ends) == text


def test_contestants_take_turns():
    order = []

    def plan(name):
        note = Operation.in_python(name, lambda _: order.append(name))
        return Plan(Exchanges([KeyPair()] * 50, 0, 0), note)

    timings = measure([plan("a"), plan("b")], Limits(200, 3600))
    assert [len(timing.samples_ns) for timing in timings] == [200, 200]
    assert "".join(order).count("ab") >= 10


def offloaded(operation, speedup, *interval):
    row = Result("mlkem", ALG.label, operation, "udp", "measured", "accelerated", link_bytes=1)
    row.speedup = speedup
    row.speedup_low, row.speedup_high = interval or (None, None)
    return row


def test_nobody_wins_by_a_margin_that_is_not_shown():
    draws = [offloaded("keygen", 1.004), offloaded("encaps", 1.2, 0.9, 1.6)]
    run = Run({}, [], draws)
    assert [*verdicts.verdicts(run)][-1] == "udp, measured: no difference shown in every operation."
    assert verdicts.answer(run)[0].startswith("Nothing, for speed")

    run.results.append(offloaded("decaps_seed", 1.5, 1.4, 1.6))
    assert verdicts.answer(run)[0].startswith("Over udp, offload Decaps from a seed: 1.50 times")


def test_a_flight_that_outgrows_tcp_s_first_window_takes_another_trip():
    def trips(server_bytes):
        row = Result(*"abcdef", flight_bytes=[100, server_bytes, 80])
        return round(tables.handshake_ms(row, 1000, 576) / 1000)

    assert [trips(packets * 524) for packets in (10, 11, 30, 31)] == [2, 3, 3, 4]


def test_a_handshake_s_packets():
    assert [tables.packets([1448, 1449, 80], mtu) for mtu in (576, 1500)] == [7, 4]


def test_a_mixed_verdict_gives_each_sides_wins():
    rows = [
        Result(
            "mlkem", ALG.label, str(n), "udp", "measured", "accelerated", speedup=n, link_bytes=1
        )
        for n in (0.25, 0.5, 1.5, 2.0, 3.0)
    ]
    assert [*verdicts.verdicts(Run({}, [], rows))][-1] == (
        "udp, measured: offloading wins 3 of 5 operations, by 1.50 to 3.00 times; "
        "the CPU wins 2 of 5 operations, by 2.00 to 4.00 times."
    )


def test_compare_gives_a_batch_s_time_for_one_operation():
    row = Result("host", ALG.label, "decaps_resident", "udp", "measured", "accelerated", batch=512)
    runs = {str(n): Run({}, [], [dataclasses.replace(row, per_second=n)]) for n in (8e4, 4e4)}
    assert next(Comparison(runs).tables()).rows[0][-3:] == ["12.5", "25.0", "2.00"]


def test_a_saved_run_of_version_1_opens_whole():
    saved = json.loads(SAVED.read_text())
    assert json.loads(results.load(SAVED.read_bytes()).to_json()) == saved | {"version": 2}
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
            lambda text: text.replace('"version": 1', '"version": 3'),
            "version 3, and this kemcore reads up to 2",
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


def test_a_measured_batch_must_win_clearly_too():
    def answer(low):
        batch = Result("host", ALG.label, "decaps_resident", "udp", "measured", "accelerated")
        vars(batch).update(per_second=1, speedup=1.1, speedup_low=low, speedup_high=1.2)
        return verdicts.answer(Run({}, [], [offloaded("decaps", 0.1), batch]))[0]

    assert answer(0.99).startswith("Nothing") and answer(1.01).startswith("In batches over udp")


def test_compare_matches_a_board_on_another_port():
    def run(port, us):
        return Run({}, [], [dataclasses.replace(offloaded("keygen", 1), on=port, time_us=us)])

    runs = {"a": run("uart:/dev/ttyUSB0", 10.0), "b": run("uart:/dev/ttyUSB1", 30.0)}
    ((*_, ratio),) = next(Comparison(runs).tables()).rows
    assert ratio == "3.00"
