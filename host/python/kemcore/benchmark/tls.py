# SPDX-License-Identifier: Apache-2.0
"""TLS 1.3 handshakes over the loopback, with both ends in one thread: host/benchmark/tls.c."""

import ctypes
import socket
from ctypes import c_int, c_long, c_size_t, c_uint64, c_void_p
from pathlib import Path

from kemcore.benchmark import native
from kemcore.benchmark.native import Exchanges, KeyPair, Operation
from kemcore.benchmark.openssl import OpenSsl
from kemcore.benchmark.timing import Limits, Plan, Timing, measure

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

_SSL_CTRL_SET_GROUPS_LIST = 92
_SSL_CTRL_SET_MIN_PROTO_VERSION = 123
_TLS1_3_VERSION = 0x304
_CERTIFICATE_LIFE_S = 3600


class _End(ctypes.Structure):
    _fields_ = (("settings", c_void_p), ("socket", c_int), ("connection", c_void_p))


class _TlsContext(ctypes.Structure):
    _fields_ = (
        ("ssl", c_void_p),
        ("client", _End),
        ("server", _End),
        ("flight_bytes", c_uint64 * 3),
    )


def _settings(ssl: OpenSsl, group: str) -> c_void_p:
    settings = ssl.make("SSL_CTX_new", ssl.make("TLS_method"))
    ssl.call("SSL_CTX_ctrl", settings, _SSL_CTRL_SET_GROUPS_LIST, c_long(0), group.encode())
    return settings


def _client_settings(ssl: OpenSsl, group: str) -> c_void_p:
    settings = _settings(ssl, group)
    ssl.call(
        "SSL_CTX_ctrl", settings, _SSL_CTRL_SET_MIN_PROTO_VERSION, c_long(_TLS1_3_VERSION), None
    )
    return settings


def _server_settings(ssl: OpenSsl, group: str) -> c_void_p:
    """With a self-signed P-256 certificate, and no session tickets."""
    key = c_void_p()
    generator = ssl.key_generator(None, "EC", ec_paramgen_curve="P-256")
    ssl.call("EVP_PKEY_keygen", generator, ctypes.byref(key))

    certificate = ssl.make("X509_new")
    not_before = ssl.make("X509_getm_notBefore", certificate)
    not_after = ssl.make("X509_getm_notAfter", certificate)
    ssl.make("X509_gmtime_adj", not_before, c_long(0))
    ssl.make("X509_gmtime_adj", not_after, c_long(_CERTIFICATE_LIFE_S))
    ssl.call("X509_set_pubkey", certificate, key)
    ssl.call("X509_sign", certificate, key, ssl.make("EVP_sha256"))

    settings = _settings(ssl, group)
    ssl.call("SSL_CTX_use_certificate", settings, certificate)
    ssl.call("SSL_CTX_use_PrivateKey", settings, key)
    ssl.call("SSL_CTX_set_num_tickets", settings, c_size_t(0))
    return settings


def _connected_sockets() -> tuple[socket.socket, socket.socket]:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        client = socket.create_connection(listener.getsockname())
        server, _ = listener.accept()
    for end in (client, server):
        end.setblocking(False)
        end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return client, server


def handshakes(crypto_path: str, group: str, limits: Limits) -> tuple[Timing, list[int]]:
    """Also gives the bytes of the three flights. The process must have preloaded that libcrypto."""
    path = Path(crypto_path)
    ssl = OpenSsl(ctypes.CDLL(str(path.with_name(path.name.replace("crypto", "ssl")))))
    client, server = _connected_sockets()
    with client, server:
        context = _TlsContext(
            ssl=native.look_up("libssl", ssl.calls),
            client=_End(_client_settings(ssl, group), client.fileno()),
            server=_End(_server_settings(ssl, group), server.fileno()),
        )
        one_at_a_time = Exchanges([KeyPair()], message_bytes=0, secret_bytes=0)
        handshake = Operation.in_c("tls_handshake", context)
        release = Operation.in_c("tls_release", context)
        timing = measure(Plan(one_at_a_time, handshake, after=[release]), limits)
    return timing, list(context.flight_bytes)
