# SPDX-License-Identifier: Apache-2.0
"""`tap_board.py VECTORS FOLDER`, in its own network namespace: Linux meets the RTL on a TAP."""

import contextlib
import fcntl
import os
import random
import select
import struct
import subprocess
import sys
import threading
from pathlib import Path

from host.tests.link_checks import check_nist_vectors
from kemcore import Device
from kemcore.frames import with_fcs
from testkit.sealed import BOARD, HOST, Wired

TUNSETIFF, TAP_WITHOUT_HEADER = 0x400454CA, 0x1002


def bridge(tap, board):
    idle = 0
    while True:
        while select.select([tap], [], [], None if idle > 30 else 0)[0]:
            board.send_frame(with_fcs(os.read(tap, 2048)))
            idle = 0
        board.run(1000)
        idle += 1
        for frame in board.take_frames():
            assert with_fcs(frame[:-4]) == frame
            with contextlib.suppress(BlockingIOError):
                os.write(tap, frame[:-4])
            idle = 0


def main(vectors, folder):
    assert not subprocess.check_output(["ip", "route"]), "this is no new namespace"
    tap = os.open("/dev/net/tun", os.O_RDWR)
    fcntl.ioctl(tap, TUNSETIFF, struct.pack("16sH22x", b"board0", TAP_WITHOUT_HEADER))
    subprocess.run(
        f"ip address add {HOST[0]}/24 dev board0 && ip link set board0 up", shell=True, check=True
    )
    (wired := Wired(random.Random(1))).pair()
    (pairing := folder / "pairing").write_text(
        f"kemcore-pairing 1 address {BOARD} key {wired.pairing_key.hex()}"
    )
    pairing.chmod(0o600)
    threading.Thread(target=bridge, args=(tap, wired.board), daemon=True).start()

    for size in (56, 1, 1472):
        subprocess.run(["ping", "-c2", "-i0.2", "-W60", f"-s{size}", BOARD], check=True)
    with Device(f"udp:{BOARD}@{pairing}") as device:
        check_nist_vectors(device, vectors, every_case=True)
        print(device.info().keygens, "keygens", flush=True)
    os._exit(0)  # the bridge is still inside the simulator


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
