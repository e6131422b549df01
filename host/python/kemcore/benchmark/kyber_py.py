# SPDX-License-Identifier: Apache-2.0
"""ML-KEM in the package kyber-py. The timing loop calls back into Python."""

import importlib

from kemcore.benchmark.native import Exchange, Operation
from kemcore.benchmark.scheme import Lengths, Scheme
from kemcore.device import ParameterSet


class KyberPy(Scheme):
    on = "kyber-py"

    def __init__(self, alg: ParameterSet) -> None:
        self.name = alg.label
        self.lengths = Lengths.of_ml_kem(alg)
        self._kem = getattr(importlib.import_module("kyber_py.ml_kem"), alg.name)
        self.keygen = Operation.in_python("keygen", self._keygen)
        self.send = Operation.in_python("encaps", self._encaps)
        self.receive = Operation.in_python("decaps", self._decaps)

    def _keygen(self, exchange: Exchange) -> None:
        ek, dk = self._kem.keygen()
        exchange.key.contents.public_key.write(ek)
        exchange.key.contents.private_key.write(dk)

    def _encaps(self, exchange: Exchange) -> None:
        secret, ciphertext = self._kem.encaps(exchange.key.contents.public_key.read())
        exchange.sent.write(secret)
        exchange.message.write(ciphertext)

    def _decaps(self, exchange: Exchange) -> None:
        dk = exchange.key.contents.private_key.read()
        exchange.received.write(self._kem.decaps(dk, exchange.message.read()))
