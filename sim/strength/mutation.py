# SPDX-License-Identifier: Apache-2.0
"""`make mutation`: gives the RTL's tests one fault at a time. Arguments name single mutants."""

import functools
import itertools
import sys
import time
from pathlib import Path

from boards.flow.yosys import ROOT, RTL
from sim.strength import mutants
from sim.strength.tree import OF_THE_SCHEDULE, TESTS, Tree

SAMPLE, LEAST = 240, 0.95
SCHEDULE = ROOT / "rtl/control/kemcore_schedule_pkg.sv"
SCHEDULE_SAMPLE = 20
SCHEDULE_PATIENCE_S = 900  # a bench is built within it
OUTCOMES = {True: "SURVIVED", False: "caught", None: "hung"}


def explanations() -> dict[int, str]:
    lines = Path(__file__).with_name("survivors.txt").read_text().splitlines()
    return {int(line.split()[0]): line.split(maxsplit=1)[1] for line in lines if line[:1].isdigit()}


@functools.cache
def patience_seconds(tree: Tree, test: str) -> float:
    """Far more than it takes on the sound design, where it must pass."""
    start = time.monotonic()
    tree.require_pass(test)
    return 20 + 3 * (time.monotonic() - start)


def outcome(tree: Tree, mutant: mutants.Mutant) -> str:
    place = f"{mutant.path.parent.name}/{mutant.path.name}"
    tests = next(tests for part, tests in TESTS.items() if part in place)
    results = (tree.passes(t, patience_seconds(tree, t), mutant.number) for t in tests)
    return OUTCOMES[next((result for result in results if not result), True)]


def outcome_in_the_schedule(tree: Tree, mutant: mutants.Mutant) -> str:
    for model, tests in OF_THE_SCHEDULE.items():
        if not tree.builds_with(model, SCHEDULE, mutant.applied()):
            return "refused"
        for test in tests:
            if not (result := tree.passes(test, SCHEDULE_PATIENCE_S)):
                return OUTCOMES[result]
    return OUTCOMES[True]


def drawn(possible: list[mutants.Mutant], count: int) -> list[mutants.Mutant]:
    return sorted(sorted(possible, key=lambda mutant: mutant.number)[:count])


def main(named: list[str]) -> None:
    in_logic = [mutant for path in RTL for mutant in mutants.all_in(path)]
    in_schedule = [*mutants.all_in(SCHEDULE, mutants.FUNCTIONS)]
    possible = in_logic + in_schedule
    switched = drawn(in_logic, SAMPLE)
    # The schedule's come last, since each stays in the tree until the next.
    sample = switched + drawn(in_schedule, SCHEDULE_SAMPLE)
    if unknown := set(named) - {str(mutant.number) for mutant in sample}:
        sys.exit(f"no mutant in the sample has the number {min(unknown)}")
    with_switches = {path: mutants.with_switches(path, switched) for path in RTL}
    # A mutant may draw a warning, but the design's own `$error` must still refuse it.
    tree = Tree("mutation", "-Wno-fatal -Wno-lint -Werror-USERERROR", with_switches)
    for test in itertools.chain(*OF_THE_SCHEDULE.values()):
        tree.require_pass(test)

    explained, survivors = explanations(), set()
    tried = [mutant for mutant in sample if str(mutant.number) in named or not named]
    for mutant in tried:
        result = (outcome if mutant in switched else outcome_in_the_schedule)(tree, mutant)
        print(f"{result:8} {mutant.number:9} {mutant}", flush=True)
        if result == OUTCOMES[True]:
            survivors.add(mutant.number)
            print(f"{'':19}{explained.get(mutant.number, 'It is not in survivors.txt.')}")
    share = (caught := len(tried) - len(survivors)) / len(tried)
    print(f"Caught {caught} of {len(tried)}, drawn from {len(possible):,}: {share:.1%}")
    sys.exit((share < LEAST and not named) or not survivors <= set(explained))


if __name__ == "__main__":
    main(sys.argv[1:])
