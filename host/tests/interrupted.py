# SPDX-License-Identifier: Apache-2.0
"""Programs that wait for a device until Ctrl-C, for test_interrupts.py.

Their time-out is an hour, so one that missed the signal would hang its test.
"""

import asyncio
import signal
import sys
import threading

import kemcore
from kemcore import errands

NAME = sys.argv[2]
CIPHERTEXT = bytes(1088)


def open_device():
    return kemcore.Device(NAME, timeout=3600)


def tell_the_test():
    """It then stalls the device, or lets it go on."""
    print(flush=True)
    input()


def press_ctrl_c_soon():
    main = threading.main_thread().ident
    threading.Timer(0.1, signal.pthread_kill, (main, signal.SIGINT)).start()


def each_call_and_go_on():
    with open_device() as device:
        key = kemcore.PrivateKey.generate(device=device)
        secret, c = key.public_key().encapsulate()
        tell_the_test()
        for call in [
            lambda: key.decapsulate(CIPHERTEXT),
            lambda: kemcore.decapsulate_batch([(key, CIPHERTEXT)] * 100),
            lambda: asyncio.run(key.decapsulate_async(CIPHERTEXT)),
            key.resident,
            device.info,
            open_device,
        ]:
            try:
                press_ctrl_c_soon()
                call()
                sys.exit("it was not interrupted")
            except KeyboardInterrupt:
                pass
        tell_the_test()
        assert key.decapsulate(c) == secret
        assert device.info().slots_in_use == 0


def end_while_opening():
    tell_the_test()
    press_ctrl_c_soon()
    open_device()


def end_in_a_call():
    with open_device() as device:
        tell_the_test()
        try:
            press_ctrl_c_soon()
            kemcore.generate_batch(100, device=device)
        except KeyboardInterrupt:
            sys.exit(130)


def end_with_resident_keys():
    errands.PATIENCE_S = 0.1
    with open_device() as device, kemcore.ResidentPrivateKey.generate(device=device) as key:
        other = key.public_key().resident()
        tell_the_test()
        press_ctrl_c_soon()
        other.encapsulate()


def exit_with_resident_keys():
    try:
        end_with_resident_keys()
    except KeyboardInterrupt:
        sys.exit(130)


def end_in_a_load():
    errands.PATIENCE_S = 3600
    kemcore.ResidentPrivateKey.generate(device=open_device())


signal.signal(signal.SIGINT, signal.default_int_handler)  # even in a background job
globals()[sys.argv[1]]()
