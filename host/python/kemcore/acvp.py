# SPDX-License-Identifier: Apache-2.0
"""Answers the ML-KEM prompts of NIST's Automated Cryptographic Validation Protocol."""

import contextlib
import itertools
import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, BinaryIO

from kemcore.device import Device, ParameterSet
from kemcore.errors import KemcoreError, Status

MAX_PROMPT_BYTES = 64 << 20

# A group's field is decoded for each of its cases, and what is copied is indented on each line.
# These keep the time for both in proportion to the prompt.
_MAX_HEX_DIGITS = 16_384
_MAX_COPIED_DEPTH = 8

_HEADING = ("vsId", "algorithm", "mode", "revision", "isSample")
_INPUTS = ("d", "z", "ek", "dk", "m", "c")
_SETS = {alg.label: alg for alg in ParameterSet}
_KEY_FAULTS = {Status.EK_LENGTH, Status.DK_LENGTH, Status.BAD_EK, Status.BAD_DK}
_JSON_NAMES = {dict: "an object", list: "a list", str: "a string", int: "an integer"}

Json = dict[str, Any]
_Function = Callable[[Device, ParameterSet, Json], Json]


class PromptError(ValueError):
    """The prompt cannot be answered; the message says where and why."""


def _field(parent: Any, name: str, kind: type) -> Any:
    if not isinstance(parent, dict) or name not in parent:
        raise PromptError(f'"{name}" is missing')
    if not isinstance(parent[name], kind):
        raise PromptError(f'"{name}" must be {_JSON_NAMES[kind]}')
    return parent[name]


def _choice(parent: Json, name: str, choices: dict[str, Any]) -> Any:
    value = _field(parent, name, str)
    if value not in choices:
        raise PromptError(f'"{name}" is {json.dumps(value)[:40]}, not {" or ".join(choices)}')
    return choices[value]


def _bytes(test: Json, name: str, length: int | None = None) -> bytes:
    text = _field(test, name, str)
    if len(text) > _MAX_HEX_DIGITS:
        raise PromptError(f'"{name}" is far longer than any key')
    try:
        value = bytes.fromhex(text)
    except ValueError:
        raise PromptError(f'"{name}" is not hexadecimal bytes') from None
    if length is not None and len(value) != length:
        raise PromptError(f'"{name}" must be {length} bytes, not {len(value)}')
    return value


def _seed(test: Json) -> bytes:
    return _bytes(test, "d", 32) + _bytes(test, "z", 32)


def _keygen(device: Device, alg: ParameterSet, test: Json) -> Json:
    ek, dk = device.keygen_from_seed(alg, _seed(test))
    return {"ek": ek.hex().upper(), "dk": dk.hex().upper()}


def _encaps(device: Device, alg: ParameterSet, test: Json) -> Json:
    secret, c = device.encaps_for_testing(alg, _bytes(test, "ek"), _bytes(test, "m", 32))
    return {"c": c.hex().upper(), "k": secret.hex().upper()}


def _decaps(device: Device, alg: ParameterSet, test: Json) -> Json:
    dk = device.keygen_from_seed(alg, _seed(test))[1] if "d" in test else _bytes(test, "dk")
    return {"k": device.decaps(alg, dk, _bytes(test, "c")).hex().upper()}


def _verdict(check: Callable[[ParameterSet, bytes], None], alg: ParameterSet, key: bytes) -> Json:
    try:
        check(alg, key)
    except KemcoreError as error:
        if error.status not in _KEY_FAULTS:
            raise
        return {"testPassed": False}
    return {"testPassed": True}


_FUNCTIONS: dict[str, _Function] = {
    "encapsulation": _encaps,
    "decapsulation": _decaps,
    "encapsulationKeyCheck": lambda d, alg, test: _verdict(d.check_ek, alg, _bytes(test, "ek")),
    "decapsulationKeyCheck": lambda d, alg, test: _verdict(d.check_dk, alg, _bytes(test, "dk")),
}


def read_prompt(file: BinaryIO) -> Any:
    data = file.read(MAX_PROMPT_BYTES + 1)
    if len(data) > MAX_PROMPT_BYTES:
        raise PromptError(f"larger than {MAX_PROMPT_BYTES >> 20} MB")
    try:
        return json.loads(data)
    except (ValueError, RecursionError) as error:
        raise PromptError(f"not JSON: {error}") from None


