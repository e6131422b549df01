# SPDX-License-Identifier: Apache-2.0
"""A host's side of the UART's and SPI's pins, in cocotb."""


def uart_bits(data, stop=1):
    return [level for byte in data for level in (0, *(byte >> i & 1 for i in range(8)), stop)]


async def spi_bytes(dut, data, half_period, bits=8):
    """Clocks the first `bits` of each byte out, and returns what MISO gave. Leaves chip select."""
    got = bytearray(len(data))
    for index, byte in enumerate(data):
        for bit in range(7, 7 - bits, -1):
            dut.mosi_i.value = byte >> bit & 1
            await half_period
            level = int(dut.miso_o.value)
            got[index] |= level << bit
            dut.sck_i.value = 1
            await half_period
            assert dut.cs_ni.value or dut.miso_o.value == level, "MISO changed early"
            dut.sck_i.value = 0
    return got
