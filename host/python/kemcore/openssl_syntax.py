# SPDX-License-Identifier: Apache-2.0
"""Reading and writing the syntax of openssl.cnf, which OpenSSL's config(5) describes.

Reading passes over what is malformed: OpenSSL itself is the judge of that.
"""

import os
import re
from pathlib import Path

from kemcore.errors import KemcoreError

DEFAULT = "default"  # the section of the lines before any other

_NAME = r"(?:\\.|[^\s=:\\])+"
_BEFORE_COMMENT = re.compile(r"""(?:\\.|"(?:\\.|[^"])*"|'(?:\\.|[^'])*'|[^#])*""")
_CONTINUATION = re.compile(r"(?<!\\)\\\n")
_HEADER = re.compile(r"\[\s*((?:\\.|[^\]])*?)\s*\]")
_DIRECTIVE = re.compile(r"\.(include|pragma)[\s=]+(.*)")
_ASSIGNMENT = re.compile(rf"(?:({_NAME})::)?({_NAME})\s*=\s*(.*)")
_SPECIAL = re.compile(
    r"""(?P<quote>["'])(?P<quoted>(?:\\.|.)*?)(?:(?P=quote)|$)"""
    r"|\\(?P<escaped>.)"
    r"|\$[{(](?P<bracketed>[\w:$]+)[})]"
    r"|\$(?P<bare>\w+(?:::\w+)?)",
    re.ASCII,
)
_CONTROL_CHARACTERS = {"n": "\n", "r": "\r", "t": "\t", "b": "\b"}


def quoted(value: str) -> str:
    if not value.replace("\t", " ").isprintable():
        raise KemcoreError(f"{value!r} has a character that openssl.cnf cannot hold")
    return '"' + re.sub(r'["\\]', r"\\\g<0>", value) + '"'


def header(section: str) -> str:
    return "[" + re.sub(r"[^\w.,?/-]", r"\\\g<0>", section, flags=re.ASCII) + "]"


def variable(section: str, name: str) -> str | None:
    """What OpenSSL replaces with that setting's value. Only plain words can be referred to."""
    are_plain = re.fullmatch(r"\w+::\w+", f"{section}::{name}", re.ASCII)
    return f"${{{section}::{name}}}" if are_plain else None


class Settings:
    """What a file and those that it includes set. A missing file sets nothing."""

    def __init__(self, path: Path | None = None) -> None:
        self.sections: dict[str, dict[str, str]] = {DEFAULT: {}}
        self.files: list[Path] = []  # in the order of reading
        self._current = DEFAULT
        self._pragmas: dict[str, str] = {}
        self._unfinished: list[Path] = []
        if path:
            self._read(path)

    def __getitem__(self, section: str) -> dict[str, str]:
        return self.sections.get(section, {})

    def value(self, section: str, name: str) -> str:
        """As a variable that names it would give it."""
        environment = os.environ if section == "ENV" else {}
        return (self[DEFAULT] | dict(environment) | self[section]).get(name, "")

    def _read(self, path: Path) -> None:
        if not path.is_file():
            return
        if path.resolve() in self._unfinished:
            raise KemcoreError(f"{path} includes itself")
        self.files.append(path)
        self._unfinished.append(path.resolve())
        text = path.read_text("utf-8-sig", errors="surrogateescape")
        for line in _CONTINUATION.sub("", text).split("\n"):
            if before_comment := _BEFORE_COMMENT.match(line):
                self._read_line(before_comment[0].strip())
        self._unfinished.pop()

    def _read_line(self, line: str) -> None:
        if found := _HEADER.match(line):
            self._current = self._expanded(found[1], DEFAULT)
            self.sections.setdefault(self._current, {})
        elif found := _DIRECTIVE.match(line):
            if found[1] == "include":
                self._include(self._expanded(found[2], self._current))
            else:
                name, _, value = found[2].partition(":")
                self._pragmas[name.strip()] = value.strip()
        elif found := _ASSIGNMENT.match(line):
            section = found[1] or self._current
            value = self._expanded(found[3], section)
            settings = self.sections.setdefault(section, {})
            settings.pop(found[2], None)  # a name that is set again moves to the end
            settings[found[2]] = value

    def _include(self, name: str) -> None:
        folder = os.environ.get("OPENSSL_CONF_INCLUDE", self._pragmas.get("includedir", ""))
        path = Path(folder, name)
        if not path.is_dir():
            self._read(path)
            return
        for entry in path.iterdir():
            if entry.suffix.lower() in (".cnf", ".conf"):
                self._read(entry)

    def _expanded(self, text: str, section: str) -> str:
        dollar_is_a_letter = self._pragmas.get("dollarid", "").lower() in ("on", "true")

        def meaning(found: re.Match[str]) -> str:
            if found["quote"]:
                return re.sub(r"\\(.)", r"\1", found["quoted"])
            if escaped := found["escaped"]:
                return _CONTROL_CHARACTERS.get(escaped, escaped)
            if found["bare"] and dollar_is_a_letter:
                return found[0]
            named_section, _, name = (found["bare"] or found["bracketed"]).rpartition("::")
            return self.value(named_section or section, name)

        return _SPECIAL.sub(meaning, text)
