# SPDX-License-Identifier: Apache-2.0
"""The Python package, as an application sees it."""

import copy
import gc
import os
import pickle
import subprocess
import sys
import threading

import pytest
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import mlkem
from kyber_py import ml_kem

import kemcore
from host.tests.ptys import stand_in
from kemcore import Device, Encoding, ParameterSet, PrivateKey, PublicKey, ResidentPrivateKey
from testkit import ROOT
from testkit.frames import response_frame
from testkit.model import Model, Op

each_set = pytest.mark.parametrize("alg", ParameterSet, ids=lambda alg: alg.label)


@pytest.fixture
def sim():
    with Device("sim") as device:
        yield device


@each_set
def test_keys_and_ciphertexts_cross_with_kyber_py(sim, alg):
    peer, ours = getattr(ml_kem, alg.name), PrivateKey.generate(alg, device=sim)
    ek, dk = peer.key_derive(ours.private_bytes_raw())
    assert ours.public_key().public_bytes_raw() == ek
    secret, c = ours.public_key().encapsulate()
    assert peer.decaps(dk, c) == secret

    ek, dk = peer.keygen()
    secret, c = peer.encaps(ek)
    assert kemcore.load_private_key(dk, device=sim).decapsulate(bytearray(c)) == secret
    secret, c = PublicKey.from_public_bytes(memoryview(ek), device=sim).encapsulate()
    assert peer.decaps(dk, c) == secret


