# SPDX-License-Identifier: Apache-2.0
"""Key files with several blocks, in unusual encodings, or shaped to be slow to read."""

import base64
import time

import pytest
from asn1crypto import parser

import kemcore
from kemcore import InvalidKeyError, keyfile
from testkit.reference import SETS

SEED = bytes(range(64))
EK, DK = SETS[0].keygen(SEED)
OTHER_EK = SETS[0].keygen(bytes(64))[0]
INTEGER, BIT_STRING, OCTET_STRING, OID, SEQUENCE, SEED_TAG = 0x02, 0x03, 0x04, 0x06, 0x30, 0x80
CONSTRUCTED = 0x20


def item(tag, *contents):
    return parser.emit(tag >> 6, tag >> 5 & 1, tag & 31, b"".join(contents))


def endless(tag, *contents):
    """An item with BER's indefinite length."""
    return bytes([tag, 0x80]) + b"".join(contents) + b"\0\0"


ML_KEM_512 = item(SEQUENCE, item(OID, bytes.fromhex("608648016503040401")))
X25519 = item(SEQUENCE, item(OID, bytes.fromhex("2b656e")))
VERSION = item(INTEGER, b"\0")


def public_key(ek, algorithm=ML_KEM_512):
    return item(SEQUENCE, algorithm, item(BIT_STRING, b"\0", ek))


def private_key(contents, *more):
    return item(SEQUENCE, VERSION, ML_KEM_512, item(OCTET_STRING, contents), *more)


def certificate(key, *more):
    nothing = item(SEQUENCE)
    signed = item(SEQUENCE, VERSION, nothing, nothing, nothing, nothing, key, *more)
    return item(SEQUENCE, signed, nothing, item(BIT_STRING, b"\0"))


def pem(label, der):
    body = base64.encodebytes(der).decode()
    return f"-----BEGIN {label}-----\n{body}-----END {label}-----\n".encode()


def without_line(text, index):
    lines = text.splitlines(keepends=True)
    del lines[index]
    return b"".join(lines)


DAMAGES = {
    "lost a line": lambda text: without_line(text, 1),
    "lost its BEGIN": lambda text: without_line(text, 0),
    "lost its END": lambda text: without_line(text, -1),
    "not base64": lambda text: text.replace(b"\nM", b"\n?", 1),
    "another tag": lambda text: text.replace(b"\nM", b"\nN", 1),
    "a dash short": lambda text: text[1:],
    "typeset dashes": lambda text: text.replace(b"-----", "\N{EM DASH}-".encode()),
    "mistyped label": lambda text: text.replace(b"BEGIN ", b"BEGIN X"),
    "cut in its label": lambda text: text[:14] + b"\n",
}
KEYS_AND_OTHERS = {
    "public": (pem("PUBLIC KEY", public_key(EK)), pem("PUBLIC KEY", public_key(OTHER_EK))),
    "certificate": (
        pem("CERTIFICATE", certificate(public_key(EK))),
        pem("PUBLIC KEY", public_key(OTHER_EK)),
    ),
    "private": (
        pem("PRIVATE KEY", private_key(item(SEED_TAG, SEED))),
        pem("PRIVATE KEY", private_key(item(SEED_TAG, bytes(64)))),
    ),
}


@pytest.mark.parametrize("kind", KEYS_AND_OTHERS)
@pytest.mark.parametrize("damage", DAMAGES)
def test_a_damaged_key_is_never_passed_over_for_a_whole_one(kind, damage):
    key, whole = KEYS_AND_OTHERS[kind]
    damaged = DAMAGES[damage](key)
    for text in (damaged + whole, whole + damaged):
        with pytest.raises(InvalidKeyError, match=r"block at line \d+ is damaged"):
            keyfile.read(text, private=kind == "private")


def test_the_error_says_which_block_is_damaged():
    key, whole = KEYS_AND_OTHERS["public"]
    text = whole + without_line(key, 3)
    line = whole.count(b"\n") + 1
    for line_end in (b"\n", b"\r\n", b"\r"):
        with pytest.raises(InvalidKeyError, match=f"PUBLIC KEY block at line {line} .*truncated"):
            keyfile.read(text.replace(b"\n", line_end), private=False)


def test_nor_is_a_key_that_is_encrypted_or_has_the_wrong_length():
    encrypted = pem("ENCRYPTED PRIVATE KEY", item(SEQUENCE, X25519, item(OCTET_STRING, SEED)))
    with pytest.raises(InvalidKeyError, match="encrypted"):
        keyfile.read(encrypted + KEYS_AND_OTHERS["private"][0], private=True)
    short = pem("PUBLIC KEY", public_key(EK[1:]))
    with pytest.raises(InvalidKeyError, match="799 bytes"):
        keyfile.read(short + KEYS_AND_OTHERS["public"][0], private=False)


def test_nor_is_a_key_whose_algorithm_is_damaged():
    def damaged(der):
        return der.replace(ML_KEM_512, ML_KEM_512[:-2] + b"\x05\x01")

    for kind, text in {
        "public": pem("PUBLIC KEY", damaged(public_key(OTHER_EK))),
        "private": pem("PRIVATE KEY", damaged(private_key(item(OCTET_STRING, DK)))),
    }.items():
        with pytest.raises(InvalidKeyError, match="size of an ML-KEM key, but its algorithm"):
            keyfile.read(text + KEYS_AND_OTHERS[kind][0], private=kind == "private")


