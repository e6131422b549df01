# SPDX-License-Identifier: Apache-2.0
"""kemcore keygen, encaps and decaps, and the reading of key files."""

import base64
import contextlib
import errno
import os
import re
import stat
import subprocess

import pytest

import kemcore
from kemcore import Device, Encoding, ParameterSet, PrivateKey, keyfile, outputs, pkix
from testkit import ROOT
from testkit.cases import with_bit_flipped
from testkit.reference import SETS

SEED = bytes(range(64))
EK, DK = SETS[1].keygen(SEED)


@pytest.fixture
def cpu():
    with Device("cpu") as device:
        yield device


@pytest.fixture
def run(command, tmp_path, monkeypatch):
    """Runs a line in the test's folder. With `fails`, it must say that alone and change no file."""
    monkeypatch.chdir(tmp_path)

    def files():
        return {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}

    def run(line, fails=None):
        before, result = files(), command(*line.split(), KEMCORE_DEVICE="sim")
        if fails:
            assert result.returncode == 1 and re.fullmatch(
                f"kemcore: .*{fails}.*\n", result.stderr
            ), result.stderr
            assert files() == before
        else:
            assert (result.returncode, result.stderr) == (0, "")
        assert result.stdout == ""

    return run


@pytest.mark.slow
@pytest.mark.parametrize("alg", ParameterSet, ids=lambda alg: alg.label)
def test_keys_and_ciphertexts_cross_with_openssl(run, openssl, alg, tmp_path):
    def same(a, b):
        return (tmp_path / a).read_bytes() == (tmp_path / b).read_bytes()

    run(f"keygen --alg {alg.label} --out ours.pem --pubout ours.pub")
    openssl("pkey -in ours.pem -provparam ml-kem.output_formats=seed-only -out again.pem")
    openssl("pkey -in ours.pem -pubout -out again.pub")
    assert same("ours.pem", "again.pem") and same("ours.pub", "again.pub")

    openssl(f"genpkey -algorithm {alg.label} -out theirs.pem -outpubkey theirs.pub")
    for owner in ("ours", "theirs"):
        run(f"encaps --pub {owner}.pub --ct c --secret sent")
        openssl(f"pkeyutl -decap -inkey {owner}.pem -in c -secret received")
        assert same("sent", "received")
        openssl(f"pkeyutl -encap -pubin -inkey {owner}.pub -out c -secret sent")
        run(f"decaps --key {owner}.pem --ct c --secret received")
        assert same("sent", "received")


def test_every_form_that_openssl_writes(cpu, openssl, tmp_path):
    def written(line):
        openssl(f"{line} -out file")
        return (tmp_path / "file").read_bytes()

    openssl(f"genpkey -algorithm ML-KEM-768 -pkeyopt hexseed:{SEED.hex()} -out key -outpubkey pub")
    secret, c = SETS[1].encaps(EK, bytes(32))
    for form in ("seed-only", "priv-only", "seed-priv", "bare-seed", "bare-priv", "oqskeypair"):
        for how in ("-outform PEM", "-outform DER", "-text"):
            data = written(f"pkey -in key -provparam ml-kem.output_formats={form} {how}")
            assert kemcore.load_private_key(data, device=cpu).decapsulate(c) == secret

    ca = written("req -x509 -newkey ed25519 -noenc -keyout ca.key -subj /CN=ca")
    (tmp_path / "ca.pem").write_bytes(ca)
    certify = "x509 -new -force_pubkey pub -subj /CN=kem -CA ca.pem -CAkey ca.key"
    certificate, key = written(certify), (tmp_path / "key").read_bytes()
    for data in (
        certificate,
        written(f"{certify} -outform DER"),
        written(f"{certify} -text"),
        written("pkey -in key -pubout -outform DER"),
        ca + certificate + key,
    ):
        assert kemcore.load_public_key(data, device=cpu).public_bytes_raw() == EK
    assert kemcore.load_private_key(ca + certificate + key, device=cpu).decapsulate(c) == secret