@contextlib.contextmanager
def _at(place: str) -> Iterator[None]:
    try:
        yield
    except (PromptError, KemcoreError) as error:
        raise PromptError(f"{place}: {error}") from error


@dataclass(slots=True)
class _Case:
    """Stands for a test case's answer in the response, until that is written."""

    number: int
    function: _Function
    alg: ParameterSet
    inputs: Json

    def answer(self, device: Device) -> Json:
        with _at(f"test case {self.number}"):
            return {"tcId": self.number, **self.function(device, self.alg, self.inputs)}

    def check(self, cpu: Device) -> None:
        with _at(f"test case {self.number}"):
            if self.function is _keygen:
                _seed(self.inputs)  # any seed has an answer
            else:
                self.function(cpu, self.alg, self.inputs)


def _copied(value: Any, depth: int = 0) -> Any:
    """For what goes from the prompt into the response as it is."""
    if depth > _MAX_COPIED_DEPTH:
        raise PromptError("its header is nested too deeply")
    if isinstance(value, dict):
        return {name: _copied(each, depth + 1) for name, each in value.items()}
    if isinstance(value, list):
        return [_copied(each, depth + 1) for each in value]
    return value


def _outline_group(cpu: Device, group: Any, is_keygen: bool) -> Json:
    group_id = _field(group, "tgId", int)
    with _at(f"test group {group_id}"):
        alg = _choice(group, "parameterSet", _SETS)
        function = _keygen if is_keygen else _choice(group, "function", _FUNCTIONS)
        # Older prompts give the key once for the whole group.
        shared = {name: group[name] for name in _INPUTS if name in group}
        cases = [
            _Case(_field(test, "tcId", int), function, alg, shared | test)
            for test in _field(group, "tests", list)
        ]
    for case in cases:
        case.check(cpu)
    return {"tgId": group_id, "tests": cases}


def _outline_set(cpu: Device, vector_set: Any) -> Json:
    _choice(vector_set, "algorithm", {"ML-KEM": None})
    is_keygen = _choice(vector_set, "mode", {"keyGen": True, "encapDecap": False})
    heading: Json = _copied({name: vector_set[name] for name in _HEADING if name in vector_set})
    groups = _field(vector_set, "testGroups", list)
    return heading | {"testGroups": [_outline_group(cpu, group, is_keygen) for group in groups]}


def _is_header(item: Any) -> bool:
    """Such as the server's version, or a client's record of its session."""
    return isinstance(item, dict) and item.keys().isdisjoint({"vsId", "algorithm", "testGroups"})


def _name_of(item: Any, position: int) -> str:
    has_id = isinstance(item, dict) and isinstance(item.get("vsId"), int)
    return f"vector set {item['vsId']}" if has_id else f"item {position}"


def _outline_list(cpu: Device, items: list[Any], may_nest: bool = True) -> list[Any]:
    """Headers come first. Each vector set may be in a list of its own, as the server sent it."""
    outline = [_copied(header) for header in itertools.takewhile(_is_header, items)]
    header_count = len(outline)
    if header_count == len(items):
        raise PromptError("it holds no vector set")
    for position, item in enumerate(items[header_count:], header_count + 1):
        with _at(_name_of(item, position)):
            if may_nest and isinstance(item, list):
                outline.append(_outline_list(cpu, item, may_nest=False))
            else:
                outline.append(_outline_set(cpu, item))
    return outline


def respond(device: Device, prompt: Any) -> Iterator[str]:
    """The response's text, in pieces, with each test case answered as its turn comes.

    Any fault of the prompt is raised before the first piece. To find those that only ML-KEM's own
    checks see, without sending every key over the link twice, the cases are tried on the CPU.
    """
    outline_of = _outline_list if isinstance(prompt, list) else _outline_set
    with Device("cpu") as cpu:
        outline = outline_of(cpu, prompt)
    encoder = json.JSONEncoder(indent=2, default=lambda case: case.answer(device))
    yield from encoder.iterencode(outline)
    yield "\n"


def answer(device: Device, prompt: Any) -> Any:
    """The whole response, in memory."""
    return json.loads("".join(respond(device, prompt)))
