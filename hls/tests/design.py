# SPDX-License-Identifier: Apache-2.0
"""What the tests share: the design's files, its tops, and how long a run is wanted."""

import os
import re

from testkit import ROOT

FULL = bool(os.environ.get("KEMCORE_HLS_FULL"))  # set by `make hls`
HLS = ROOT / "hls"
DESIGN = sorted((HLS / "src").iterdir())
TOPS = [
    top
    for header in ("kemcore_hls.h", "kernel_tops.h")
    for top in re.findall(r"^void (\w+)\(", (HLS / "src" / header).read_text(), re.M)
]
