"""TLS 1.3 handshakes over the loopback, with both ends in one thread."""

import ctypes
import select
import socket
import struct
from pathlib import Path

from kemcore.benchmark.openssl import Calls
from kemcore.benchmark.timing import (
    LIBC,
    Column,
    Expect,
    Limits,
    Plan,
    Step,
    Steps,
    Timing,
    does,
    measure,
    perform,
)

# Each group, and the size of its ML-KEM.
GROUPS = {
    "X25519": 0,
    "P-256": 0,
    "MLKEM512": 512,
    "MLKEM768": 768,
    "MLKEM1024": 1024,
    "X25519MLKEM768": 768,
    "SecP256r1MLKEM768": 768,
    "SecP384r1MLKEM1024": 1024,
}
_SET_GROUPS, _SET_MIN_VERSION, _TLS_1_3 = 92, 123, 0x304


def _contexts(ssl: Calls, group: str) -> tuple[int, int]:
    """The client's and the server's, which has a self-signed P-256 certificate."""
    generator, key, certificate = (
        ssl.make("EVP_PKEY_CTX_new_from_name", None, "EC", None),
        Column(),
        ssl.make("X509_new"),
    )
    client, server = (ssl.make("SSL_CTX_new", ssl.make("TLS_method")) for _ in range(2))
    for end, seconds in {"Before": 0, "After": 3600}.items():
        ssl.make("X509_gmtime_adj", ssl.make(f"X509_getm_not{end}", certificate), seconds)
    perform(
        [
            ssl("EVP_PKEY_keygen_init", generator),
            ssl("EVP_PKEY_CTX_ctrl_str", generator, "ec_paramgen_curve", "P-256"),
            ssl("EVP_PKEY_keygen", generator, key),
            ssl("X509_set_pubkey", certificate, key.word),
            ssl("X509_sign", certificate, key.word, ssl.make("EVP_sha256")),
            ssl("SSL_CTX_use_certificate", server, certificate),
            ssl("SSL_CTX_use_PrivateKey", server, key.word),
            ssl("SSL_CTX_set_num_tickets", server, 0),
            *(ssl("SSL_CTX_ctrl", end, _SET_GROUPS, 0, group) for end in (client, server)),
            ssl("SSL_CTX_ctrl", client, _SET_MIN_VERSION, _TLS_1_3, None),
        ]
    )
    return client, server


def handshakes(crypto_path: str, group: str, limits: Limits) -> tuple[Timing, list[int]]:
    """Also gives the bytes of the three flights. The process must have preloaded that libcrypto."""
    path = Path(crypto_path)
    ssl = Calls(ctypes.CDLL(str(path.with_name(path.name.replace("crypto", "ssl")))))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        ends = socket.create_connection(listener.getsockname()), listener.accept()[0]
    for end in ends:
        end.setblocking(False)
        end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    sides, wire, written = (Column(), Column()), Column(), [Column() for _ in range(3)]

    def flight(number: int) -> Steps:
        side, function = number % 2, (ssl.library.SSL_connect, ssl.library.SSL_accept)[number % 2]
        wait = Step(
            Expect.POSITIVE,
            LIBC.poll,
            struct.pack("ihh", ends[side].fileno(), select.POLLIN, 0),
            1,
            10_000,
        )
        go = Step(Expect.POSITIVE if number >= 2 else Expect.ANYTHING, function, sides[side].word)
        count = [
            ssl("SSL_get_wbio", sides[side].word, into=wire),
            does(ssl.library.BIO_number_written, wire.word, into=written[number % 3]),
        ]
        return [wait] * (number > 0) + [go] + count * (number < 3)

    start = [
        step
        for context, side, end in zip(_contexts(ssl, group), sides, ends, strict=True)
        for step in (ssl("SSL_new", context, into=side), ssl("SSL_set_fd", side.word, end.fileno()))
    ]
    # Each end has checked the other's Finished, which proves that they have the same keys.
    plan = Plan(
        [],
        start + [step for n in range(4) for step in flight(n)],
        [ssl("SSL_free", side.word) for side in sides],
        1,
    )
    with ends[0], ends[1]:
        timing = measure(plan, limits)
    hello, answer, client_total = (column.first_word for column in written)
    return timing, [hello, answer, client_total - hello]
