# SPDX-License-Identifier: Apache-2.0
"""`make wave`: runs one bench, and writes its waveform."""

import sys

from sim.harness.runner import BENCHES, CONFIGS, run

name, case, config = sys.argv[1:]
if name not in BENCHES or config not in CONFIGS:
    sys.exit(f"BENCH is one of {', '.join(BENCHES)}; CONFIG is {' or '.join(CONFIGS)}")
print(f"The waveform is {run(name, config, case=case, waves=True) / 'dump.vcd'}")
