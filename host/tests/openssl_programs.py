# SPDX-License-Identifier: Apache-2.0
"""What the provider's tests share: TLS groups, and building a C program on OpenSSL."""

import subprocess

from host.tests.tls import TLS
from testkit import ROOT

GROUPS = ("MLKEM768", "X25519MLKEM768")


def build(source, program, *options, libraries=("crypto",)):
    lib = TLS.parent / "lib"
    linked = [lib / f"lib{name}.so" for name in libraries]
    with_openssl = [f"-I{TLS.parent}/include", *linked, f"-Wl,-rpath,{lib}"]
    line = ["gcc", *options, ROOT / "host/tests" / source, *with_openssl, "-o", program]
    subprocess.run(line, check=True)