@pytest.mark.parametrize("encoding", Encoding)
@pytest.mark.parametrize("size", [768, 1024])
def test_keys_and_ciphertexts_cross_with_cryptography(sim, size, encoding):
    theirs, its_encoding = (
        getattr(mlkem, f"MLKEM{size}PrivateKey").generate(),
        getattr(serialization.Encoding, encoding.name),
    )
    private = theirs.private_bytes(
        its_encoding, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
    public = theirs.public_key().public_bytes(
        its_encoding, serialization.PublicFormat.SubjectPublicKeyInfo
    )
    ours = kemcore.load_private_key(private, device=sim)
    assert (ours.private_bytes(encoding), ours.public_key().public_bytes(encoding)) == (
        private,
        public,
    )
    secret, c = theirs.public_key().encapsulate()
    assert ours.decapsulate(c) == secret
    secret, c = kemcore.load_public_key(public, device=sim).encapsulate()
    assert theirs.decapsulate(c) == secret


def test_resident_keys_free_their_slots(sim):
    private = PrivateKey.generate(device=sim)
    with private.resident() as decapsulating, private.public_key().resident() as encapsulating:
        secret, c = encapsulating.encapsulate()
        assert decapsulating.decapsulate(c) == private.decapsulate(c) == secret
        assert (
            encapsulating
            == decapsulating.public_key()
            != PrivateKey.generate(device=sim).public_key()
        )
        others = [ResidentPrivateKey.generate(device=sim) for _ in range(2)]
        with pytest.raises(kemcore.SlotsFullError):
            private.resident()
    assert sim.info().slots_in_use == len(others)
    with pytest.raises(kemcore.KeyGoneError):
        decapsulating.decapsulate(c)


def test_batches_of_mixed_keys(sim):
    private = [key for alg in ParameterSet for key in kemcore.generate_batch(2, alg, device=sim)]
    assert all(
        PrivateKey.from_seed_bytes(k.private_bytes_raw(), k.alg, device=sim).public_key()
        == k.public_key()
        for k in private
    )
    private += [private[0].resident(), ResidentPrivateKey.generate(device=sim)]
    public = [private[0].public_key().resident(), *(key.public_key() for key in private[1:])]
    secrets, ciphertexts = zip(*kemcore.encapsulate_batch(public * 5), strict=True)
    pairs = list(zip(private * 5, ciphertexts, strict=True))
    assert kemcore.decapsulate_batch(pairs) == list(secrets) and len(set(secrets)) == 40
    assert kemcore.encapsulate_batch([]) == kemcore.decapsulate_batch([]) == []

    private[7].erase()
    with pytest.raises(
        kemcore.BatchError, match="2 of 3 items failed; item 0: the ciphertext"
    ) as caught:
        kemcore.decapsulate_batch([(private[0], b"short"), pairs[1], pairs[7]])
    first, good, last = caught.value.results
    assert (type(first), good, type(last)) == (
        kemcore.InvalidCiphertextError,
        secrets[1],
        kemcore.KeyGoneError,
    )
    with Device("cpu") as cpu, pytest.raises(ValueError, match="one device"):
        kemcore.encapsulate_batch([public[0], PrivateKey.generate(device=cpu).public_key()])


def test_errors_are_specific(sim):
    key = PrivateKey.generate(device=sim)
    for error, call in [
        (kemcore.InvalidKeyError, lambda: PublicKey.from_public_bytes(b"\xff" * 1184, device=sim)),
        (kemcore.InvalidKeyError, lambda: PublicKey.from_public_bytes(bytes(1183), device=sim)),
        (kemcore.InvalidKeyError, lambda: PrivateKey.from_seed_bytes(bytes(32), device=sim)),
        (kemcore.InvalidKeyError, lambda: PrivateKey.from_seed_bytes(b"", device=sim)),
        (kemcore.InvalidCiphertextError, lambda: key.decapsulate(bytes(768))),
        (kemcore.DeviceUnavailableError, lambda: Device("uart:/dev/absent")),
        (TypeError, lambda: key.decapsulate("x" * 1088)),
        (TypeError, lambda: key.decapsulate(1088)),
        (ValueError, lambda: PrivateKey.generate(769, device=sim)),
    ]:
        with pytest.raises(error):
            call()


def test_the_default_device_is_the_environment_s_and_never_the_cpu_unasked(monkeypatch):
    monkeypatch.delenv("KEMCORE_DEVICE", raising=False)
    with pytest.raises(kemcore.DeviceUnavailableError, match="KEMCORE_DEVICE"):
        PrivateKey.generate()
    monkeypatch.setenv("KEMCORE_DEVICE", "sim:compact")
    with PrivateKey.generate().device as device:
        assert PrivateKey.generate().device is device and device.info().keygens == 2
    with PrivateKey.generate().device as again:
        assert (again.name, again.info().keygens) == ("sim:compact", 1)


def test_no_repr_or_pickle_shows_a_secret(sim):
    key = PrivateKey.from_seed_bytes(b"S3CRET!!" * 8, device=sim)
    resident = key.resident()
    assert repr(key) == "<kemcore.PrivateKey ML-KEM-768 on 'sim'>"
    assert repr(resident) == "<kemcore.ResidentPrivateKey ML-KEM-768 on 'sim'>"
    assert "S3CRET" not in repr(key._stored)
    with pytest.raises(kemcore.BatchError) as caught:
        kemcore.decapsulate_batch([(key, bytes(1088)), (key, b"")])
    assert repr(caught.value.results[0])[2:-1] not in repr(caught.value)
    for each in (key, resident):
        for copier in (pickle.dumps, copy.deepcopy):
            with pytest.raises(TypeError):
                copier(each)


def test_python_runs_while_a_call_waits_and_closing_waits_for_the_call():
    """The board here is a Python thread, so it could not answer if the caller held the GIL."""
    model, asked, closed = Model(4, 4), threading.Event(), threading.Event()

    def answer(request):
        if request[0] == Op.DECAPS_RESIDENT:
            asked.set()
            closed.wait()
        return response_frame(model.respond(request))

    with stand_in(answer) as (name, _):
        key, got = ResidentPrivateKey.generate(device=Device(name)), []
        secret, c = key.public_key().encapsulate()
        (caller := threading.Thread(target=lambda: got.append(key.decapsulate(c)))).start()
        asked.wait()
        key.device.close()
        closed.set()
        caller.join()
        assert got == [secret] and not any(model.slots)


def test_a_device_closes_after_an_error_and_when_it_is_forgotten():
    model = Model(4, 4)
    with stand_in(lambda request: response_frame(model.respond(request))) as (name, _):
        with pytest.raises(kemcore.InvalidCiphertextError) as kept, Device(name) as device:
            ResidentPrivateKey.generate(device=device).decapsulate(b"")
        assert kept.traceback and not any(model.slots)
        key = ResidentPrivateKey.generate(device=Device(name))
        assert any(model.slots)
        del key
        gc.collect()
        assert not any(model.slots)


def test_exiting_erases_keys_and_survives_threads_that_are_still_at_work():
    script = """
import sys, threading, time, kemcore
kept = kemcore.ResidentPrivateKey.generate(device=kemcore.Device(sys.argv[1]))
public = kemcore.PrivateKey.generate(device=kemcore.Device("sim")).public_key()
for _ in range(4):
    threading.Thread(target=lambda: list(iter(public.encapsulate, None)), daemon=True).start()
time.sleep(0.2)
"""
    model = Model(4, 4)
    with stand_in(lambda request: response_frame(model.respond(request))) as (name, frames):
        line = [sys.executable, "-c", script, name]
        subprocess.run(line, cwd=ROOT / "host/python", check=True, capture_output=True)
    assert frames[-1][4] == Op.ERASE and not any(model.slots)


def test_a_forked_child_leaves_its_parent_s_resident_key():
    model = Model(4, 4)
    with (
        stand_in(lambda request: response_frame(model.respond(request))) as (name, _),
        Device(name) as device,
    ):
        key = ResidentPrivateKey.generate(device=device)
        secret, c = key.public_key().encapsulate()
        if (child := os.fork()) == 0:
            try:
                with device, key:
                    agreed = key.decapsulate(c) == secret
                os._exit(not agreed)
            finally:
                os._exit(1)
        assert os.waitpid(child, 0)[1] == 0 and key.decapsulate(c) == secret
