# SPDX-License-Identifier: Apache-2.0
"""The device that KEMCORE_DEVICE names, which is opened once and shared."""

import os
import weakref
from typing import TYPE_CHECKING

from kemcore.device import Device

if TYPE_CHECKING:
    import asyncio

_by_name: dict[str | None, Device] = {}
_openings: "weakref.WeakValueDictionary[object, asyncio.Task[Device]]"  # by loop and name
_openings = weakref.WeakValueDictionary()


def _already_open(name: str | None) -> Device | None:
    device = _by_name.get(name)
    if device and device.closed:
        _by_name.pop(name, None)
        return None
    return device


def or_default(device: Device | None) -> Device:
    if device:
        return device
    name = os.environ.get("KEMCORE_DEVICE")
    return _already_open(name) or _by_name.setdefault(name, Device(name))


async def or_default_async(device: Device | None) -> Device:
    if device:
        return device
    name = os.environ.get("KEMCORE_DEVICE")
    return _already_open(name) or await _join_opening(name)


async def _join_opening(name: str | None) -> Device:
    """Tasks that start together share one self-test, and one time-out."""
    import asyncio  # here, to spare other programs its time

    place = asyncio.get_running_loop(), name
    opening = _openings.get(place)
    if opening is None or opening.done():
        opening = asyncio.create_task(_open(name))
        _openings[place] = opening
    return await asyncio.shield(opening)


async def _open(name: str | None) -> Device:
    return _by_name.setdefault(name, await Device.open_async(name))
