# SPDX-License-Identifier: Apache-2.0
"""Answers that were computed with kyber-py and checked with OpenSSL."""

import hashlib


def accumulated_digest(device, alg, iterations):
    stride = 96 + alg.ciphertext_bytes
    inputs, outputs = hashlib.shake_128().digest(iterations * stride), hashlib.shake_128()
    for start in range(0, len(inputs), stride):
        ek, dk = device.keygen_from_seed(alg, inputs[start : start + 64])
        secret, c = device.encaps_for_testing(alg, ek, inputs[start + 64 : start + 96])
        assert device.decaps(alg, dk, c) == secret
        rejected = device.decaps(alg, dk, inputs[start + 96 : start + stride])
        outputs.update(ek + dk + c + secret + rejected)
    return outputs.hexdigest(32)


# After so many iterations.
ACCUMULATED = {
    (512, 1000): "9144b1054d29546b0f7fdd2e48dbb6d68c573dd468845c5e97eb2dba77a8f1e9",
    (768, 1000): "5706194c22e3e0977b570e636de7364abce0609b341433cc4eb48062080b7c76",
    (1024, 1000): "df23d235ef494a38b2de2deda2704bb1312dd88ef6987ec4fc6f08fe5963ed7f",
    (512, 10_000): "705dcffc87f4e67e35a09dcaa31772e86f3341bd3ccf1e78a5fef99ae6a35a13",
    (768, 10_000): "f959d18d3d1180121433bf0e05f11e7908cf9d03edc150b2b07cb90bef5bc1c1",
    (1024, 10_000): "e3bf82b013307b2e9d47dde791ff6dfc82e694e6382404abdb948b908b75bad5",
}

# Keys with a matrix entry that reads this many bytes of SHAKE128: exactly three blocks, the first
# three bytes of a fourth, and the most found. Then d, padded with zeros, and K for z = m = 0.
UNLUCKY_SEEDS = [
    (512, 504, "08000000", "55835aceaa68ea43ce623918909fc629a3e221bc6df96b9529dc5d518ff40649"),
    (512, 507, "48000000", "695ae3c6598335744228a46c408adb367c5b280fe65845f75ddf6859866ed2a2"),
    (512, 561, "2c0dd101", "1795b8b31eee7eb8b5ea778b62638b681144e588dd66c57063a74699a2adeafa"),
    (768, 504, "1b000000", "7520a2358cc72fe0642df3356c4a4a94524360779d1938f4feaf2be3ec82fb6f"),
    (768, 507, "32000000", "2ae22c2dd2333580e192cc18dd23b2c1454f077338e878274ab42d2961200ea6"),
    (768, 564, "982f5802", "7ee33f6b4dc1d34bfaabaedb267bb8bf47e9ed483dd215ac908a29b3207a54dc"),
    (1024, 504, "03000000", "977d35edde07e1348593eeb3f831f88ef08755194d6da8b836fd4d74c2b7a2f6"),
    (1024, 507, "2a000000", "d2fff56bd5ef840beba666f27fffe0a82dd64441f15cada8fabf7494101e240a"),
    (1024, 561, "70be8c01", "3eda1b6d43e6c7e96702592c535d5d2b7ccedfae7f576e2446fcb26a811ba1e8"),
]
