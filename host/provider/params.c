// SPDX-License-Identifier: Apache-2.0
#include <stdio.h>
#include <string.h>

#include "provider.h"
#include "scrub.h"

static ossl_param *find(const ossl_param list[], const char *name) {
  while (list && list->key && strcmp(list->key, name) != 0) list++;
  return list && list->key ? (ossl_param *)list : NULL;
}

// NULL if it holds something else.
static const void *bytes_of(const ossl_param *p) {
  if (p->data_type == OSSL_PARAM_OCTET_PTR && p->data) return *(const void **)p->data;
  return p->data_type == OSSL_PARAM_OCTET_STRING ? p->data : NULL;
}

int params_read(provider *owner, const ossl_param list[], const char *name, uint8_t *bytes,
                size_t length, bool *found) {
  const ossl_param *p = find(list, name);
  char why[64];

  if (!p) return 1;
  if (!bytes_of(p) || p->data_size != length) {
    snprintf(why, sizeof why, "%s must be %zu bytes", name, length);
    return provider_fail(owner, why);
  }
  memcpy(bytes, bytes_of(p), length);
  scrub_registers();
  *found = true;
  return 1;
}

int params_read_part(provider *owner, const ossl_param list[], const char *name, uint8_t *bytes,
                     size_t length, bool *found) {
  const ossl_param *p = find(list, name);
  const bool is_empty = p && p->data_size == 0;

  return is_empty || params_read(owner, list, name, bytes, length, found);
}

bool params_have_room(const ossl_param list[], const char *name, size_t length) {
  const ossl_param *p = find(list, name);

  return p && p->data && p->data_size >= length;
}

// Without `data`, the caller asks only for the size.
static int answer(ossl_param *p, const void *bytes, size_t length) {
  p->return_size = length;
  if (p->data && p->data_size >= length) memcpy(p->data, bytes, length);
  scrub_registers();
  return !p->data || p->data_size >= length;
}

int params_write_bytes(ossl_param list[], const char *name, const void *bytes, size_t length) {
  ossl_param *p = find(list, name);

  return !p || (p->data_type == OSSL_PARAM_OCTET_STRING && answer(p, bytes, length));
}

int params_write_number(ossl_param list[], const char *name, size_t number) {
  ossl_param *p = find(list, name);
  const uint32_t narrow = (uint32_t)number;
  const uint64_t wide = number;

  if (!p) return 1;
  if (p->data_type != OSSL_PARAM_INTEGER && p->data_type != OSSL_PARAM_UNSIGNED_INTEGER) return 0;
  if (p->data_size == sizeof narrow) return answer(p, &narrow, sizeof narrow);
  return p->data_size <= sizeof wide && answer(p, &wide, sizeof wide);
}

int params_write_text(ossl_param list[], const char *name, const char *text) {
  ossl_param *p = find(list, name);

  if (!p) return 1;
  if (p->data_type != OSSL_PARAM_UTF8_PTR) return 0;
  if (p->data) *(const char **)p->data = text;
  p->return_size = strlen(text);
  return 1;
}