def test_blocks_that_cannot_be_the_key_are_passed_over():
    public, private = KEYS_AND_OTHERS["public"][0], KEYS_AND_OTHERS["private"][0]
    others = b"Copy from BEGIN PUBLIC KEY on.\n" + pem("X9.42 DH PARAMETERS", b"any")
    others += pem("CERTIFICATE", certificate(public_key(bytes(32), X25519)))
    assert keyfile.read(others + without_line(private, 1) + public, private=False).ek == EK
    assert keyfile.read(others + without_line(public, 1) + private, private=True).seed == SEED


def test_a_certificate_is_not_read_as_the_pem_that_it_quotes():
    comment = item(OCTET_STRING, pem("PUBLIC KEY", public_key(OTHER_EK)))
    assert keyfile.read(certificate(public_key(EK), comment), private=False).ek == EK


@pytest.mark.parametrize("start", ["803e", "043e", "303e", "8040"])
def test_a_bare_seed_may_start_like_another_form(start):
    seed = bytes.fromhex(start) + SEED[2:]
    assert keyfile.read(private_key(seed), private=True).seed == seed


def test_the_wrappings_that_openssl_takes(openssl, tmp_path):
    seed = item(SEED_TAG, SEED)
    halves = item(OCTET_STRING, seed[:9]), item(OCTET_STRING, seed[9:])
    attribute = item(SEQUENCE, item(OID, b"\x55\x1d\x0f"), item(0x31, item(BIT_STRING, b"\5 ")))
    for der in (
        private_key(seed, item(0xA0, attribute)),
        private_key(seed) + b"\r\n",
        endless(SEQUENCE, VERSION, ML_KEM_512, endless(OCTET_STRING | CONSTRUCTED, *halves)),
        item(SEQUENCE, VERSION, ML_KEM_512, item(OCTET_STRING | CONSTRUCTED, *halves)),
    ):
        (tmp_path / "key").write_bytes(der)
        openssl("pkey -inform DER -in key -noout")
        assert keyfile.read(der, private=True).seed == SEED


def test_a_public_key_beside_the_private_one_must_be_its_own():
    def as_field(ek):
        return item(0x81, b"\0", ek)

    with kemcore.Device("cpu") as cpu:
        kemcore.load_private_key(private_key(item(OCTET_STRING, DK, EK), as_field(EK)), device=cpu)
        for der in (
            private_key(item(OCTET_STRING, DK, OTHER_EK)),
            private_key(item(OCTET_STRING, DK, OTHER_EK), as_field(EK)),
            private_key(item(OCTET_STRING, DK, EK), as_field(OTHER_EK)),
            private_key(SEED, as_field(OTHER_EK)),
        ):
            with pytest.raises(InvalidKeyError, match="inconsistent"):
                kemcore.load_private_key(der, device=cpu)


def test_two_keys_in_der_are_not_read_as_the_first():
    with pytest.raises(InvalidKeyError, match="malformed"):
        keyfile.read(public_key(EK) + public_key(OTHER_EK), private=False)


LONG = 700_000  # still within the limit as PEM
LONG_NUMBER = b"\xff" * LONG + b"\1"
LONG_TAG = b"\x1f" + LONG_NUMBER + b"\0"
SLOW_SHAPES = {
    "tag": lambda: item(SEQUENCE, LONG_TAG, item(SEQUENCE)),
    "tag in PEM": lambda: pem("PUBLIC KEY", item(SEQUENCE, LONG_TAG)),
    "tag in the key": lambda: private_key(LONG_TAG),
    "tag in a certificate": lambda: certificate(LONG_TAG),
    "length": lambda: b"\x30\xfe" + LONG_NUMBER,
    "OID": lambda: public_key(EK, item(SEQUENCE, item(OID, LONG_NUMBER))),
    "OID of many arcs": lambda: public_key(EK, item(SEQUENCE, item(OID, b"\1" * LONG))),
    "version": lambda: item(SEQUENCE, item(INTEGER, LONG_NUMBER), ML_KEM_512, item(OCTET_STRING)),
    "nesting": lambda: b"\x30\x80" * (LONG // 4) + b"\0\0" * (LONG // 4),
    "pieces": lambda: private_key(endless(0x24, item(OCTET_STRING, SEED[:8]) * (LONG // 10))),
    "blocks": lambda: pem("PRIVATE KEY", item(SEQUENCE)) * (LONG // 60),
    "BEGIN lines": lambda: b"-----BEGIN A-----" * (LONG // 17),
    "dashes": lambda: b"-----BEGIN " + b"-" * LONG,
    "label": lambda: b"-----BEGIN " + b"A-" * (LONG // 2),
    "text": lambda: b" " * LONG + b"\x80",
}


@pytest.mark.parametrize("shape", SLOW_SHAPES)
def test_no_file_is_slow_to_refuse(shape):
    """Each takes a fraction of a second of CPU time, and would take a minute if quadratic."""
    data = SLOW_SHAPES[shape]()
    assert len(data) <= keyfile.MAX_BYTES
    start = time.process_time()
    keyfile.looks_like_a_key(data)
    with pytest.raises(InvalidKeyError) as refusal:
        keyfile.read(data, private=True)
    assert time.process_time() - start < 10
    assert len(str(refusal.value)) < 300
