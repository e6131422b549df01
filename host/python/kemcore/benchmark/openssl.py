"""Schemes in OpenSSL's libcrypto."""

import contextlib
import ctypes
import os
import sys
from ctypes import c_void_p
from typing import Any

from kemcore.benchmark.kems import RESIDENT_VERBS
from kemcore.benchmark.scheme import Keys, Scheme, Verbs
from kemcore.benchmark.timing import LIBC, WORD, Column, Expect, Step, Steps, does, perform
from kemcore.device import ParameterSet
from kemcore.library import SECRET_BYTES


class Calls:
    """A library's functions as steps: those that return 1, or with `into` a new object."""

    def __init__(self, library: ctypes.CDLL) -> None:
        self.library = library

    def __call__(self, name: str, *arguments: Any, into: Column | None = None) -> Step:
        expect = (
            Expect.POINTER
            if into
            else Expect.ANYTHING
            if name.endswith("_free")
            else Expect.POSITIVE
        )
        texts = (a.encode() if isinstance(a, str) else a for a in arguments)
        return Step(expect, getattr(self.library, name), *texts, into=into)

    def make(self, name: str, *arguments: Any) -> int:
        """Now, and not as a step."""
        perform([self(name, *arguments, into=(result := Column()))])
        return result.first_word


class Crypto(Calls):
    """With a context of its own, so that no openssl.cnf can make the CPU's figures a device's."""

    def __init__(self, library: ctypes.CDLL) -> None:
        super().__init__(library)
        self.context = self.make("OSSL_LIB_CTX_new")

    def has_ml_kem(self) -> bool:
        return bool(self.library.EVP_KEM_fetch(c_void_p(self.context), b"ML-KEM-768", None))


def _with_room(size: int) -> tuple[Step, Column]:
    """OpenSSL overwrites a length, so this sets it again before each call."""
    length = Column()
    return does(LIBC.memcpy, length, size.to_bytes(WORD, sys.byteorder), WORD), length


class _Pkey(Scheme):
    """A key is an object, with a context ready for each direction."""

    on, optimised = "OpenSSL", True
    starts: tuple[str, str]
    settings: tuple[tuple[str, str], ...] = ()

    def __init__(
        self, name: str, crypto: Crypto, algorithm: str, *settings: tuple[str, str]
    ) -> None:
        self.name, self.call = name, crypto
        self._generator = crypto.make("EVP_PKEY_CTX_new_from_name", crypto.context, algorithm, None)
        perform([crypto("EVP_PKEY_keygen_init", self._generator)])
        perform([crypto("EVP_PKEY_CTX_ctrl_str", self._generator, *pair) for pair in settings])

    def _generate(self, key: Column) -> Steps:
        return [does(LIBC.memset, key, 0, WORD), self.call("EVP_PKEY_keygen", self._generator, key)]

    def _start(self, direction: int, key: Column, context: Column) -> Steps:
        return [
            self.call(
                "EVP_PKEY_CTX_new_from_pkey", self.call.context, key.word, None, into=context
            ),
            self.call(f"EVP_PKEY_{self.starts[direction]}_init", context.word, None),
            *(self.call("EVP_PKEY_CTX_ctrl_str", context.word, *pair) for pair in self.settings),
        ]

    def _export(self, key: Column, name: str, to: Column) -> Step:
        return self.call("EVP_PKEY_get_octet_string_param", key.word, name, to, to.size, None)

    def _free(self, key: Column, *contexts: Column) -> Steps:
        return [
            *(self.call("EVP_PKEY_CTX_free", c.word) for c in contexts),
            self.call("EVP_PKEY_free", key.word),
        ]

    def keygen(self, keys: Keys) -> Steps:
        return self._generate(keys.object)

    def prepare(self, keys: Keys) -> Steps:
        return self._start(0, keys.object, keys.sending) + self._start(
            1, keys.object, keys.receiving
        )

    def release(self, keys: Keys) -> Steps:
        return self._free(keys.object, keys.sending, keys.receiving)

    def sizes(self, keys: Keys) -> dict[str, int]:
        """On disk is as OpenSSL writes PEM."""
        sizes, calls = super().sizes(keys), self.call.library
        for part, write in {
            "public": calls.PEM_write_bio_PUBKEY,
            "private": calls.PEM_write_bio_PrivateKey,
        }.items():
            file = c_void_p(self.call.make("BIO_new", self.call.make("BIO_s_null")))
            write(file, c_void_p(keys.object.first_word), None, None, 0, None, None)
            sizes[f"{part}_file_bytes"] = calls.BIO_number_written(file)
        return sizes


