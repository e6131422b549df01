# SPDX-License-Identifier: Apache-2.0
"""Key exchanges on $KEMCORE_DEVICE from many asyncio tasks, whose requests travel together."""

import asyncio

import kemcore

TASKS = 16


async def exchange(device: kemcore.Device) -> bool:
    private = await kemcore.PrivateKey.generate_async(device=device)
    secret, ciphertext = await private.public_key().encapsulate_async()
    return await private.decapsulate_async(ciphertext) == secret


async def main() -> None:
    async with await kemcore.Device.open_async() as device:
        agreements = await asyncio.gather(*(exchange(device) for _ in range(TASKS)))
    print(f"{sum(agreements)} of {TASKS} secrets agree, on {device.name}")


asyncio.run(main())
