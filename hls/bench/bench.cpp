// SPDX-License-Identifier: Apache-2.0
// Checks the top that its argument names. AMD's tools take a status of 0 as a pass.
#include "bench.h"

#include <cstdio>
#include <cstring>
#include <random>

static unsigned comparisons, failures;

unsigned random_below(unsigned limit) {
  static std::mt19937 generator(203);
  return static_cast<unsigned>(generator() % limit);
}

Bytes random_bytes(size_t count) {
  Bytes bytes(count);
  for (size_t i = 0; i < count; i++) bytes[i] = static_cast<uint8_t>(random_below(256));
  return bytes;
}

void expect(bool equal, const char *what) {
  comparisons++;
  if (!equal && ++failures <= 10) std::printf("comparison %u failed: %s\n", comparisons, what);
}

uint64_t lane_at(const Bytes &bytes, size_t offset) {
  uint64_t lane = 0;
  for (size_t i = offset + 8; i-- > offset;)
    lane = lane << 8 | (i < bytes.size() ? bytes[i] : 0xff);
  return lane;
}

void append_lane(Bytes &bytes, uint64_t lane) {
  for (int i = 0; i < 8; i++) bytes.push_back(static_cast<uint8_t>(lane >> 8 * i));
}

static const struct {
  const char *top;
  void (*check)();
} kChecks[] = {
    {"kemcore_hls", check_kemcore_hls},
    {"keccak_top", check_keccak},
    {"sample_ntt_top", check_sample_ntt},
    {"sample_poly_cbd_top", check_sample_poly_cbd},
    {"ntt_top", check_ntt},
    {"inverse_ntt_top", check_inverse_ntt},
    {"multiply_ntts_top", check_multiply_ntts},
    {"byte_encode_top", check_byte_encode},
    {"byte_decode_top", check_byte_decode},
};

int main(int argc, char **argv) {
  for (const auto &entry : kChecks) {
    if (argc != 2 || std::strcmp(argv[1], entry.top) != 0) continue;
    entry.check();
    std::printf("%s: %u of %u comparisons failed\n", entry.top, failures, comparisons);
    return failures > 0;
  }
  std::fprintf(stderr, "name one top:");
  for (const auto &entry : kChecks) std::fprintf(stderr, " %s", entry.top);
  std::fprintf(stderr, "\n");
  return 2;
}
