# SPDX-License-Identifier: Apache-2.0
"""`kemcore openssl-config`: its file adds the provider, and changes nothing else."""

import os
import re
import subprocess
import sys

import pytest

from host.tests.tls import TLS
from testkit import ROOT

# Opening it fails with its name, which shows that the work went to the provider.
ABSENT = "uart:/dev/kemcore-absent"

POLICY = """
[tls]
system_default = tls_policy
[tls_policy]
Ciphersuites = TLS_CHACHA20_POLY1305_SHA256
"""
USUAL = f"{POLICY}[default]\nopenssl_conf = init\n[init]\nssl_conf = tls\n"
PROPERTIES = f"{USUAL}alg_section = evp\n[evp]\n"
PROVIDERS = f"{USUAL}providers = list\n[on]\nactivate = yes\n[off]\n[list]\n"

SYSTEMS = {
    "no modules": "HOME = .\n",
    "no providers": USUAL,
    "default not activated": f"{PROVIDERS}default = off\n",
    "default and base": f"{PROVIDERS}default = on\nbase = on\n",
    "a preference for default": f"{PROPERTIES}default_properties = ?provider=default, fips=no\n",
    "empty properties": f'{PROPERTIES}default_properties = ""\n',
    "odd syntax": f"""
        .pragma dollarid:on
        first$ = 'my # init'  # a comment
        openssl_conf = ${{first$}}
        odd-tls::system_default = tls_\\
policy
        {POLICY}
        [ my\\ \\#\\ init ]
        ssl_conf = odd-tls
        providers.1 = odd.list
        [odd.list]
        default = odd.default
        [odd.default]
        activate = 1
    """,
}

# As a program that names its own section, and ignores every error of the configuration.
CARELESS_PROGRAM = """
import ctypes, sys
crypto = ctypes.CDLL(sys.argv[1])
crypto.OPENSSL_init_crypto(ctypes.c_uint64(0x80), None)  # OPENSSL_INIT_NO_LOAD_CONFIG
crypto.CONF_modules_load_file(None, sys.argv[2].encode(), ctypes.c_ulong(0x7))
crypto.OSSL_PROVIDER_load(None, b"default")
if crypto.EVP_PKEY_Q_keygen(None, None, b"ML-KEM-768"):
    print("on the CPU")
crypto.ERR_print_errors_fp(ctypes.c_void_p.in_dll(ctypes.CDLL(None), "stdout"))
"""


def careless_program(section, config):
    line = [sys.executable, "-IS", "-c", CARELESS_PROGRAM, TLS.parent / "lib/libcrypto.so", section]
    return subprocess.check_output(line, env={"OPENSSL_CONF": config}, text=True)


def run_command(output, named=None, device=ABSENT, openssl=TLS / "openssl", mode="w", timeout=None):
    """As a shell would, with `named` as OPENSSL_CONF."""
    env = {name: value for name, value in os.environ.items() if name != "OPENSSL_CONF"}
    env |= {"OPENSSL_CONF": named} if named else {}
    line = [ROOT / "build/bin/kemcore", "openssl-config", "--device", device, "--openssl", openssl]
    line += ["--timeout", timeout] if timeout else []
    with output.open(mode) as file:
        return subprocess.run(
            line, cwd=output.parent, env=env, stdout=file, stderr=subprocess.PIPE, text=True
        )


def written(output, named=None, **options):
    result = run_command(output, named, **options)
    assert result.returncode == 0, result.stderr
    return output


def refusal(output, named=None, **options):
    result = run_command(output, named, **options)
    assert result.returncode == 1 and not output.read_text()
    return result.stderr


def providers(openssl, config):
    return set(re.findall(r"^  (\w+)$", openssl("list -providers", config), re.M))


@pytest.fixture
def system(tmp_path):
    return tmp_path / "openssl.cnf"


@pytest.fixture
def ours(tmp_path):
    return tmp_path / "kemcore.cnf"


