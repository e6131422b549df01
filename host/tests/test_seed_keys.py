# SPDX-License-Identifier: Apache-2.0
"""Python and the command send a key's seed whenever they have it."""

import asyncio

import pytest

import kemcore
from kemcore import Device, PrivateForm, PrivateKey, keyfile
from testkit.model import Op
from testkit.reference import SETS
from testkit.udp_board import UdpBoard

KEM = SETS[1]
SEED = bytes(range(64))
EK, DK = KEM.keygen(SEED)
SECRET, C = KEM.encaps(EK, bytes(32))
MOST_BYTES = 2700  # of UDP payload, for a KeyGen and its Decaps


@pytest.fixture
def udp():
    with UdpBoard() as board, Device(board.name) as board.device:
        board.forget_counts()
        yield board


def file_in(form):
    with Device("cpu") as cpu:
        return PrivateKey.from_seed_bytes(SEED, device=cpu).private_bytes(form=form)


def test_a_keygen_and_its_decaps_send_no_dk(udp):
    key = PrivateKey.generate(device=udp.device)
    secret, c = KEM.encaps(key.public_key().public_bytes_raw(), bytes(32))
    assert key.decapsulate(c) == secret
    assert udp.opcodes == {Op.KEYGEN_PUBLIC: 1, Op.DECAPS_SEED: 1}
    assert udp.payload_bytes <= MOST_BYTES


def test_batches_and_slots_get_seeds(udp):
    keys = kemcore.generate_batch(3, device=udp.device)
    sent = [KEM.encaps(key.public_key().public_bytes_raw(), bytes(32)) for key in keys]
    pairs = [(key, c) for key, (_, c) in zip(keys, sent, strict=True)]
    assert kemcore.decapsulate_batch(pairs) == [secret for secret, _ in sent]
    assert udp.opcodes == {Op.KEYGEN_PUBLIC: 3, Op.DECAPS_SEED: 3}
    assert keys[0].resident().decapsulate(sent[0][1]) == sent[0][0]
    assert udp.opcodes[Op.LOAD_SEED] == 1


@pytest.mark.parametrize(
    ("form", "sent"),
    [
        (PrivateForm.SEED, {Op.KEYGEN_PUBLIC: 1, Op.DECAPS_SEED: 1}),
        (PrivateForm.BOTH, {Op.KEYGEN: 1, Op.DECAPS_SEED: 1}),
        (PrivateForm.EXPANDED, {Op.ENCAPS: 1, Op.DECAPS: 2}),
    ],
)
def test_a_loaded_key_is_checked_and_used_by_what_its_file_holds(udp, form, sent):
    key = kemcore.load_private_key(file_in(form), device=udp.device)
    assert key.decapsulate(C) == SECRET
    assert key.private_bytes(form=form) == file_in(form)
    assert udp.opcodes == sent
    assert key.resident().decapsulate(C) == SECRET


def test_a_closed_device_is_opened_again_to_export_dk_once(udp):
    key, other = (PrivateKey.from_seed_bytes(SEED, device=udp.device) for _ in range(2))
    udp.device.close()
    for form in (PrivateForm.EXPANDED, PrivateForm.BOTH):
        assert keyfile.read(key.private_bytes(form=form), private=True).dk == DK
    exported = asyncio.run(other.private_bytes_async(form=PrivateForm.BOTH))
    assert exported == file_in(PrivateForm.BOTH)
    assert udp.device.closed
    with Device(udp.name) as device:
        assert device.info().keygens == 4


def test_the_command_sends_no_dk(udp, command, tmp_path):
    def beyond_opening(*arguments):
        udp.forget_counts()
        assert command(*arguments, "--device", udp.name).returncode == 0
        return udp.opcodes - opening_opcodes, udp.payload_bytes - opening_bytes

    Device(udp.name).close()
    opening_opcodes = udp.opcodes.copy()
    opening_bytes = udp.payload_bytes
    key, ct, secret = (tmp_path / name for name in ("key", "ct", "secret"))
    ct.write_bytes(C)
    keygen, keygen_bytes = beyond_opening("keygen", "--out", key)
    decaps, decaps_bytes = beyond_opening("decaps", "--key", key, "--ct", ct, "--secret", secret)
    assert (keygen, decaps) == ({Op.KEYGEN_PUBLIC: 1}, {Op.DECAPS_SEED: 1})
    assert keygen_bytes + decaps_bytes <= MOST_BYTES
    _, dk = KEM.keygen(keyfile.read(key.read_bytes(), private=True).seed)
    assert secret.read_bytes() == KEM.decaps(dk, C)

    keygen, _ = beyond_opening("keygen", "--form", "both", "--out", tmp_path / "both")
    assert keygen == {Op.KEYGEN: 1}
