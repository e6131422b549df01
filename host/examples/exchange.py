# SPDX-License-Identifier: Apache-2.0
"""Key exchanges on $KEMCORE_DEVICE: one alone, then a batch on a resident key."""

import kemcore

with kemcore.Device() as device:
    private = kemcore.PrivateKey.generate(kemcore.ML_KEM_768, device=device)
    secret, ciphertext = private.public_key().encapsulate()
    assert private.decapsulate(ciphertext) == secret

    sent = kemcore.encapsulate_batch([private.public_key()] * 10)
    with private.resident() as resident:
        received = kemcore.decapsulate_batch((resident, ciphertext) for _, ciphertext in sent)
    assert received == [secret for secret, _ in sent]

    info = device.info()
    print(f"{info.decapsulations} secrets agree, on {info.name}")