@pytest.mark.parametrize(
    ("form", "openssl_s_name", "alg"),
    [
        ("seed", "seed-only", "ML-KEM-512"),
        ("expanded", "priv-only", "ML-KEM-768"),
        ("both", "seed-priv", "ML-KEM-1024"),
    ],
)
def test_each_form_is_written_as_openssl_writes_it(
    run, openssl, cpu, tmp_path, form, openssl_s_name, alg
):
    run(f"keygen --alg {alg} --form {form} --out ours")
    as_form = f"pkey -in ours -provparam ml-kem.output_formats={openssl_s_name}"
    openssl(f"{as_form} -out pem")
    openssl(f"{as_form} -outform DER -out der")
    ours = (tmp_path / "ours").read_bytes()
    assert ours == (tmp_path / "pem").read_bytes()
    key = kemcore.load_private_key(ours, device=cpu)
    der = key.private_bytes(Encoding.DER, form=kemcore.PrivateForm(form))
    assert der == (tmp_path / "der").read_bytes()


def test_a_form_with_the_seed_needs_the_seed(cpu):
    expanded = kemcore.load_private_key(DK, device=cpu)
    for form in (kemcore.PrivateForm.SEED, kemcore.PrivateForm.BOTH):
        with pytest.raises(kemcore.InvalidKeyError, match="without its seed"):
            expanded.private_bytes(form=form)


def test_raw_keys(cpu):
    for kem, alg in zip(SETS, ParameterSet, strict=True):
        ek, dk = kem.keygen(SEED)
        expanded, seeded = (kemcore.load_private_key(*a, device=cpu) for a in [(dk,), (SEED, alg)])
        assert (
            expanded.public_key() == seeded.public_key() == kemcore.load_public_key(ek, device=cpu)
        )
        assert expanded.alg == alg and keyfile.read(expanded.private_bytes(), private=True).dk == dk
        with pytest.raises(kemcore.InvalidKeyError, match="without its seed"):
            expanded.private_bytes_raw()


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.replace("\n", "\r").encode(),
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.replace("\n", "\r\n").encode("utf-16"),
        lambda text: f"\n\n{text}\n".replace("\n", " \n\n  ").encode(),
        lambda text: text.replace("\n", "").encode(),
        lambda text: f"Clé de Zoë:\n{text.strip()} (end)".encode("cp1252"),
        lambda text: (text * 2).encode(),
    ],
)
def test_pem_as_people_save_it(cpu, save):
    key = PrivateKey.from_seed_bytes(SEED, device=cpu)
    assert (
        kemcore.load_private_key(save(key.private_bytes().decode()), device=cpu).private_bytes_raw()
        == SEED
    )
    assert (
        kemcore.load_public_key(save(key.public_key().public_bytes().decode()), device=cpu)
        == key.public_key()
    )


