# SPDX-License-Identifier: Apache-2.0
"""Which of a CPU's operations each of the device's stands against."""

# A key that is bytes is already imported, so its one figure also serves for a resident key. And a
# CPU has no link to spare, so it keeps dk, in either form, where the device is sent the seed.
_ON_A_CPU = {
    "encaps_resident": ("encaps", "encaps_resident"),
    "decaps_resident": ("decaps", "decaps_resident"),
    "keygen_public": ("keygen",),
    "decaps_seed": ("decaps", "decaps_resident"),
}


def counterparts(operation: str) -> tuple[str, ...]:
    """The closest comes last."""
    return _ON_A_CPU.get(operation, (operation,))
