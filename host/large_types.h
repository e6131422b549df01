// SPDX-License-Identifier: Apache-2.0
// The Makefile puts this before every C file. It gives a 32-bit build a 64-bit off_t and time_t, so
// that stat() works on large file systems and after 2038. A 64-bit build has them already, and
// there the macros would only rename the calls that the tests and fuzzers stand in for.
#if __SIZEOF_LONG__ == 4
#define _FILE_OFFSET_BITS 64
#define _TIME_BITS 64
#endif