class ImportedMlKem(_Pkey):
    verbs: Verbs = RESIDENT_VERBS
    starts = ("encapsulate", "decapsulate")

    def __init__(self, alg: ParameterSet, crypto: Crypto) -> None:
        super().__init__(alg.label, crypto, alg.label)
        self.public_bytes, self.private_bytes = alg.ek_bytes, alg.dk_bytes
        self.message_bytes, self.secret_bytes = alg.ciphertext_bytes, SECRET_BYTES
        self._message_room, self._secret_room = (
            Column.of(n.to_bytes(WORD, sys.byteorder)) for n in (self.message_bytes, SECRET_BYTES)
        )

    def send(self, keys: Keys, message: Column, secret: Column) -> Steps:
        return [
            self.call(
                "EVP_PKEY_encapsulate",
                keys.sending.word,
                message,
                self._message_room,
                secret,
                self._secret_room,
            )
        ]

    def receive(self, keys: Keys, message: Column, secret: Column) -> Steps:
        return [
            self.call(
                "EVP_PKEY_decapsulate",
                keys.receiving.word,
                secret,
                self._secret_room,
                message,
                self.message_bytes,
            )
        ]


class MlKemFromBytes(ImportedMlKem):
    """Each operation imports its key, as the coprocessor does when the key is sent."""

    verbs = Scheme.verbs

    def prepare(self, keys: Keys) -> Steps:
        return [
            self._export(keys.object, "pub", keys.public),
            self._export(keys.object, "priv", keys.private),
        ]

    def release(self, keys: Keys) -> Steps:
        return self._free(keys.object)

    def _import(self, half: str, raw: Column, into: Keys) -> Step:
        return self.call(
            f"EVP_PKEY_new_raw_{half}_key_ex",
            self.call.context,
            self.name,
            None,
            raw,
            raw.size,
            into=into.object,
        )

    def send(self, keys: Keys, message: Column, secret: Column) -> Steps:
        own = Keys(self)
        start = [self._import("public", keys.public, own), *self._start(0, own.object, own.sending)]
        return start + super().send(own, message, secret) + self._free(own.object, own.sending)

    def receive(self, keys: Keys, message: Column, secret: Column) -> Steps:
        own = Keys(self)
        start = [
            self._import("private", keys.private, own),
            *self._start(1, own.object, own.receiving),
        ]
        return start + super().receive(own, message, secret) + self._free(own.object, own.receiving)


class RsaOaep(_Pkey):
    """Encrypts a fresh secret."""

    verbs: Verbs = ("keygen", "encrypt", "decrypt")
    starts = ("encrypt", "decrypt")
    settings: tuple[tuple[str, str], ...] = (
        ("rsa_padding_mode", "oaep"),
        ("rsa_oaep_md", "SHA256"),
    )

    def __init__(self, bits: int, crypto: Crypto) -> None:
        super().__init__(f"RSA-{bits}", crypto, "RSA", ("rsa_keygen_bits", str(bits)))
        # Raw, the public key is n, and the private key d and the five halves of the CRT form.
        self.public_bytes = self.message_bytes = bits // 8
        self.private_bytes, self.secret_bytes = 7 * bits // 16, SECRET_BYTES

    def send(self, keys: Keys, message: Column, secret: Column) -> Steps:
        reset, room = _with_room(self.message_bytes)
        draw = self.call("RAND_bytes_ex", self.call.context, secret, SECRET_BYTES, 0)
        return [
            draw,
            reset,
            self.call("EVP_PKEY_encrypt", keys.sending.word, message, room, secret, SECRET_BYTES),
        ]

    def receive(self, keys: Keys, message: Column, secret: Column) -> Steps:
        (reset, room), plain = _with_room(self.message_bytes), Column(self.message_bytes)
        decrypt = self.call(
            "EVP_PKEY_decrypt", keys.receiving.word, plain, room, message, self.message_bytes
        )
        return [reset, decrypt, does(LIBC.memcpy, secret, plain, SECRET_BYTES)]


class RsaSignature(RsaOaep):
    """PKCS #1 v1.5, on a digest."""

    verbs, starts = (None, "sign", "verify"), ("sign", "verify")
    settings = ()

    def __init__(self, bits: int, crypto: Crypto) -> None:
        super().__init__(bits, crypto)
        self.secret_bytes, self._digest = 0, os.urandom(32)

    def send(self, keys: Keys, message: Column, secret: Column) -> Steps:
        reset, room = _with_room(self.message_bytes)
        return [
            reset,
            self.call("EVP_PKEY_sign", keys.sending.word, message, room, self._digest, 32),
        ]

    def receive(self, keys: Keys, message: Column, secret: Column) -> Steps:
        return [
            self.call(
                "EVP_PKEY_verify",
                keys.receiving.word,
                message,
                self.message_bytes,
                self._digest,
                32,
            )
        ]


