// SPDX-License-Identifier: Apache-2.0
// The self-checking bench. Each check drives one top, and compares it with sw_ref.
#ifndef KEMCORE_HLS_BENCH_H
#define KEMCORE_HLS_BENCH_H

#include <stddef.h>
#include <stdint.h>

#include <vector>

typedef std::vector<uint8_t> Bytes;

// Seeded, since co-simulation runs the bench twice and needs the same inputs both times.
unsigned random_below(unsigned limit);
Bytes random_bytes(size_t count);

// Counts a comparison, and reports it if it failed.
void expect(bool equal, const char *what);

// The lane that starts at `offset`. Bytes past the end read as ones, which a kernel must ignore.
uint64_t lane_at(const Bytes &bytes, size_t offset);
void append_lane(Bytes &bytes, uint64_t lane);

void check_keccak();
void check_sample_ntt();
void check_sample_poly_cbd();
void check_ntt();
void check_inverse_ntt();
void check_multiply_ntts();
void check_byte_encode();
void check_byte_decode();
void check_kemcore_hls();

#endif
