# SPDX-License-Identifier: Apache-2.0
"""The awaitable twins of the key operations."""

import asyncio
import os
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import kemcore
from kemcore import Device, PrivateForm, PrivateKey, PublicKey, ResidentPrivateKey
from testkit.model import Op
from testkit.reference import SETS
from testkit.udp_board import UdpBoard

KEM = SETS[1]
SEED = bytes(range(64))
EK, DK = KEM.keygen(SEED)
SECRET, C = KEM.encaps(EK, bytes(32))
PATIENCE_S = 60  # after which a test has hung
FOR_EVER = 10**9  # as UdpBoard.holds_until


def run(coroutine):
    return asyncio.run(asyncio.wait_for(coroutine, PATIENCE_S))


async def until(condition):
    while not condition():
        await asyncio.sleep(0.001)


def open_descriptors():
    return len(list(Path("/proc/self/fd").iterdir()))


@pytest.fixture
def udp():
    with UdpBoard() as board, Device(board.name, timeout=PATIENCE_S) as board.device:
        board.key = PrivateKey.from_seed_bytes(SEED, device=board.device)
        board.forget_counts()
        yield board
        board.holds_until = 0


async def exchange(key):
    secret, c = await key.public_key().encapsulate_async()
    return await key.decapsulate_async(c) == secret


def test_every_twin():
    async def main():
        async with await Device.open_async("cpu") as cpu:
            key = await PrivateKey.from_seed_bytes_async(SEED, device=cpu)
            public = await PublicKey.from_public_bytes_async(EK, device=cpu)
            assert key.public_key() == public == await kemcore.load_public_key_async(EK, device=cpu)
            for form in PrivateForm:
                file = await key.private_bytes_async(form=form)
                loaded = await kemcore.load_private_key_async(file, device=cpu)
                assert await loaded.decapsulate_async(C) == SECRET

            async with await key.resident_async() as one, await public.resident_async() as two:
                secret, c = await two.encapsulate_async()
                assert await one.decapsulate_async(c) == KEM.decaps(DK, c) == secret
                third = await ResidentPrivateKey.generate_async(device=cpu)
            assert await exchange(third)
            assert (await cpu.info_async()).used_slots == (2,)
            await third.erase_async()
            with pytest.raises(kemcore.KeyGoneError):
                await third.decapsulate_async(C)

            kept = [await key.resident_async() for _ in range(3)]
            await cpu.erase_slot_async(1)
            assert cpu.info().used_slots == (0, 2)
            await cpu.erase_all_async()
            await cpu.selftest_async()
            assert cpu.info().used_slots == ()
            with pytest.raises(kemcore.InvalidKeyError):
                await PublicKey.from_public_bytes_async(b"\xff" * len(EK), device=cpu)
        assert cpu.closed
        await kept[0].erase_async()

    run(main())


def test_batches_keep_their_order_and_their_errors():
    async def main(cpu):
        keys = await kemcore.generate_batch_async(150, kemcore.ML_KEM_512, device=cpu)
        sent = await kemcore.encapsulate_batch_async(key.public_key() for key in keys)
        pairs = [(key, c) for key, (_, c) in zip(keys, sent, strict=True)]
        with pytest.raises(kemcore.BatchError, match="1 of 151 items failed; item 0") as caught:
            await kemcore.decapsulate_batch_async([(keys[0], b""), *pairs])
        assert caught.value.results[1:] == [secret for secret, _ in sent]
        assert await kemcore.decapsulate_batch_async([]) == []

    with Device("cpu") as cpu:
        run(main(cpu))


def test_a_large_batch_does_not_starve_a_task(udp):
    async def main():
        batch = asyncio.create_task(kemcore.decapsulate_batch_async([(udp.key, C)] * 2000))
        await until(lambda: udp.in_flight)
        await udp.key.public_key().encapsulate_async()
        assert udp.opcodes[Op.DECAPS_SEED] < 1000
        batch.cancel()

    run(main())


def test_a_dead_link_fails_the_rest_of_a_batch_at_once():
    with UdpBoard() as board, Device(board.name, timeout=0.5) as device:
        board.is_up = False
        with pytest.raises(kemcore.BatchError, match="20000 of 20000") as caught:
            run(kemcore.generate_batch_async(20_000, device=device))
    assert all(isinstance(error, kemcore.LinkError) for error in caught.value.results)


