# SPDX-License-Identifier: Apache-2.0
"""`make coverage`: the share of the RTL's lines that its tests reach, by Verilator's count."""

import re
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

from boards.flow.yosys import ROOT, RTL
from sim.strength.tree import ALL_TESTS, Tree

LEAST = 0.95


def report(lcov: str) -> float:
    reached: dict[tuple[Path, int], bool] = defaultdict(bool)
    for file, record in re.findall(r"SF:\S*?(rtl/\S+)\n(.*?)end_of_record", lcov, re.S):
        for line, count in re.findall(r"^DA:(\d+),(\d+)", record, re.M):
            reached[ROOT / file, int(line)] |= int(count) > 0
    for path, number in sorted(place for place in reached if not reached[place]):
        print(f"{path.name}:{number}: {path.read_text().splitlines()[number - 1].strip()}")
    print("Without a counted line:", *(p.name for p in RTL if p not in dict(reached.keys())))

    hit = sum(reached.values())
    share = hit / len(reached)
    print(f"Reached {hit:,} of the {len(reached):,} lines that Verilator counts: {share:.1%}.")
    return share


def main() -> None:
    # A function's counters are a side effect to Verilator, where an assertion calls it.
    tree = Tree("coverage", "--coverage-line -Wno-SIDEEFFECT")
    for old in [*tree.root.rglob("coverage*.dat")]:
        old.unlink()
    for test in ALL_TESTS:
        tree.require_pass(test)
    merged, counts = tree.root / "coverage.info", tree.root.rglob("coverage*.dat")
    subprocess.run(["verilator_coverage", "--write-info", merged, *counts], check=True)
    sys.exit(report(merged.read_text()) < LEAST)


if __name__ == "__main__":
    main()