@pytest.fixture
def relocated(tmp_path):
    """An openssl whose own file is `system`."""
    script = tmp_path / "relocated"
    answer = f"[ \"$*\" = 'version -d' ] && echo 'OPENSSLDIR: \"{tmp_path}\"' && exit"
    script.write_text(f'#!/bin/sh\n{answer}\nexec "{TLS}/openssl" "$@"\n')
    script.chmod(0o755)
    return script


@pytest.fixture
def adds_only_the_provider(openssl):
    def check(ours, system):
        assert ABSENT in openssl("genpkey -algorithm ML-KEM-768", ours, check=False)
        assert openssl("ciphers -s -tls1_3", ours) == openssl("ciphers -s -tls1_3", system)
        assert providers(openssl, ours) == providers(openssl, system) | {"kemcore"}

    return check


@pytest.mark.parametrize("kind", SYSTEMS)
def test_the_system_s_policy_and_providers_stay(kind, system, ours, adds_only_the_provider):
    system.write_text(SYSTEMS[kind])
    adds_only_the_provider(written(ours, system), system)


def test_the_system_s_properties_stay_wherever_they_are_set(system, ours, openssl, tmp_path):
    (tmp_path / "conf.d").mkdir()
    (tmp_path / "conf.d/a.cnf").write_text("[e-v-p]\ndefault_properties = provider!=$init::no\n")
    variables = "no = default\noid_section = tls\n"
    includes = f".pragma includedir:{tmp_path}\n.include conf.d\n"
    system.write_text(f"{variables}{USUAL}alg_section.1 = e-v-p\n{includes}")
    written(ours, system)
    assert ABSENT in openssl("genpkey -algorithm ML-KEM-768", ours, check=False)
    assert "unsupported" in openssl("genpkey -algorithm X25519", ours, check=False)


def test_a_provider_that_the_system_leaves_out_stays_out(system, ours, openssl):
    system.write_text(f"{PROVIDERS}base = on\n")
    assert providers(openssl, written(ours, system)) == {"base", "kemcore"}


@pytest.mark.parametrize("seconds", ["0.1", "2.5", "3599.999", "3600"])
def test_the_time_out_is_written_as_the_provider_reads_it(seconds, ours, openssl):
    assert f"\ntimeout = {seconds}\n" in written(ours, device="cpu", timeout=seconds).read_text()
    openssl("genpkey -algorithm ML-KEM-512", ours)


@pytest.mark.parametrize("seconds", ["0", "3601", "nan"])
def test_a_bad_time_out_is_refused_even_for_an_absent_device(seconds, ours):
    result = run_command(ours, timeout=seconds)
    assert result.returncode != 0
    assert "Traceback" not in result.stderr
    assert not ours.read_text()


def test_certificates_are_made_as_before(ours, openssl):
    written(ours)
    new_key = "-newkey ed25519 -noenc -subj /CN=a -keyout"
    assert "CA:TRUE" in openssl(f"req -x509 {new_key} ca.key -text", ours)
    openssl(f"req {new_key} key -out request", ours)
    openssl("x509 -req -in request -key key", ours)


def test_our_own_file_is_never_included(system, ours, relocated, adds_only_the_provider, tmp_path):
    system.write_text(USUAL)
    adds_only_the_provider(written(ours, ours, openssl=relocated), system)
    first = ours.read_text()
    assert written(tmp_path / "second", ours).read_text() == first

    ours.write_text(first.replace("libkemcore-openssl.so", "moved.so"))
    assert written(tmp_path / "second", ours).read_text() == first

    first_line = first.splitlines()[0]
    ours.write_text(f"{first_line}\nopenssl_conf = kemcore_init\n[kemcore_init]\n")
    assert written(tmp_path / "second", ours, openssl=relocated).read_text() == first

    ours.write_text(f"{first_line}\n{USUAL}")
    assert f'.include "{ours}"' in written(tmp_path / "second", ours).read_text()


