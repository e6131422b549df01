// SPDX-License-Identifier: Apache-2.0
// The clock by which links are waited for: Linux's steady one.
#ifndef KEMCORE_CLOCK_H
#define KEMCORE_CLOCK_H

#include <stdint.h>

int64_t clock_us(void);

static inline uint32_t clock_ms(void) { return (uint32_t)(clock_us() / 1000); }

#endif
