# SPDX-License-Identifier: Apache-2.0
"""TLS 1.3 handshakes over the loopback, with both ends in one thread: host/benchmark/tls.c."""

import contextlib
import ctypes
import os
import socket
from collections.abc import Sequence
from ctypes import c_int, c_long, c_size_t, c_uint64, c_void_p
from pathlib import Path
from typing import Any

from kemcore.benchmark import native
from kemcore.benchmark.native import Exchanges, KeyPair, Operation, WrongResultError
from kemcore.benchmark.openssl import OpenSsl
from kemcore.benchmark.timing import Limits, Plan, Timing, measure, measure_teams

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
    "bikel1": 0,
    "bikel3": 0,
    "bikel5": 0,
}
_BIKE_PROVIDER = b"oqsprovider"

_SSL_CTRL_SET_GROUPS_LIST = 92
_SSL_CTRL_SET_MIN_PROTO_VERSION = 123
_TLS1_3_VERSION = 0x304
_CERTIFICATE_LIFE_S = 3600

Contestant = tuple[str, str]  # a group, and the path of an OpenSSL configuration or ""


class _End(ctypes.Structure):
    _fields_ = (("settings", c_void_p), ("socket", c_int), ("connection", c_void_p))


class _TlsContext(ctypes.Structure):
    _fields_ = (
        ("ssl", c_void_p),
        ("client", _End),
        ("server", _End),
        ("flight_bytes", c_uint64 * 3),
    )


def _library_context(ssl: OpenSsl, group: str, config: str) -> c_void_p:
    """One for each contestant, so that those with and without kemcore can take turns."""
    context = ssl.make("OSSL_LIB_CTX_new")
    if config:
        ssl.call("OSSL_LIB_CTX_load_config", context, os.fsencode(config))
    if group.startswith("bike"):
        keeping_the_default = 1
        ssl.make("OSSL_PROVIDER_try_load", context, _BIKE_PROVIDER, keeping_the_default)
    return context


def _settings(ssl: OpenSsl, context: c_void_p, group: str) -> c_void_p:
    settings = ssl.make("SSL_CTX_new_ex", context, None, ssl.make("TLS_method"))
    ssl.call("SSL_CTX_ctrl", settings, _SSL_CTRL_SET_GROUPS_LIST, c_long(0), group.encode())
    return settings


def _client_settings(ssl: OpenSsl, context: c_void_p, group: str) -> c_void_p:
    settings = _settings(ssl, context, group)
    ssl.call(
        "SSL_CTX_ctrl", settings, _SSL_CTRL_SET_MIN_PROTO_VERSION, c_long(_TLS1_3_VERSION), None
    )
    return settings


def _server_settings(ssl: OpenSsl, context: c_void_p, group: str) -> c_void_p:
    """With a self-signed P-256 certificate, and no session tickets."""
    key = c_void_p()
    generator = ssl.key_generator(context, "EC", ec_paramgen_curve="P-256")
    ssl.call("EVP_PKEY_keygen", generator, ctypes.byref(key))

    certificate = ssl.make("X509_new_ex", context, None)
    not_before = ssl.make("X509_getm_notBefore", certificate)
    not_after = ssl.make("X509_getm_notAfter", certificate)
    ssl.make("X509_gmtime_adj", not_before, c_long(0))
    ssl.make("X509_gmtime_adj", not_after, c_long(_CERTIFICATE_LIFE_S))
    ssl.call("X509_set_pubkey", certificate, key)
    ssl.call("X509_sign", certificate, key, ssl.make("EVP_sha256"))

    settings = _settings(ssl, context, group)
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


class _Endpoints:
    """A client and a server. The process must have preloaded that libcrypto."""

    def __init__(self, crypto_path: str, group: str, config: str) -> None:
        path = Path(crypto_path)
        ssl = OpenSsl(ctypes.CDLL(str(path.with_name(path.name.replace("crypto", "ssl")))))
        context = _library_context(ssl, group, config)
        self._table = native.look_up("libssl", ssl.calls)
        self._client = _client_settings(ssl, context, group)
        self._server = _server_settings(ssl, context, group)
        self._label = f"TLS with {group}"

    def connect(self, held: contextlib.ExitStack) -> tuple[Plan, _TlsContext]:
        client, server = map(held.enter_context, _connected_sockets())
        context = _TlsContext(
            ssl=self._table,
            client=_End(self._client, client.fileno()),
            server=_End(self._server, server.fileno()),
        )
        one_at_a_time = Exchanges([KeyPair()], message_bytes=0, secret_bytes=0)
        handshake = Operation.in_c("tls_handshake", context)
        release = Operation.in_c("tls_release", context)
        return Plan(one_at_a_time, handshake, after=[release], label=self._label), context


def offered(crypto_path: str, groups: Sequence[str]) -> list[str]:
    found = []
    for group in groups:
        with contextlib.suppress(WrongResultError):
            _Endpoints(crypto_path, group, "")
            found.append(group)
    return found


def handshakes(
    crypto_path: str, contestants: Sequence[Contestant], beside: Sequence[Plan], limits: Limits
) -> tuple[list[Timing], list[list[int]]]:
    """Their timings, then those of the plans beside them; and the bytes of their three flights."""
    with contextlib.ExitStack() as held:
        connected = [_Endpoints(crypto_path, *each).connect(held) for each in contestants]
        plans, contexts = zip(*connected, strict=True)
        timings = measure([*plans, *beside], limits)
    return timings, [[*context.flight_bytes] for context in contexts]


def handshakes_in_threads(
    crypto_path: str, contestants: Sequence[Contestant], counts: list[int], limits: Sequence[Any]
) -> list[list[int]]:
    """For each contestant, with each count of threads."""
    with contextlib.ExitStack() as held:
        teams = []
        for contestant in contestants:
            endpoints = _Endpoints(crypto_path, *contestant)
            plans = [endpoints.connect(held)[0] for _ in range(max(counts))]
            teams += [plans[:count] for count in counts]
        return measure_teams(teams, Limits(*limits))
