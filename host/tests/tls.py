# SPDX-License-Identifier: Apache-2.0
"""OpenSSL 3.5 or later, nginx and curl, which `make test` installs."""

import os
from pathlib import Path

from testkit import ROOT

TLS = Path(os.environ.get("KEMCORE_TLS_TOOLS", ROOT / ".tools/tls")) / "bin"
