// SPDX-License-Identifier: Apache-2.0
// Prints what OpenSSL makes of good and bad ML-KEM keys and calls, a line for each. The lines must
// be the same with the provider as without. With an argument, only those that need no device.
#include <openssl/evp.h>
#include <string.h>

#include "check.h"

enum { SEED_BYTES = 64, SECRET_BYTES = 32, HASH_BYTES = 32, RHO_BYTES = 32, Q = 3329 };

typedef struct {
  uint8_t bytes[3168 + 1];
  size_t length;
} part;

static const char *algorithm;
static part good_seed, good_dk, good_ek;

static void report(const char *what, int succeeded) {
  printf("%s, %s: %s\n", algorithm, what, succeeded == 1 ? "yes" : "no");
}

static void report_bytes(const char *what, const uint8_t *bytes, size_t length) {
  printf("%s, %s: ", algorithm, what);
  for (size_t i = 0; i < length; i++) printf("%02x", bytes[i]);
  printf("\n");
}

static OSSL_PARAM named(const char *name, part *p) {
  return OSSL_PARAM_construct_octet_string(name, p->bytes, p->length);
}

static EVP_PKEY *import(int selection, OSSL_PARAM list[], const char *properties) {
  EVP_PKEY_CTX *context = EVP_PKEY_CTX_new_from_name(NULL, algorithm, properties);
  EVP_PKEY *key = NULL;

  CHECK(EVP_PKEY_fromdata_init(context) == 1);
  EVP_PKEY_fromdata(context, &key, selection, list);
  EVP_PKEY_CTX_free(context);
  return key;
}

static EVP_PKEY *import_parts(int selection, part *seed, part *dk, part *ek) {
  OSSL_PARAM list[4] = {OSSL_PARAM_END, OSSL_PARAM_END, OSSL_PARAM_END, OSSL_PARAM_END};
  OSSL_PARAM *next = list;

  if (seed) *next++ = named("seed", seed);
  if (dk) *next++ = named("priv", dk);
  if (ek) *next++ = named("pub", ek);
  return import(selection, list, NULL);
}

static void report_key(const char *what, EVP_PKEY *key) {
  report(what, key != NULL);
  EVP_PKEY_free(key);
}

static void try_parts(const char *what, part *seed, part *dk, part *ek) {
  report_key(what, import_parts(EVP_PKEY_KEYPAIR, seed, dk, ek));
}

static void get_part(const EVP_PKEY *key, const char *name, part *p) {
  CHECK(EVP_PKEY_get_octet_string_param(key, name, p->bytes, sizeof p->bytes, &p->length) == 1);
}

static void make_good_parts(void) {
  good_seed.length = SEED_BYTES;
  for (uint8_t i = 0; i < SEED_BYTES; i++) good_seed.bytes[i] = i;
  OSSL_PARAM list[] = {named("seed", &good_seed), OSSL_PARAM_END};
  EVP_PKEY *key = import(EVP_PKEY_KEYPAIR, list, "provider=default");

  get_part(key, "priv", &good_dk);
  get_part(key, "pub", &good_ek);
  EVP_PKEY_free(key);
}

static part *copy_of(const part *original) {
  static part copy;

  copy = *original;
  return &copy;
}

static part *resized(const part *original, size_t length) {
  part *p = copy_of(original);

  p->length = length;
  return p;
}

static part *flipped(const part *original, size_t at) {
  part *p = copy_of(original);

  p->bytes[at] ^= 1;
  return p;
}

static size_t vector_bytes(void) { return good_ek.length - RHO_BYTES; }

static size_t coefficients(void) { return vector_bytes() * 8 / 12; }

static unsigned coefficient(const part *p, size_t index) {
  const uint8_t *at = p->bytes + index * 12 / 8;

  return (unsigned)(at[0] | at[1] << 8) >> index * 12 % 8 & 0xfff;
}

static part *with_coefficient(const part *original, size_t index, unsigned value) {
  part *p = copy_of(original);
  uint8_t *at = p->bytes + index * 12 / 8;
  const unsigned change = (coefficient(p, index) ^ value) << index * 12 % 8;

  at[0] ^= (uint8_t)change;
  at[1] ^= (uint8_t)(change >> 8);
  return p;
}

// The same value modulo q, so that only the modulus check can tell.
static part *unreduced_dk(size_t index) {
  while (coefficient(&good_dk, index) + Q > 0xfff) index++;
  part *dk = with_coefficient(&good_dk, index, coefficient(&good_dk, index) + Q);
  const uint8_t *ek = dk->bytes + vector_bytes();
  uint8_t *hash = dk->bytes + vector_bytes() + good_ek.length;

  CHECK(EVP_Q_digest(NULL, "SHA3-256", NULL, ek, good_ek.length, hash, NULL));
  return dk;
}

static EVP_PKEY *empty_key(void) {
  EVP_PKEY_CTX *context = EVP_PKEY_CTX_new_from_name(NULL, algorithm, NULL);
  EVP_PKEY *key = NULL;

  CHECK(EVP_PKEY_paramgen_init(context) == 1 && EVP_PKEY_paramgen(context, &key) == 1);
  EVP_PKEY_CTX_free(context);
  return key;
}