class Ecdh(_Pkey):
    """As a KEM: the ciphertext is a fresh public key."""

    starts = ("derive", "derive")

    def __init__(self, curve: str, crypto: Crypto) -> None:
        if curve == "X25519":
            super().__init__(curve, crypto, curve)
            self.public_bytes = self.private_bytes = 32
        else:
            super().__init__(curve, crypto, "EC", ("ec_paramgen_curve", curve))
            self.private_bytes = -(-int(curve[2:]) // 8)
            self.public_bytes = 1 + 2 * self.private_bytes
        self.message_bytes, self.secret_bytes = self.public_bytes, self.private_bytes

    def prepare(self, keys: Keys) -> Steps:
        return super().prepare(keys) + self._generate(keys.peer)

    def release(self, keys: Keys) -> Steps:
        return super().release(keys) + self._free(keys.peer)

    def _derive(self, context: Column, peer: Column, secret: Column) -> Steps:
        """Decoding has already checked that the point is on the curve."""
        reset, room = _with_room(self.secret_bytes)
        choose = self.call("EVP_PKEY_derive_set_peer_ex", context.word, peer.word, 0)
        return [choose, reset, self.call("EVP_PKEY_derive", context.word, secret, room)]

    def send(self, keys: Keys, message: Column, secret: Column) -> Steps:
        fresh, context = Column(), Column()
        start = [
            *self._generate(fresh),
            self._export(fresh, "encoded-pub-key", message),
            *self._start(0, fresh, context),
        ]
        return start + self._derive(context, keys.object, secret) + self._free(fresh, context)

    def receive(self, keys: Keys, message: Column, secret: Column) -> Steps:
        decode = self.call(
            "EVP_PKEY_set1_encoded_public_key", keys.peer.word, message, self.message_bytes
        )
        return [decode, *self._derive(keys.receiving, keys.peer, secret)]


class Hybrid(Scheme):
    """A KEM's secret keys AES-192-GCM for one message, which is the secret that is compared."""

    verbs = (None, "encrypt", "decrypt")
    _TAG_BYTES, _GET_TAG, _SET_TAG = 16, 0x10, 0x11

    def __init__(self, kem: Scheme, length: int, crypto: Crypto) -> None:
        self.name, self.on = f"{kem.name} + AES-192, {length:,} B", kem.on
        self.kem, self.call, self.secret_bytes = kem, crypto, length
        self.public_bytes, self.private_bytes = kem.public_bytes, kem.private_bytes
        self.message_bytes = kem.message_bytes + length + self._TAG_BYTES
        self._cipher = crypto.make("EVP_CIPHER_fetch", crypto.context, "AES-192-GCM", None)
        self._state, self._text = crypto.make("EVP_CIPHER_CTX_new"), Column.of(os.urandom(length))

    def keygen(self, keys: Keys) -> Steps:
        return self.kem.keygen(keys)

    def prepare(self, keys: Keys) -> Steps:
        return self.kem.prepare(keys)

    def release(self, keys: Keys) -> Steps:
        return self.kem.release(keys)

    def placed(self, keys: Keys) -> contextlib.AbstractContextManager[None]:
        return self.kem.placed(keys)

    def _crypt(self, encrypt: bool, key: Column, out: Any, data: Any, tag: Any) -> Steps:
        count, move_tag = Column(), self._GET_TAG if encrypt else self._SET_TAG
        ending = [
            self.call("EVP_CipherFinal_ex", self._state, Column(16), count),
            self.call("EVP_CIPHER_CTX_ctrl", self._state, move_tag, self._TAG_BYTES, tag),
        ]
        return [
            self.call(
                "EVP_CipherInit_ex", self._state, self._cipher, None, key, bytes(12), encrypt
            ),
            self.call("EVP_CipherUpdate", self._state, out, count, data, self.secret_bytes),
            *(ending if encrypt else reversed(ending)),
        ]

    def _parts(self, message: Column) -> tuple[Any, Any]:
        return message.part(self.kem.message_bytes), message.part(
            self.message_bytes - self._TAG_BYTES
        )

    def send(self, keys: Keys, message: Column, secret: Column) -> Steps:
        key, (body, tag) = Column(SECRET_BYTES), self._parts(message)
        fill = does(LIBC.memcpy, secret, self._text, self.secret_bytes)
        return [
            fill,
            *self.kem.send(keys, message, key),
            *self._crypt(True, key, body, secret, tag),
        ]

    def receive(self, keys: Keys, message: Column, secret: Column) -> Steps:
        key, (body, tag) = Column(SECRET_BYTES), self._parts(message)
        return self.kem.receive(keys, message, key) + self._crypt(False, key, secret, body, tag)
