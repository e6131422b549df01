"""`make throughput`: ML-KEM-768 in batches, by the real library at the simulated RGMII pins."""

import json
import random

from kemcore.benchmark.projection import build_facts
from kemcore.cycles import OPERATIONS
from kemcore.device import Call, ParameterSet
from kemcore.simulated_board import CLOCK_MHZ
from testkit.network import Network
from testkit.reference import SETS

ALG, KEM = ParameterSet.ML_KEM_768, SETS[1]


def per_second(network, device, operation, count):
    """In simulated time, from before the first request until the last answer has been taken."""
    rng = random.Random(operation)
    ek, dk = KEM.keygen(rng.randbytes(64))
    key = device.load_dk(ALG, dk)
    if operation == "keygen":
        seeds = [rng.randbytes(64) for _ in range(count)]
        calls, expected = (
            [Call.keygen_from_seed(ALG, s) for s in seeds],
            [[*KEM.keygen(s)] for s in seeds],
        )
    elif operation.startswith("decaps"):
        pairs = [KEM.encaps(ek, rng.randbytes(32)) for _ in range(count)]
        calls = [Call.decaps(ALG, key if "resident" in operation else dk, c) for _, c in pairs]
        expected = [[secret] for secret, _ in pairs]
    else:
        calls, expected = (
            [Call.encaps(ALG, key if "resident" in operation else ek) for _ in range(count)],
            None,
        )

    start = network.now_us
    results = device.run_batch(calls)
    rate = 1e6 * count / (network.now_us - start)
    assert results == (expected or [[c, KEM.decaps(dk, c)] for c, _ in results])
    device.erase(key)
    return round(rate)


def main():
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
