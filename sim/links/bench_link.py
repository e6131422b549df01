# SPDX-License-Identifier: Apache-2.0
"""kemcore_link between a host and a stand-in core."""

import random
import zlib

import cocotb

from sim.harness.stand_in_core import StandInCore, answer
from sim.harness.state import differing, snapshot, timing
from testkit.cases import with_bit_flipped
from testkit.frames import BUFFER_BYTES, REFUSAL, request_frame, response_frame

QUIET = 200
each_within_time = cocotb.test(timeout_time=3, timeout_unit="ms")


class Link(StandInCore):
    def __init__(self, dut):
        super().__init__(dut)
        dut.rx_valid_i.value = 0
        self.sent = bytearray()  # to the host

    def each_cycle(self):
        self.dut.tx_ready_i.value = reading = random.random() >= self.stall
        if reading and self.dut.tx_valid_o.value:
            self.sent.append(int(self.dut.tx_byte_o.value))

    async def write(self, data, gap=0):
        for byte in data:
            self.dut.rx_valid_i.value, self.dut.rx_byte_i.value = 1, byte
            await self.edge
            self.dut.rx_valid_i.value, self.dut.rx_byte_i.value = 0, 0
            await self.pause(gap)

    async def settle(self):
        """Returns, and forgets, what reached the core and the host."""
        seen = None
        while seen != len(self.sent):
            seen = len(self.sent)
            await self.pause(QUIET + 50)
        result = self.requests, bytes(self.sent)
        self.requests, self.sent = [], bytearray()
        return result

    async def expect(self, *packets, then=b""):
        frames = b"".join(response_frame(answer(packet)) for packet in packets) + then
        for _ in range(2 * len(frames) + 2000):
            if len(self.sent) < len(frames):
                await self.edge
        assert await self.settle() == (list(packets), frames)


@each_within_time
async def frames_back_to_back_and_between_filler(dut):
    link = await Link.start(dut)
    packets = [random.randbytes(8 * lanes) for lanes in (1, 2, 255, 256, 1, 257, 3)]
    await link.write(b"".join(request_frame(p) + bytes(random.randrange(2)) for p in packets))
    await link.expect(*packets)
    await link.write(request_frame(packets[1]), gap=QUIET - 5)
    await link.expect(packets[1])


def with_one_wrong_bit_in_its_residue(frame, bit):
    """Runs the CRC's register backwards from that bit, over the four bytes of the check."""
    change = 1 << bit
    for _ in range(32):
        change = (change ^ 0xEDB88320) << 1 | 1 if change >> 31 else change << 1
    altered = frame[:-4] + (int.from_bytes(frame[-4:], "little") ^ change).to_bytes(4, "little")
    assert zlib.crc32(altered) ^ zlib.crc32(frame) == 1 << bit
    return altered


@each_within_time
async def a_damaged_request_never_reaches_the_core(dut):
    link = await Link.start(dut)
    packet = b"\x01" + random.randbytes(15)
    good = request_frame(packet)
    damaged = [with_bit_flipped(good, bit) for bit in range(8 * len(good))]
    damaged += [good[:i] + good[i + 1 :] for i in range(len(good))]
    damaged += [good[: i + 1] + good[i:] for i in range(len(good) - 1)]
    damaged += [good[:i] for i in range(1, len(good))]
    damaged += [request_frame(b""), b"AT\r\n", b"\x01" + good, b"\x01" + bytes(2 * QUIET) + good]
    damaged += [with_one_wrong_bit_in_its_residue(good, bit) for bit in range(32)]
    for frame in damaged:
        await link.write(frame)
        assert await link.settle() == ([], REFUSAL), frame.hex()
    await link.write(good)
    await link.expect(packet)


@each_within_time
async def holds_what_it_reports_and_drops_what_overflows(dut):
    link = await Link.start(dut)
    packets = [random.randbytes(length) for length in (4744, BUFFER_BYTES - 4744)]
    link.stall = 1
    await link.write(b"".join(map(request_frame, [*packets, random.randbytes(800)])))
    link.stall = 0
    await link.expect(*packets, then=REFUSAL)

    link.stall = 1  # more frames than there is room for verdicts
    packets = [random.randbytes(8) for _ in range(60)]
    await link.write(b"".join(map(request_frame, packets)))
    await link.pause(2 * QUIET)
    link.stall = 0
    served, sent = await link.settle()
    assert 16 <= len(served) < 60 and served == packets[: len(served)]
    assert sent.removesuffix(REFUSAL) == b"".join(response_frame(answer(p)) for p in served)
    await link.write(request_frame(packets[0]))
    await link.expect(packets[0])


@each_within_time
async def no_timing_and_nothing_left_depends_on_a_frame(dut):
    link = await Link.start(dut)
    link.stall, runs = 0, []
    for _ in range(2):
        await link.reset()
        await link.pause(1100)
        runs.append(states := [])
        for ending in ("whole", "damaged", "abandoned", "reset", "reset while answering"):
            frame = request_frame(random.randbytes(800))
            frame = with_bit_flipped(frame, 99) if ending == "damaged" else frame
            with timing(dut) as traces:
                await link.write(frame[:403] if ending in ("abandoned", "reset") else frame)
                if "reset" in ending:
                    await link.pause(400 if "answering" in ending else 0)
                    await link.reset()
                await link.pause(1500)
            states += [snapshot(dut), traces]
    for state, other in zip(*runs, strict=True):
        assert differing(state, other) == []
