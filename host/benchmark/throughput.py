# SPDX-License-Identifier: Apache-2.0
"""`make throughput`: ML-KEM-768 in batches, by the real library at the simulated RGMII pins."""

import json
import random
from typing import Any

from kemcore.benchmark.projection import build_facts
from kemcore.cycles import OPERATIONS
from kemcore.device import Call, Device, ParameterSet
from kemcore.library import Key
from kemcore.simulated_board import CLOCK_MHZ
from testkit.network import Network
from testkit.reference import SETS

ALG, KEM = ParameterSet.ML_KEM_768, SETS[1]


def _calls(
    operation: str, count: int, key: Key, ek: bytes, dk: bytes
) -> tuple[list[Call], list[list[bytes]] | None]:
    """With their results, where those are known beforehand."""
    rng = random.Random(operation)
    is_resident = operation.endswith("resident")
    if operation == "keygen":
        seeds = [rng.randbytes(64) for _ in range(count)]
        calls = [Call.keygen_from_seed(ALG, seed) for seed in seeds]
        return calls, [[*KEM.keygen(seed)] for seed in seeds]
    if operation.startswith("decaps"):
        pairs = [KEM.encaps(ek, rng.randbytes(32)) for _ in range(count)]
        calls = [Call.decaps(ALG, key if is_resident else dk, c) for _, c in pairs]
        return calls, [[secret] for secret, _ in pairs]
    return [Call.encaps(ALG, key if is_resident else ek) for _ in range(count)], None


def per_second(network: Network, device: Device, operation: str, count: int) -> int:
    """In simulated time, from before the first request until the last answer has been taken."""
    ek, dk = KEM.keygen(random.Random(operation).randbytes(64))
    key = device.load_dk(ALG, dk)
    calls, expected = _calls(operation, count, key, ek, dk)

    start = network.now_us
    results: list[Any] = device.run_batch(calls)
    rate: float = 1e6 * count / (network.now_us - start)
    assert results == (expected or [[c, KEM.decaps(dk, c)] for c, _ in results])
    device.erase(key)
    return round(rate)


def main() -> None:
    report = build_facts()["boards"]["ecpix5"]
    assert report["clock_mhz"] == CLOCK_MHZ, "the model's clock is not the bitstream's"
    print(f"Simulated at the RGMII pins, with the core at {CLOCK_MHZ} MHz and Ethernet at 125.")
    print(f"Assumed: {Network.ONE_WAY_US} us each way on the network, and a host that takes")
    print(f"{Network.DATAGRAM_US} us a datagram and {Network.WAKING_US} us to wake.")
    print("Every result is checked against the C reference.")
    if report["stale"]:
        print("STALE: ecpix5's report no longer matches its sources, so that clock is unproven.")
    rates = {}
    with (network := Network()).open() as device:
        for operation in OPERATIONS:
            count = 4096 if operation == "decaps_resident" else 1024
            rates[f"{operation}_per_s"] = rate = per_second(network, device, operation, count)
            print(f"ML-KEM-768 {operation:16}{rate:7,} a second, over {count:,}", flush=True)
        assert device.info().retries == 0
    print(json.dumps({**rates, "clock_mhz": CLOCK_MHZ, "figure": "simulated"}))


if __name__ == "__main__":
    main()
