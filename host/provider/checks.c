// SPDX-License-Identifier: Apache-2.0
// What OpenSSL demands of a key that it imports.
//
// These run on the CPU, as OpenSSL's own do, and never ask the provider's device. When a provider
// refuses another's key, OpenSSL quietly leaves the operation to that other one, so a device that
// could make an import fail would be replaced by the CPU just when it had failed.
#include "provider.h"
#include "scrub.h"
#include "secret.h"

enum { Q = 3329, RHO_BYTES = 32 };

// Of t in ek, and of s in dk.
static size_t vector_bytes(kemcore_set set) { return kemcore_ek_bytes(set) - RHO_BYTES; }

// Three bytes hold two coefficients. They may be secret, so only the verdict is branched on.
static bool is_reduced(const uint8_t *vector, size_t length) {
  uint32_t borrows = 0;

  for (size_t i = 0; i < length; i += 3) {
    const uint32_t even = vector[i] | (vector[i + 1] & 15u) << 8;
    const uint32_t odd = (uint32_t)(vector[i + 1] >> 4 | vector[i + 2] << 4);

    borrows |= Q - 1 - even;
    borrows |= Q - 1 - odd;
  }
  bool reduced = borrows >> 31 == 0;
  scrub_registers();
  SECRET_DECLASSIFY(&reduced, sizeof reduced);
  return reduced;
}

static bool are_equal(const uint8_t *a, const uint8_t *b, size_t length) {
  uint8_t differ = secret_differ(a, b, length);

  scrub_registers();
  SECRET_DECLASSIFY(&differ, sizeof differ);
  return !differ;
}

static kemcore_status seed_gives_ek(kemcore_device *cpu, const key *k, bool *consistent) {
  uint8_t ek[KEMCORE_MAX_EK_BYTES];
  const kemcore_status status = kemcore_keygen_public(cpu, k->set, k->seed, ek, sizeof ek);

  *consistent = status == KEMCORE_OK && are_equal(ek, k->ek, kemcore_ek_bytes(k->set));
  return status;
}

static kemcore_status seed_gives_dk(kemcore_device *cpu, const key *k, bool *consistent) {
  uint8_t ek[KEMCORE_MAX_EK_BYTES];
  uint8_t dk[KEMCORE_MAX_DK_BYTES];
  const kemcore_status status =
      kemcore_keygen_from_seed(cpu, k->set, k->seed, ek, sizeof ek, dk, sizeof dk);

  *consistent = status == KEMCORE_OK && are_equal(dk, k->dk, kemcore_dk_bytes(k->set));
  secret_wipe(dk, sizeof dk);
  return status;
}

// Encaps includes the modulus check of FIPS 203, 7.2, and Decaps the hash check of 7.3.
static kemcore_status halves_agree(kemcore_device *cpu, const key *k, bool *consistent) {
  uint8_t c[KEMCORE_MAX_CIPHERTEXT_BYTES];
  uint8_t sent[KEMCORE_SECRET_BYTES];
  uint8_t received[KEMCORE_SECRET_BYTES];
  kemcore_status status =
      kemcore_encaps(cpu, k->set, k->ek, kemcore_ek_bytes(k->set), c, sizeof c, sent);

  if (status == KEMCORE_OK)
    status = kemcore_decaps(cpu, k->set, k->dk, kemcore_dk_bytes(k->set), c,
                            kemcore_ciphertext_bytes(k->set), received);
  *consistent = status == KEMCORE_OK && are_equal(sent, received, sizeof sent);
  secret_wipe(sent, sizeof sent);
  secret_wipe(received, sizeof received);
  return status;
}

// FIPS 203, 7.1: the seed gives this key; or without one, its two halves agree on a secret.
static kemcore_status compare_parts(kemcore_device *cpu, const key *k, bool *consistent) {
  if (!k->has_seed) return halves_agree(cpu, k, consistent);
  return k->has_dk ? seed_gives_dk(cpu, k, consistent) : seed_gives_ek(cpu, k, consistent);
}

int check_ek(provider *owner, kemcore_set set, const uint8_t *ek) {
  if (is_reduced(ek, vector_bytes(set))) return 1;
  return provider_fail(owner, kemcore_status_message(KEMCORE_ERROR_BAD_EK));
}

int check_key_pair(const key *k) {
  kemcore_device *cpu;
  bool consistent = false;

  if (k->has_dk && !is_reduced(k->dk, vector_bytes(k->set)))
    return provider_fail(k->owner, "the decapsulation key holds a value above 3328");

  kemcore_status status = cpu_borrow(&cpu);
  if (status == KEMCORE_OK) {
    status = compare_parts(cpu, k, &consistent);
    cpu_give_back(cpu);
  }
  if (status != KEMCORE_OK) return provider_fail(k->owner, kemcore_status_message(status));
  if (consistent) return 1;
  return provider_fail(k->owner, "the parts of the private key do not belong together");
}