// Both as a whole key and as a TLS key share.
static void try_ek(const char *what, part *ek) {
  EVP_PKEY *share = empty_key();

  try_parts(what, NULL, NULL, ek);
  report(what, EVP_PKEY_set1_encoded_public_key(share, ek->bytes, ek->length));
  report("a good share after that",
         EVP_PKEY_set1_encoded_public_key(share, good_ek.bytes, good_ek.length));
  EVP_PKEY_free(share);
}

static void public_keys(void) {
  const size_t last = coefficients() - 1;

  try_ek("ek", &good_ek);
  try_ek("short ek", resized(&good_ek, good_ek.length - 1));
  try_ek("long ek", resized(&good_ek, good_ek.length + 1));
  try_ek("empty ek", resized(&good_ek, 0));
  try_ek("ek that starts with q - 1", with_coefficient(&good_ek, 0, Q - 1));
  try_ek("ek that ends with q - 1", with_coefficient(&good_ek, last, Q - 1));
  try_ek("ek that starts with q", with_coefficient(&good_ek, 0, Q));
  try_ek("ek that ends with q", with_coefficient(&good_ek, last, Q));
  try_ek("ek with 4095", with_coefficient(&good_ek, 257, 4095));
  try_ek("ek with a large value in rho", with_coefficient(&good_ek, last + 1, 4095));
}

static void private_keys(void) {
  const size_t z_at = good_dk.length - SECRET_BYTES;
  const unsigned first = coefficient(&good_dk, 0);

  try_parts("dk", NULL, &good_dk, NULL);
  try_parts("short dk", NULL, resized(&good_dk, good_dk.length - 1), NULL);
  try_parts("long dk", NULL, resized(&good_dk, good_dk.length + 1), NULL);
  try_parts("dk with s unreduced", NULL, unreduced_dk(0), NULL);
  try_parts("dk with t unreduced", NULL, unreduced_dk(coefficients()), NULL);
  try_parts("dk with another s", NULL, with_coefficient(&good_dk, 0, (first + Q / 2) % Q), NULL);
  try_parts("dk with another hash", NULL, flipped(&good_dk, z_at - HASH_BYTES), NULL);
  try_parts("dk with another z", NULL, flipped(&good_dk, z_at), NULL);
}

static void several_parts(void) {
  const uint8_t *pointer = good_ek.bytes;
  OSSL_PARAM by_pointer[] = {OSSL_PARAM_octet_ptr("pub", &pointer, good_ek.length), OSSL_PARAM_END};

  try_parts("no part", NULL, NULL, NULL);
  try_parts("every part", &good_seed, &good_dk, &good_ek);
  try_parts("dk and another d", flipped(&good_seed, 0), &good_dk, NULL);
  try_parts("dk and another z", flipped(&good_seed, SEED_BYTES - 1), &good_dk, NULL);
  try_parts("dk and a short seed", resized(&good_seed, SEED_BYTES - 1), &good_dk, NULL);
  try_parts("dk and an empty seed", resized(&good_seed, 0), &good_dk, NULL);
  try_parts("dk and another ek", NULL, &good_dk, flipped(&good_ek, good_ek.length - 1));
  try_parts("dk and an empty ek", NULL, &good_dk, resized(&good_ek, 0));
  try_parts("ek and an empty dk", NULL, resized(&good_dk, 0), &good_ek);
  report_key("ek by pointer", import(EVP_PKEY_PUBLIC_KEY, by_pointer, NULL));
  report_key("dk as a public key", import_parts(EVP_PKEY_PUBLIC_KEY, NULL, &good_dk, NULL));
  report_key("ek as parameters", import_parts(EVP_PKEY_KEY_PARAMETERS, NULL, NULL, &good_ek));
}

static void checks(const char *what, EVP_PKEY *key) {
  EVP_PKEY_CTX *context = EVP_PKEY_CTX_new_from_pkey(NULL, key, NULL);
  EVP_PKEY *empty = empty_key();

  report(what, EVP_PKEY_check(context));
  report("its public check", EVP_PKEY_public_check(context));
  report("its private check", EVP_PKEY_private_check(context));
  report("equal to an empty key", EVP_PKEY_eq(key, empty));
  report("can encapsulate", EVP_PKEY_encapsulate_init(context, NULL));
  report("its sizes without lengths", EVP_PKEY_encapsulate(context, NULL, NULL, NULL, NULL));
  report("can decapsulate", EVP_PKEY_decapsulate_init(context, NULL));
  report("its size without a length", EVP_PKEY_decapsulate(context, NULL, NULL, good_ek.bytes, 1));
  EVP_PKEY_CTX_free(context);
  EVP_PKEY_free(empty);
  EVP_PKEY_free(key);
}

