// SPDX-License-Identifier: Apache-2.0
// Reading a time from the configuration. strtod would follow the locale of the program.
#include "provider.h"

enum { MS_PER_SECOND = 1000 };

static bool is_digit(char c) { return c >= '0' && c <= '9'; }

bool read_timeout(const char *seconds, uint32_t *timeout_ms) {
  const char *next = seconds;
  uint32_t ms = 0;

  for (; is_digit(*next) && ms <= KEMCORE_MOST_TIMEOUT_MS; next++)
    ms = 10 * ms + MS_PER_SECOND * (uint32_t)(*next - '0');
  if (*next == '.') {
    next++;
    for (uint32_t place_ms = MS_PER_SECOND / 10; is_digit(*next); place_ms /= 10, next++)
      ms += place_ms * (uint32_t)(*next - '0');
  }
  const bool is_all_read = *next == '\0';
  const bool is_in_range = ms >= KEMCORE_LEAST_TIMEOUT_MS && ms <= KEMCORE_MOST_TIMEOUT_MS;

  *timeout_ms = ms;
  return is_all_read && is_in_range;
}
