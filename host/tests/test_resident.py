# SPDX-License-Identifier: Apache-2.0
import pytest

from host.tests.errors import fails_with
from kemcore.device import Device, ParameterSet
from kemcore.errors import Status
from kemcore.library import Key
from testkit.cases import with_bit_flipped
from testkit.reference import SETS

ALG = ParameterSet.ML_KEM_768


@pytest.mark.slow
def test_random_interleavings_agree_with_the_reference(device, rng):
    slots, live, gone = device.info().slots, [], []

    def load():
        kem = rng.choice(SETS)
        alg, seed = ParameterSet(256 * kem.k), rng.randbytes(64)
        ek, dk = kem.keygen(seed)
        match rng.randrange(3):
            case 0:
                return device.load_ek(alg, ek), kem, ek, dk, False
            case 1:
                return device.load_dk(alg, dk), kem, ek, dk, True
        returned_ek, key = device.load_seed(alg, seed)
        assert returned_ek == ek
        return key, kem, ek, dk, True

    for _ in range(400):
        action = rng.choices(
            ["load", "use", "erase", "stale", "plain", "all"], [5, 8, 3, 3, 2, 0.3]
        )[0]
        if action == "load" and len(live) == slots:
            with fails_with(Status.SLOTS_FULL):
                load()
        elif action == "load":
            live.append(load())
        elif action == "use" and live:
            key, kem, _, dk, private = rng.choice(live)
            secret, c = device.encaps_resident(key)
            assert kem.decaps(dk, c) == secret
            c = rng.choice((c, with_bit_flipped(c, rng.randrange(8 * len(c)))))
            if private:
                assert device.decaps_resident(key, c) == kem.decaps(dk, c)
            else:
                with fails_with(Status.PUBLIC_KEY_ONLY):
                    device.decaps_resident(key, c)
        elif action == "erase" and live:
            gone.append(live.pop(rng.randrange(len(live))))
            device.erase(gone[-1][0])
        elif action == "stale" and gone:
            key, kem, *_ = rng.choice(gone)
            with fails_with(Status.KEY_GONE):
                device.encaps_resident(key)
            with fails_with(Status.KEY_GONE):
                device.decaps_resident(key, bytes(kem.c_bytes))
            device.erase(key)
        elif action == "plain":
            kem, seed = rng.choice(SETS), rng.randbytes(64)
            assert device.keygen_from_seed(ParameterSet(256 * kem.k), seed) == kem.keygen(seed)
        elif action == "all":
            device.erase_all()
            live, gone = [], gone + live
        info = device.info()
        assert info.slots_in_use == len(live)
        assert list(info.used_slots) == sorted(key.slot for key, *_ in live)


@pytest.mark.parametrize("alg", ParameterSet, ids=lambda alg: alg.label)
def test_a_key_generated_in_a_slot(device, alg):
    ek, key = device.keygen_resident(alg)
    secret, c = device.encaps(alg, ek)
    assert device.decaps_resident(key, c) == secret
    with fails_with(Status.CIPHERTEXT_LENGTH):
        device.decaps_resident(key, c[:-1])
    device.erase(key)
    assert device.keygen_resident(alg)[0] != ek
    info = device.info()
    assert (info.keygens, info.encapsulations, info.decapsulations) == (2, 1, 1)


def test_naming_a_slot_is_not_enough(device):
    _, key = device.keygen_resident(ALG)
    wrong_set = Key(ParameterSet.ML_KEM_512, key.slot, key.token)
    for forged in (Key(ALG, key.slot), Key(ALG, 200, key.token), wrong_set):
        with fails_with(Status.KEY_GONE):
            device.encaps_resident(forged)
    device.erase(Key(ALG, key.slot))
    secret, c = device.encaps_resident(key)
    assert device.decaps_resident(key, c) == secret


def test_one_slot_is_freed_by_its_number():
    with Device("cpu") as cpu:
        keys = [cpu.keygen_resident(ALG)[1] for _ in range(3)]
        cpu.erase_slot(keys[1].slot)
        for unknown in (4, -1, 2**32):
            with fails_with(Status.UNKNOWN_SLOT):
                cpu.erase_slot(unknown)
        assert cpu.info().used_slots == (0, 2)


def test_a_handle_is_of_no_use_on_another_device():
    with Device("sim") as first, Device("sim") as second:
        _, key = first.keygen_resident(ALG)
        assert second.keygen_resident(ALG)[1].slot == key.slot
        with fails_with(Status.KEY_GONE):
            second.encaps_resident(key)
