# SPDX-License-Identifier: Apache-2.0
"""Encrypts a message to a public key with ML-KEM and AES-GCM. Needs `pip install cryptography`.

Anyone who has the public key can make such a message, so it does not say who sent it.
"""

import sys

from cryptography.hazmat.primitives.ciphers.aead import AESGCM

import kemcore

NONCE = bytes(12)  # safe only because each secret encrypts one message


def encrypt(recipient: kemcore.PublicKey, message: bytes) -> bytes:
    secret, capsule = recipient.encapsulate()
    return capsule + AESGCM(secret).encrypt(NONCE, message, None)


def decrypt(key: kemcore.DecapsulationKey, sealed: bytes) -> bytes:
    """Raises cryptography's InvalidTag if any of it was altered."""
    capsule, rest = sealed[: key.alg.ciphertext_bytes], sealed[key.alg.ciphertext_bytes :]
    return AESGCM(key.decapsulate(capsule)).decrypt(NONCE, rest, None)


if __name__ == "__main__":
    private = kemcore.PrivateKey.generate()  # on $KEMCORE_DEVICE
    sealed = encrypt(private.public_key(), " ".join(sys.argv[1:]).encode())
    print(f"{len(sealed)} bytes hold: {decrypt(private, sealed).decode()}")
