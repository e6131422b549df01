# SPDX-License-Identifier: Apache-2.0
"""The openssl.cnf that makes unmodified programs offload: the system's own, and then our lines."""

from pathlib import Path

from kemcore import library
from kemcore.device import pairing_path
from kemcore.openssl_syntax import DEFAULT, Settings, header, quoted, variable

FIRST_LINE = (
    "# Offloads ML-KEM to kemcore, in any program that runs with OPENSSL_CONF naming this file."
)

# A program finds its section of configuration modules under such a name, in the default section.
_USUAL_PROGRAMS = ("openssl_conf", "nodejs_conf")
_MODULES = {"alg_section", "engines", "oid_section", "providers", "random", "ssl_conf"}
_PREFERENCE = "?kemcore.offload=yes,?kemcore.preferred=yes"  # defined in provider.c
_TRUE = ("1", "y", "yes", "true", "on")

_FILE = """\
{first_line}

# What the system's file may leave out.
[default]
{programs}
alg_section =
default_properties =
fips_mode =
extensions = kemcore_no_extensions

{include}

[kemcore_no_extensions]

[kemcore_provider]
module = {module}
device = {device}
{timeout}
activate = 1

[kemcore_default_provider]
activate = 1

# OpenSSL skips a provider that it cannot load, but stops at a configuration module.
[kemcore_module]
path = {module}

# Where it stops, this stays in force, so that no program can carry on with the CPU.
[kemcore_guard]
default_properties = provider=kemcore

# The lines below depend on some of the system's settings. This section is named after what those
# were, and is looked up by what they are, so that OpenSSL stops if they have changed.
{system_then}

[default]
kemcore_system_now = {system_now}
config_diagnostics = 1
{programs}
"""

_PROGRAM = """
{modules}
alg_section.kemcore_guard = kemcore_guard
kemcore = kemcore_module
alg_section.kemcore_openssl-config_must_be_run_again = ${{default::kemcore_system_now}}
alg_section.kemcore = kemcore_properties_{number}
providers.kemcore = kemcore_providers_{number}

[kemcore_properties_{number}]
default_properties = {properties}

[kemcore_providers_{number}]
{providers}
"""


def module_path() -> Path:
    return library.PATH.resolve().with_name("libkemcore-openssl.so")


def _from_anywhere(device: str) -> str:
    """A server may run in another folder, and have another home or none."""
    kind, _, place = device.partition(":")
    if kind == "udp":
        return f"{device.partition('@')[0]}@{pairing_path(place)}"
    if kind in ("uart", "spi", "uio"):
        return f"{kind}:{Path.cwd() / place}"
    return device


def _programs(system: Settings) -> dict[str, str]:
    """Each program's section of modules: the system's, or else a new one."""
    programs = {name: f"kemcore_{name}" for name in _USUAL_PROGRAMS}
    for name, section in system[DEFAULT].items():
        has_modules = any(module.partition(".")[0] in _MODULES for module in system[section])
        names_a_program = has_modules and name.isidentifier() and section != DEFAULT
        if name in _USUAL_PROGRAMS or names_a_program:
            programs[name] = section
    return programs


def _sections_of(module: str, system: Settings, modules: str) -> list[str]:
    """A module runs more than once if its name has suffixes."""
    sections = []
    for name, section in system[modules].items():
        stem, _, suffix = name.partition(".")
        is_ours = suffix.startswith("kemcore")
        if stem == module and not is_ours:
            sections.append(section)
    return sections


def _properties(system: Settings, modules: str) -> str:
    """OpenSSL has one default query, which ours replaces, so ours repeats the system's."""
    clauses: list[str] = []
    for section in _sections_of("alg_section", system, modules):
        for name, value in system[section].items():
            if name == "default_properties":
                clauses = [clause.strip() for clause in value.split(",") if clause.strip()]
            elif name == "fips_mode":
                clauses = [c for c in clauses if not c.lstrip("?- ").lower().startswith("fips")]
                clauses.append("fips=yes" if value.lower() in _TRUE else "-fips")
    return ",".join([*clauses, _PREFERENCE])


def _providers(system: Settings, modules: str) -> str:
    """OpenSSL loads its default provider by itself only while no other is activated."""
    system_activates_some = any(
        system[provider].get("activate", "").lower() in _TRUE
        for section in _sections_of("providers", system, modules)
        for provider in system[section].values()
    )
    if system_activates_some:
        return "kemcore = kemcore_provider"
    return "default = kemcore_default_provider\nkemcore = kemcore_provider"


def _settings_relied_on(system: Settings, programs: dict[str, str]) -> list[tuple[str, str]]:
    settings = [(DEFAULT, name) for name in programs]
    for modules in programs.values():
        settings.append((modules, "alg_section"))
        for section in _sections_of("alg_section", system, modules):
            settings += [(section, "default_properties"), (section, "fips_mode")]
    return [setting for setting in settings if variable(*setting)]


def _timeout_line(seconds: float | None) -> str:
    return "# timeout = SECONDS" if seconds is None else f"timeout = {round(seconds, 3):.7g}"


def config_for(device: str, include: Path | None = None, timeout: float | None = None) -> str:
    """With the settings of the file to include, or else with none of the system's."""
    system = Settings(include)
    programs = _programs(system)
    relied_on = _settings_relied_on(system, programs)
    then = [programs.get(name) or system.value(section, name) for section, name in relied_on]
    now = [str(variable(*setting)) for setting in relied_on]

    text = _FILE.format(
        first_line=FIRST_LINE,
        programs="\n".join(f"{name} = {quoted(section)}" for name, section in programs.items()),
        include=f".include {quoted(str(include))}" if include else "# No file is included.",
        module=quoted(str(module_path())),
        device=quoted(_from_anywhere(device)),
        timeout=_timeout_line(timeout),
        system_then=header("/".join(["kemcore", *then])),
        system_now="/".join(["kemcore", *now]),
    )
    for number, modules in enumerate(dict.fromkeys(programs.values()), start=1):
        text += _PROGRAM.format(
            modules=header(modules),
            number=number,
            properties=quoted(_properties(system, modules)),
            providers=_providers(system, modules),
        )
    return text
