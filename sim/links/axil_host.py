# SPDX-License-Identifier: Apache-2.0
"""A host on the registers of docs/links.md, through cocotbext-axi's bus master."""

import struct

from cocotbext.axi import AxiResp

from testkit.frames import BUFFER_BYTES

IDENTITY, STATUS, CONTROL, REQUEST, RESPONSE = range(0, 20, 4)
ACTIONS = 0x18
OPEN, SEND = 1, 2


class AxilHost:
    def __init__(self, bus, irq):
        self.bus, self.irq = bus, irq
        for side in (bus.write_if, bus.read_if):
            side.log.setLevel("WARNING")

    async def status(self):
        """Whether it is open, and the bytes of the response at hand."""
        is_open, units, words = struct.unpack("<BBH", (await self.bus.read(STATUS, 4)).data)
        assert 256 * units == BUFFER_BYTES
        return is_open, 4 * words

    async def open(self):
        await self.bus.write_dword(CONTROL, OPEN)
        while not (await self.status())[0]:
            pass

    async def write(self, data, send=True):
        for at in range(0, len(data), 4):
            assert (await self.bus.write(REQUEST, data[at : at + 4])).resp == AxiResp.OKAY
        if send:
            await self.bus.write_dword(CONTROL, SEND)

    async def read(self, limit=None):
        while not (length := (await self.status())[1]):
            pass
        assert self.irq.value
        words = range(length // 4)[:limit]
        return b"".join([(await self.bus.read(RESPONSE, 4)).data for _ in words])
