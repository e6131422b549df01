# SPDX-License-Identifier: Apache-2.0
"""Programs that hold resident keys on $KEMCORE_DEVICE as they end, for test_ending.py."""

import multiprocessing
import os
import signal
import sys
import threading
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import kemcore

kept = []


def keep_a_key():
    kept.append(kemcore.ResidentPrivateKey.generate())


def keep_a_key_from_a_thread():
    with ThreadPoolExecutor(1) as threads:
        threads.submit(keep_a_key).result()


def use_a_key_after_the_main_thread():
    def use():
        threading.main_thread().join()
        try:
            kept[0].decapsulate(bytes(1088))
        except kemcore.KeyGoneError:
            os._exit(1)

    keep_a_key()
    threading.Thread(target=use).start()


def keep_a_key_and_wait(ready):
    keep_a_key()
    ready.set()
    while True:
        signal.pause()


def terminate_a_child():
    keep_a_key()
    child = multiprocessing.get_context("fork").Process(target=signal.pause)
    child.start()
    child.terminate()
    child.join()
    assert child.exitcode == -signal.SIGTERM
    kept[0].decapsulate(bytes(1088))


def handle_sigterm_itself():
    keep_a_key()
    signal.signal(signal.SIGTERM, lambda *_: None)
    signal.raise_signal(signal.SIGTERM)
    kept[0].decapsulate(bytes(1088))


def run_to_its_end(context, target):
    worker = context.Process(target=target)
    worker.start()
    worker.join()
    assert worker.exitcode == 0, target


def workers(method):
    context = multiprocessing.get_context(method)
    device = kemcore.PrivateKey.generate().device

    def assert_all_free(after):
        assert device.info().slots_in_use == 0, after

    with ProcessPoolExecutor(1, context) as executor:
        executor.submit(keep_a_key).result()
        assert device.info().slots_in_use == 1
    assert_all_free("an executor")

    with context.Pool(1) as pool:
        pool.apply(keep_a_key_from_a_thread)
        pool.apply_async(signal.pause)
    assert_all_free("a pool")

    ready = context.Event()
    worker = context.Process(target=keep_a_key_and_wait, args=(ready,))
    worker.start()
    ready.wait()
    worker.terminate()
    worker.join()
    assert worker.exitcode == -signal.SIGTERM
    assert_all_free("terminate()")

    run_to_its_end(context, use_a_key_after_the_main_thread)
    assert_all_free("a thread")

    if method == "fork":
        run_to_its_end(context, terminate_a_child)
        run_to_its_end(context, handle_sigterm_itself)
        assert_all_free("a worker with its own signals")


def pool_that_loads_on_import(method):
    with multiprocessing.get_context(method).Pool(1) as pool:
        pool.apply(os.getpid)
        pool.apply_async(signal.pause)
    run_to_its_end(multiprocessing.get_context(method), os.getpid)


if __name__ == "__main__":
    globals()[sys.argv[1]](sys.argv[2])
elif sys.argv[1] == "pool_that_loads_on_import":
    keep_a_key()