// Whatever this version of OpenSSL lets one ask of its own keys, or give when it generates one.
static void parameters(void) {
  OSSL_PARAM parts[] = {named("seed", &good_seed), OSSL_PARAM_END};
  EVP_PKEY *key = import(EVP_PKEY_KEYPAIR, parts, NULL);
  EVP_PKEY *theirs = import(EVP_PKEY_KEYPAIR, parts, "provider=default");
  EVP_PKEY_CTX *generator = EVP_PKEY_CTX_new_from_name(NULL, algorithm, NULL);
  EVP_PKEY_CTX *their_generator = EVP_PKEY_CTX_new_from_name(NULL, algorithm, "provider=default");

  for (const OSSL_PARAM *p = EVP_PKEY_gettable_params(theirs); p->key; p++) {
    part answer;
    OSSL_PARAM question[] = {*p, OSSL_PARAM_END};

    question[0].data = answer.bytes;
    if (p->data_size == 0) question[0].data_size = sizeof answer.bytes;
    CHECK(EVP_PKEY_get_params(key, question) == 1);
    report_bytes(p->key, answer.bytes, OSSL_PARAM_modified(question) ? question->return_size : 0);
  }
  CHECK(EVP_PKEY_keygen_init(generator) == 1 && EVP_PKEY_keygen_init(their_generator) == 1);
  for (const OSSL_PARAM *p = EVP_PKEY_CTX_settable_params(their_generator); p->key; p++)
    report(p->key, OSSL_PARAM_locate_const(EVP_PKEY_CTX_settable_params(generator), p->key) != 0);
  EVP_PKEY_CTX_free(their_generator);
  EVP_PKEY_CTX_free(generator);
  EVP_PKEY_free(theirs);
  EVP_PKEY_free(key);
}

static void seeds(void) {
  try_parts("seed", &good_seed, NULL, NULL);
  try_parts("short seed", resized(&good_seed, SEED_BYTES - 1), NULL, NULL);
  try_parts("seed and another ek", &good_seed, NULL, flipped(&good_ek, good_ek.length - 1));
}

static void try_decapsulating(const char *what, EVP_PKEY_CTX *context, const part *c) {
  uint8_t secret[SECRET_BYTES];
  size_t length = sizeof secret;
  const int done = EVP_PKEY_decapsulate(context, secret, &length, c->bytes, c->length);

  report_bytes(what, secret, done == 1 ? length : 0);
}

static void exchanges(EVP_PKEY *key) {
  EVP_PKEY_CTX *context = EVP_PKEY_CTX_new_from_pkey(NULL, key, NULL);
  OSSL_PARAM m[] = {named("ikme", resized(&good_seed, SECRET_BYTES)), OSSL_PARAM_END};
  OSSL_PARAM long_m[] = {named("ikme", &good_seed), OSSL_PARAM_END};
  OSSL_PARAM empty_m[] = {OSSL_PARAM_octet_string("ikme", good_seed.bytes, 0), OSSL_PARAM_END};
  part c = {.length = sizeof c.bytes};
  uint8_t secret[SECRET_BYTES];
  size_t length = sizeof secret;

  report("long m", EVP_PKEY_encapsulate_init(context, long_m));
  report("empty m", EVP_PKEY_encapsulate_init(context, empty_m));
  CHECK(EVP_PKEY_encapsulate_init(context, m) == 1);
  CHECK(EVP_PKEY_encapsulate(context, c.bytes, &c.length, secret, &length) == 1);
  report_bytes("c", c.bytes, c.length);
  report_bytes("secret sent", secret, length);
  CHECK(EVP_PKEY_decapsulate_init(context, NULL) == 1);
  try_decapsulating("secret received", context, &c);
  try_decapsulating("altered c", context, flipped(&c, 0));
  try_decapsulating("short c", context, resized(&c, c.length - 1));
  try_decapsulating("long c", context, resized(&c, c.length + 1));
  EVP_PKEY_CTX_free(context);
  EVP_PKEY_free(key);
}

int main(int argc, char **argv) {
  static const char *const ALGORITHMS[] = {"ML-KEM-512", "ML-KEM-768", "ML-KEM-1024"};
  const int has_device = argc == 1;

  (void)argv;
  for (size_t i = 0; i < sizeof ALGORITHMS / sizeof *ALGORITHMS; i++) {
    algorithm = ALGORITHMS[i];
    make_good_parts();
    public_keys();
    private_keys();
    several_parts();
    checks("check of an empty key", empty_key());
    checks("check of ek", import_parts(EVP_PKEY_KEYPAIR, NULL, NULL, &good_ek));
    checks("check of dk", import_parts(EVP_PKEY_KEYPAIR, NULL, &good_dk, NULL));
    if (!has_device) continue;
    seeds();
    parameters();
    checks("check of a seed", import_parts(EVP_PKEY_KEYPAIR, &good_seed, NULL, NULL));
    exchanges(import_parts(EVP_PKEY_KEYPAIR, NULL, &good_dk, NULL));
    exchanges(import_parts(EVP_PKEY_KEYPAIR, &good_seed, NULL, NULL));
    exchanges(import_parts(EVP_PKEY_KEYPAIR, &good_seed, &good_dk, NULL));
  }
  return 0;
}