def test_output_over_the_system_s_file(system, ours, relocated, adds_only_the_provider):
    system.write_text(USUAL)
    assert "include itself" in run_command(system, openssl=relocated, mode="a").stderr
    assert system.read_text() == USUAL

    system.write_text(f"{USUAL}.include {ours}\n")
    assert "include itself" in refusal(ours, system)

    assert "no settings of the system's are kept" in run_command(system, openssl=relocated).stderr
    adds_only_the_provider(system, os.devnull)


def test_a_system_without_a_file(ours, relocated, adds_only_the_provider, openssl):
    adds_only_the_provider(written(ours, openssl=relocated), os.devnull)
    openssl("req -newkey ed25519 -noenc -subj /CN=a -keyout key -out request", ours)
    openssl("x509 -req -in request -key key", ours)


def test_later_changes_to_the_system_s_file_apply_or_stop_openssl(system, ours, openssl):
    system.write_text(PROPERTIES)
    written(ours, system)
    system.write_text(PROPERTIES.replace("CHACHA20_POLY1305", "AES_128_GCM"))
    assert openssl("ciphers -s -tls1_3", ours) == "TLS_AES_128_GCM_SHA256\n"
    for changed in (
        f"{PROPERTIES}default_properties = fips=yes\n",
        f"{PROPERTIES}fips_mode = yes\n",
        PROPERTIES.replace("evp", "other"),
        PROPERTIES.replace("init", "other"),
    ):
        system.write_text(changed)
        assert "must_be_run_again" in openssl("genpkey -algorithm X25519", ours, check=False)


def test_programs_with_a_section_of_their_own(system, ours):
    system.write_text(f"nginx = web\n{USUAL}[web]\nssl_conf = tls\n")
    whole = written(ours, system).read_text()
    sections = ("openssl_conf", "nodejs_conf", "nginx")
    for section in sections:
        assert ABSENT in careless_program(section, ours)
    ours.write_text(whole.replace("libkemcore-openssl.so", "moved.so"))
    for section in sections:
        said = careless_program(section, ours)
        assert "moved.so" in said and "on the CPU" not in said


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        (f"{PROPERTIES}default_properties = provider=default\n", "demand another provider"),
        (f"{PROPERTIES}fips_mode = yes\n", "demand another provider"),
        (f"{USUAL}providers = absent\n", "cannot load .*value=absent"),
        (f"{USUAL}no equals sign\n", "cannot parse"),
    ],
    ids=["properties", "fips_mode", "broken", "malformed"],
)
def test_a_system_that_would_not_offload_is_refused(system, ours, settings, cause):
    system.write_text(settings)
    assert re.search(cause, refusal(ours, system))


def test_an_openssl_that_does_not_load_the_provider_is_refused(ours, tmp_path):
    program = tmp_path / "program"
    assert "No such file" in refusal(ours, openssl=program)
    program.write_text("#!/bin/sh\necho 'could not load the shared library' >&2; exit 1\n")
    program.chmod(0o755)
    assert re.search("cannot load .*shared library", refusal(ours, openssl=program))


@pytest.mark.parametrize(
    ("device", "cause"),
    [
        ("simm", "unknown device"),
        ("/dev/ttyUSB0", "unknown device"),
        ("", "device"),
        ("uart:", "a device node must follow"),
        (f"{ABSENT}@9600", "does not take this rate"),
        ("uart:kemcore.cnf", "not what its prefix says"),
        ("udp:board", "not a host's IPv4 address"),
        ("cpu\n.include x", "cannot hold"),
    ],
)
def test_a_name_that_is_no_device_is_refused(ours, device, cause):
    assert cause in refusal(ours, device=device)


def test_an_absent_node_gets_a_warning_and_its_whole_path(ours):
    result = run_command(ours, device="uart:board@115200")
    assert result.returncode == 0 and "no such device node" in result.stderr
    assert f'"uart:{ours.parent.resolve()}/board@115200"' in ours.read_text()