@pytest.mark.slow
def test_the_ietf_s_examples(vectors, run, tmp_path):
    with Device("sim") as sim:
        good = sorted((vectors / "pkix").glob("ML-KEM-*"))
        for path in good:
            ek = SETS[int(re.findall(r"\d+", path.name)[0]) // 256 - 2].keygen(SEED)[0]
            if path.suffix == ".priv":
                assert (
                    kemcore.load_private_key(path.read_bytes(), device=sim)
                    .public_key()
                    .public_bytes_raw()
                    == ek
                )
            else:
                assert (
                    kemcore.load_public_key(path.read_bytes(), device=sim).public_bytes_raw() == ek
                )
    assert len(good) == 15
    (tmp_path / "c").write_bytes(bytes(768))
    for n, cause in enumerate(
        ["not its seed's", "cannot decapsulate", "hash check", "not its seed's"], 1
    ):
        run(f"decaps --key {vectors}/pkix/bad-ML-KEM-512-{n}.priv --ct c --secret s", fails=cause)


def test_a_key_cut_anywhere_is_refused_and_a_changed_one_never_crashes(cpu, rng):
    key = PrivateKey.from_seed_bytes(SEED, device=cpu)
    expanded = kemcore.load_private_key(DK, device=cpu)
    for encoding in Encoding:
        for private, data in [
            (True, key.private_bytes(encoding)),
            (True, expanded.private_bytes(encoding)),
            (False, key.public_key().public_bytes(encoding)),
        ]:
            whole = data.index(b"-----END") if encoding == Encoding.PEM else len(data)
            for length in range(20, whole):
                with pytest.raises(kemcore.InvalidKeyError, match="truncated"):
                    keyfile.read(data[:length], private=private, alg=key.alg)
            for bit in range(8 * 70):
                with contextlib.suppress(kemcore.InvalidKeyError):
                    keyfile.read(with_bit_flipped(data, bit), private=private)


@pytest.mark.slow
def test_bad_files_get_one_line_and_no_output(run, openssl, cpu, tmp_path):
    run("keygen --out key --pubout pub")
    run("encaps --pub pub --ct c --secret sent")
    for line in (
        "pkey -in key -aes256 -passout pass:x -out encrypted",
        "pkcs8 -topk8 -in key -passout pass:x -outform DER -out encrypted.der",
        "genpkey -algorithm X25519 -out x25519",
        "genpkey -algorithm ML-DSA-44 -outform DER -out mldsa",
        "ecparam -name prime256v1 -genkey -noout -out ec",
        "genpkey -algorithm EC -pkeyopt group:P-256 -outform DER -out ec.der",
        "genpkey -algorithm ML-KEM-768 -out second",
    ):
        openssl(line)
    text = (tmp_path / "key").read_bytes()
    der = keyfile.write(pkix.Stored(ParameterSet.ML_KEM_768, dk=DK), as_pem=False)
    for name, data in {
        "cut": text[:100],
        "empty": b"",
        "huge": text + bytes(1_000_000),
        "two": text + (tmp_path / "second").read_bytes(),
        "seed": SEED,
        "hex": base64.b16encode(SEED[:32]),
        "misnamed": der.replace(bytes.fromhex("0304040204"), bytes.fromhex("0304040104")),
        "altered": with_bit_flipped(DK, 100),
        "bad.pub": b"\xff" * 1184,
    }.items():
        (tmp_path / name).write_bytes(data)
    for name, cause in {
        "encrypted": "encrypted",
        "encrypted.der": "encrypted",
        "x25519": "not an ML-KEM key.*x25519",
        "mldsa": "not an ML-KEM key.*2.16.840.1.101.3.4.3.17",
        "ec": "not an ML-KEM key.*EC PRIVATE KEY",
        "ec.der": "not an ML-KEM key",
        "cut": "truncated",
        "empty": "empty",
        "huge": "over 1 MB",
        "/dev/zero": "over 1 MB",
        "two": "2 different",
        "seed": "--alg",
        "hex --alg ML-KEM-768": "no PEM",
        "misnamed": "2400 bytes, where ML-KEM-512 has 1632",
        "altered": "inconsistent",
        "pub": "public key, where a private key is needed",
        "key --alg ML-KEM-512": "ML-KEM-768 key, where ML-KEM-512",
        "absent": "No such file",
        ".": "directory",
    }.items():
        run(f"decaps --ct c --secret out --key {name}", fails=f"{name.split()[0]}: .*{cause}")
    run(
        "decaps --key key --ct sent --secret out",
        fails="sent: it has 32 bytes, where a raw ML-KEM-768 ciphertext",
    )
    run("encaps --pub bad.pub --ct c --secret out", fails="bad.pub: .*modulus check")
    run("encaps --pub key --ct c --secret out", fails="private key, where a public")
    run("encaps --pub pub --ct new --secret out --device uart:/dev/absent", fails="no such device")


@pytest.mark.slow
def test_no_key_is_overwritten_unasked_and_secrets_are_private(run, tmp_path):
    def mode(name):
        return stat.S_IMODE((tmp_path / name).stat().st_mode)

    run("keygen --out key --pubout pub")
    run("keygen --out other --outform der")
    (tmp_path / "s").write_text("old")
    run("encaps --pub pub --ct c --secret s")
    sent = (tmp_path / "s").read_bytes()
    run("decaps --key key --ct c --secret s")
    assert (tmp_path / "s").read_bytes() == sent
    assert (mode("key"), mode("other"), mode("s")) == (0o600,) * 3 and mode("pub") == mode(
        "c"
    ) != 0o600

    for line, cause in [
        ("keygen --out key --pubout new", "key: it exists"),
        ("keygen --out new --pubout key", "key: it exists"),
        ("keygen --out new --pubout ./new", "two outputs"),
        ("keygen --out absent/key --pubout new", "absent/key: No such file"),
        ("keygen --out . --pubout new", "directory"),
        ("keygen --force --out key --pubout absent/pub", "absent/pub: No such file"),
        ("encaps --pub pub --ct c --secret key", "key: it holds a key"),
        ("encaps --pub pub --ct other --secret s", "other: it holds a key"),
        ("encaps --pub pub --ct c --secret /dev/full", "No space"),
        ("decaps --force --key key --ct c --secret key", "both an input and an output"),
    ]:
        run(line, fails=cause)

    old = (tmp_path / "key").read_bytes()
    (tmp_path / "key").chmod(0o644)
    (tmp_path / "link").symlink_to("key")
    run("keygen --force --out link --pubout pub")
    assert (tmp_path / "key").read_bytes() != old and mode("key") == 0o600


def test_standard_output_is_appended_to_and_a_broken_pipe_leaves_no_secret(run, tmp_path):
    def shell(line):
        env = os.environ | {
            "KEMCORE_DEVICE": "cpu",
            "PATH": f"{ROOT}/build/bin:{os.environ['PATH']}",
        }
        return subprocess.run(
            line, shell=True, env=env, stdout=gone, stderr=subprocess.PIPE, text=True
        )

    reader, gone = os.pipe()
    os.close(reader)
    assert shell("kemcore keygen --out key --pubout /dev/stdout").returncode != 0
    assert list(tmp_path.iterdir()) == []
    shell("{ echo head; kemcore keygen --out /dev/stdout; echo tail; } > key")
    assert re.fullmatch(
        "head\n-----BEGIN PRIVATE.*KEY-----\ntail\n", (tmp_path / "key").read_text(), re.S
    )
    assert shell("kemcore keygen --out other >&-").returncode == 0
    assert (
        shell("ln -s loop loop; kemcore keygen --out loop").stderr == "kemcore: loop: File exists\n"
    )


def test_a_key_that_appears_meanwhile_is_kept(tmp_path, monkeypatch):
    key, fsync = tmp_path / "key", os.fsync
    monkeypatch.setattr(os, "fsync", lambda fd: (key.write_text("theirs"), fsync(fd)))
    with pytest.raises(FileExistsError):
        outputs.write_all([outputs.Output(tmp_path / "pub", b"1"), outputs.Output(key, b"2")])
    assert [path.read_text() for path in tmp_path.iterdir()] == ["theirs"]


def test_a_file_system_without_hard_links(tmp_path, monkeypatch):
    def as_on_fat(*_):
        raise OSError(errno.EPERM, os.strerror(errno.EPERM))

    monkeypatch.setattr(os, "link", as_on_fat)
    outputs.write_all([outputs.Output(tmp_path / "key", b"1")])
    with pytest.raises(FileExistsError):
        outputs.write_all([outputs.Output(tmp_path / "key", b"2")])
    assert [(path.name, path.read_bytes()) for path in tmp_path.iterdir()] == [("key", b"1")]
