# SPDX-License-Identifier: Apache-2.0
"""kemcore acvp on the files that clients save, and on large ones."""

import json
import subprocess
import sys
import time

import pytest

from kemcore import Device, acvp
from testkit import ROOT
from testkit.reference import SETS

SEED = bytes(range(64))
EK, DK = SETS[0].keygen(SEED)
D_AND_Z = {"d": SEED[:32].hex(), "z": SEED[32:].hex()}
M = {"m": "00" * 32}
VERSION = {"acvVersion": "1.0"}
SESSION = {"url": "/sessions/7", "jwt": "a.b.c", "vectorSetUrls": ["/sets/1", "/sets/2"]}


def vector_set(number, cases, function=None, **shared):
    tests = [{"tcId": case_id, **case} for case_id, case in enumerate(cases, 1)]
    group = {"tgId": 1, "parameterSet": "ML-KEM-512", "function": function, "tests": tests}
    mode = "encapDecap" if function else "keyGen"
    return {"vsId": number, "algorithm": "ML-KEM", "mode": mode, "testGroups": [group | shared]}


def keygen_prompt(number):
    return vector_set(number, [D_AND_Z])


def keygen_response(number):
    answer = {"tcId": 1, "ek": EK.hex().upper(), "dk": DK.hex().upper()}
    return keygen_prompt(number) | {"testGroups": [{"tgId": 1, "tests": [answer]}]}


@pytest.fixture
def run(command, tmp_path):
    def run(prompt):
        (tmp_path / "prompt.json").write_text(json.dumps(prompt))
        return command("acvp", "--device", "cpu", tmp_path / "prompt.json")

    return run


@pytest.mark.parametrize(
    "saved",
    [
        lambda each: [SESSION, each(1), each(2)],
        lambda each: [SESSION, each(1)],
        lambda each: [VERSION, SESSION, each(1)],
        lambda each: [each(1)],
        lambda each: [each(1), each(2)],
        lambda each: [[VERSION, each(1)], [VERSION, each(2)]],
        lambda each: [SESSION, [VERSION, each(1)]],
    ],
)
def test_the_response_is_shaped_like_the_saved_file(run, saved):
    result = run(saved(keygen_prompt))
    assert result.stdout == json.dumps(saved(keygen_response), indent=2) + "\n", result.stderr


DEEP = json.loads("[" * 100 + "]" * 100)


@pytest.mark.parametrize(
    ("last", "cause"),
    [
        (vector_set(2, [D_AND_Z, {"d": "00"}]), 'vector set 2: test case 2: "d" must be 32'),
        (vector_set(2, [M], "encapsulation", ek="ff" * 800), "test case 1: .* modulus check"),
        (vector_set(2, [{"c": "00" * 768}], "decapsulation", dk="00" * 1632), "hash check"),
        (vector_set(2, [{"c": "00"}], "decapsulation", **D_AND_Z), "wrong length"),
        (vector_set(2, [{}], "encapsulationKeyCheck", ek="00" * 50_000), "longer than any"),
        (keygen_prompt(2) | {"algorithm": "ML-DSA"}, 'vector set 2: "algorithm" is "ML-DSA"'),
        (keygen_prompt(2) | {"revision": DEEP}, "nested too deeply"),
        ([SESSION | {"url": DEEP}, keygen_prompt(2)], "nested too deeply"),
        ({"error": "expired"}, 'item 3: "algorithm" is missing'),
        ([VERSION], "item 3: it holds no vector set"),
        (DEEP, "item 3: "),
    ],
)
def test_a_fault_at_the_end_gives_no_output(last, cause):
    prompt = [SESSION, keygen_prompt(1), last]
    with Device("cpu") as cpu, pytest.raises(acvp.PromptError, match=cause):
        next(acvp.respond(cpu, prompt))


def test_every_answer_is_the_named_device_s_and_is_asked_for_once():
    prompt = [keygen_prompt(1), vector_set(2, [M, M], "encapsulation", ek=EK.hex())]
    with Device("sim") as sim:
        acvp.answer(sim, prompt)
        assert (sim.info().keygens, sim.info().encapsulations) == (1, 2)


PRINT_PEAK_KB = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


@pytest.mark.slow
def test_memory_follows_the_prompt(tmp_path):
    def peak_kb(cases):
        prompt = vector_set(1, [D_AND_Z] * cases, parameterSet="ML-KEM-1024")
        (tmp_path / "prompt.json").write_text(json.dumps(prompt))
        line = [ROOT / "build/bin/kemcore", "acvp", "--device", "cpu", tmp_path / "prompt.json"]
        return int(subprocess.check_output([sys.executable, "-c", PRINT_PEAK_KB, *line]))

    cases, response_kb_per_case = 2000, 9
    assert peak_kb(cases) - peak_kb(1) < cases * response_kb_per_case / 3


def test_a_group_s_fields_are_not_copied_for_each_case():
    """This takes a fraction of a second of CPU time, and half a minute if they are."""
    unknown = {f"field {number}": 0 for number in range(300_000)}
    prompt = vector_set(1, [{}] * 5000, "encapsulationKeyCheck", ek="", **unknown)
    with Device("cpu") as cpu:
        start = time.process_time()
        acvp.answer(cpu, prompt)
    assert time.process_time() - start < 5
