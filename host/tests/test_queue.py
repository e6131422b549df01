# SPDX-License-Identifier: Apache-2.0
"""Calls from many threads and processes travel together, and fail together."""

import ctypes
import select
import statistics
from concurrent.futures import ThreadPoolExecutor

import pytest

from host.tests.errors import fails_with
from kemcore import library
from kemcore.device import Device, ParameterSet
from kemcore.errors import Status
from testkit.reference import SETS
from testkit.udp_board import UdpBoard

ALG, KEM = ParameterSet.ML_KEM_768, SETS[1]


def test_16_threads_keep_12_requests_in_flight(rng):
    ek, dk = KEM.keygen(rng.randbytes(64))
    pairs = [KEM.encaps(ek, rng.randbytes(32)) for _ in range(16 * 12)]
    with UdpBoard() as board, Device(board.name) as device, ThreadPoolExecutor(16) as pool:
        key = device.load_dk(ALG, dk)
        board.forget_counts()
        board.latency_s = 0.03
        secrets = list(pool.map(lambda pair: device.decaps(ALG, key, pair[1]), pairs))
        assert secrets == [secret for secret, _ in pairs]
        assert max(board.in_flight) == 16