def test_tasks_that_start_together_open_the_default_device_once(udp, monkeypatch):
    async def main():
        return await asyncio.gather(*(PrivateKey.generate_async() for _ in range(8)))

    monkeypatch.setenv("KEMCORE_DEVICE", udp.name)
    (device,) = {key.device for key in run(main())}
    device.close()
    assert udp.opcodes[Op.KEYGEN] == len(SETS), "which one self-test has"


def test_64_tasks_have_24_requests_in_flight_on_one_thread(udp):
    async def main():
        threads = len(list(Path("/proc/self/task").iterdir()))
        udp.holds_until = FOR_EVER
        calls = asyncio.gather(*(udp.key.decapsulate_async(C) for _ in range(64)))
        await until(lambda: len(udp.in_flight) >= 24)
        assert len(list(Path("/proc/self/task").iterdir())) <= threads + 1
        udp.holds_until = 0
        assert await calls == [SECRET] * 64

    run(main())
    assert max(udp.in_flight) >= 24


def test_loops_in_several_threads_share_a_device_and_leave_no_descriptor():
    async def many(key):
        for _ in range(20):
            assert all(await asyncio.gather(*(exchange(key) for _ in range(5))))

    before = open_descriptors()
    with Device("cpu") as cpu, ThreadPoolExecutor(4) as pool:
        keys = kemcore.generate_batch(4, device=cpu)
        list(pool.map(lambda key: run(many(key)), keys))
    assert open_descriptors() <= before


def test_a_forked_child_awaits_its_own_jobs_while_its_parent_s_are_pending():
    def in_child(key):
        status = 1
        try:
            with ThreadPoolExecutor(1) as pool:  # this thread counts as running the parent's loop
                status = int(not pool.submit(run, exchange(key)).result())
            key.device.close()
        finally:
            os._exit(status)

    async def main(key):
        calls = asyncio.gather(*(key.decapsulate_async(C) for _ in range(100)))
        await asyncio.sleep(0)
        if (child := os.fork()) == 0:
            in_child(key)
        assert os.waitpid(child, 0)[1] == 0
        assert await calls == [SECRET] * 100

    with Device("cpu") as cpu:
        run(main(PrivateKey.from_seed_bytes(SEED, device=cpu)))


@pytest.mark.parametrize("from_a_thread", [False, True])
def test_closing_the_device_ends_the_tasks_that_wait(udp, from_a_thread):
    async def main():
        udp.holds_until = FOR_EVER
        calls = [asyncio.create_task(udp.key.decapsulate_async(C)) for _ in range(50)]
        await until(lambda: udp.in_flight)
        if from_a_thread:
            threading.Thread(target=udp.device.close).start()
        else:
            udp.device.close()
        for call in [*calls, udp.key.decapsulate_async(C)]:
            with pytest.raises(ValueError, match="closed"):
                await call

    run(main())


def test_cancelled_tasks_send_no_more_and_disturb_no_other(udp, rng):
    async def main():
        sent = [KEM.encaps(EK, rng.randbytes(32)) for _ in range(10)] * 30
        udp.holds_until = FOR_EVER
        calls = [asyncio.create_task(udp.key.decapsulate_async(c)) for _, c in sent]
        await until(lambda: udp.in_flight)
        kept = rng.sample(range(len(calls)), 30)
        cancelled = [call for index, call in enumerate(calls) if index not in kept]
        for call in cancelled:
            call.cancel()
        await asyncio.wait(cancelled)
        udp.holds_until = 0
        assert [await calls[index] for index in kept] == [sent[index][0] for index in kept]
        assert udp.opcodes[Op.DECAPS_SEED] < len(calls) / 2

    run(main())


def test_a_cancelled_load_leaves_no_key(udp, monkeypatch):
    def respond(request, usually=udp.model.respond):
        if request[0] == Op.LOAD_SEED:
            udp.holds_until = FOR_EVER
        return usually(request)

    async def main():
        load = asyncio.create_task(udp.key.resident_async())
        await until(lambda: any(udp.model.slots))
        load.cancel()
        await asyncio.wait([load])
        info = asyncio.create_task(udp.device.info_async())
        await asyncio.sleep(0.01)  # for it to get ahead of the erase, if it could
        udp.holds_until = 0
        assert (await info).slots_in_use == 0

    monkeypatch.setattr(udp.model, "respond", respond)
    run(main())
