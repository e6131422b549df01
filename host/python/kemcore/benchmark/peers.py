"""Finds the other implementations, and lists the schemes: one row each."""

import ctypes
import ctypes.util
import importlib.metadata
import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path

from kemcore import library
from kemcore.benchmark import kems, openssl
from kemcore.benchmark.scheme import Scheme
from kemcore.device import Device, ParameterSet
from kemcore.errors import KemcoreError

RSA_BITS = (1024, 2048, 3072, 4096)
CURVES = ("X25519", "P-256", "P-384", "P-521")
OQS_KEMS = (
    "BIKE-L1",
    "BIKE-L3",
    "BIKE-L5",
    "Classic-McEliece-348864",
    "Classic-McEliece-460896",
    "HQC-128",
    "HQC-192",
    "HQC-256",
    "NTRU-HPS-2048-677",
    "NTRU-HRSS-701",
    "sntrup761",
)
OQS_SIGNATURES = ("ML-DSA-44", "ML-DSA-65", "ML-DSA-87", "Falcon-512", "Falcon-1024")
HYBRID_MESSAGE_BYTES = (1000, 100_000)

_HOW = "run `make peers` in a clone, or name an installation's folder with --peers"


def in_prefix(name: str, prefix: Path) -> list[Path]:
    return sorted(prefix.glob(f"lib*/lib{name}.so*"))


def _find(name: str, prefixes: Sequence[Path]) -> str | None:
    """In a folder given, what `make peers` made, beside the openssl on PATH, or system-wide."""
    beside = [
        Path(program).resolve().parents[1] for program in [shutil.which("openssl")] if program
    ]
    for prefix in [*prefixes, library.PATH.resolve().parents[1] / "peers", *beside]:
        for path in in_prefix(name, prefix):
            return str(path.resolve())
    return ctypes.util.find_library(name)


class Peers:
    def __init__(self, prefixes: Sequence[Path] = ()) -> None:
        self.prefixes, self.reference = prefixes, Device("cpu")
        self.versions: dict[str, str] = {}
        self.missing: list[str] = []
        self.crypto_path, oqs_path = _find("crypto", prefixes), _find("oqs", prefixes)
        try:
            self.crypto = (
                self._load_openssl(ctypes.CDLL(self.crypto_path)) if self.crypto_path else None
            )
            self.oqs = self._load_oqs(ctypes.CDLL(oqs_path)) if oqs_path else None
        except OSError as error:
            raise KemcoreError(f"a peer cannot be loaded: {error}") from None
        self.has_ml_kem = bool(self.crypto and self.crypto.has_ml_kem())
        if not self.has_ml_kem:
            self.missing.append(f"OpenSSL 3.5 or later: {_HOW}")
        if not self.oqs:
            self.missing.append(f"liboqs: {_HOW}")
        try:
            self.versions["kyber-py"] = importlib.metadata.version("kyber-py")
        except importlib.metadata.PackageNotFoundError:
            self.missing.append("kyber-py: pip install kyber-py")

    def _load_openssl(self, calls: ctypes.CDLL) -> openssl.Crypto | None:
        if not hasattr(calls, "OSSL_LIB_CTX_new"):  # before 3.0
            return None
        calls.OpenSSL_version.restype = ctypes.c_char_p
        self.versions["OpenSSL"] = calls.OpenSSL_version(0).decode().split()[1]
        return openssl.Crypto(calls)

    def _load_oqs(self, calls: ctypes.CDLL) -> ctypes.CDLL:
        calls.OQS_init()
        calls.OQS_version.restype = ctypes.c_char_p
        self.versions["liboqs"] = calls.OQS_version().decode()
        return calls

    def _in_oqs(self, kind: type[kems.OqsKem], names: Sequence[str]) -> Iterator[Scheme]:
        if not self.oqs:
            return
        yield from (kind(name, self.oqs) for name in names if kind.is_in(self.oqs, name))
        if absent := ", ".join(name for name in names if not kind.is_in(self.oqs, name)):
            note = (
                f"{absent}: not in this liboqs {self.versions['liboqs']}; name another with --peers"
            )
            self.missing += [note] * (note not in self.missing)

    def ml_kem(self, alg: ParameterSet) -> Iterator[Scheme]:
        if self.crypto and self.has_ml_kem:
            yield openssl.MlKemFromBytes(alg, self.crypto)
            yield openssl.ImportedMlKem(alg, self.crypto)
        yield from self._in_oqs(kems.OqsKem, [alg.label])
        yield kems.OnDevice(alg, self.reference, self.reference)
        if "kyber-py" in self.versions:
            yield kems.KyberPy(alg)

    def classical(self) -> Iterator[Scheme]:
        if self.crypto:
            for bits in RSA_BITS:
                yield openssl.RsaOaep(bits, self.crypto)
                yield openssl.RsaSignature(bits, self.crypto)
            yield from (openssl.Ecdh(curve, self.crypto) for curve in CURVES)

    def post_quantum(self) -> Iterator[Scheme]:
        yield from self._in_oqs(kems.OqsKem, OQS_KEMS)
        yield from self._in_oqs(kems.OqsSignature, OQS_SIGNATURES)

    def hybrid(self, *more: Scheme) -> Iterator[Scheme]:
        if self.crypto:
            inner = [*more, *(openssl.RsaOaep(bits, self.crypto) for bits in RSA_BITS[1:])]
            if self.has_ml_kem:
                inner[:0] = [openssl.ImportedMlKem(alg, self.crypto) for alg in ParameterSet]
            for length in HYBRID_MESSAGE_BYTES:
                yield from (openssl.Hybrid(kem, length, self.crypto) for kem in inner)

    def each_once(self) -> list[Scheme]:
        """Those that make their own keys, which leaves out second uses of a key."""
        ml_kem = (scheme for alg in ParameterSet for scheme in self.ml_kem(alg))
        return [s for s in (*ml_kem, *self.classical(), *self.post_quantum()) if s.verbs[0]]
