// SPDX-License-Identifier: Apache-2.0
// Bytes that can be joined with +.
#ifndef FUZZ_BYTES_H
#define FUZZ_BYTES_H

#include <cstdint>
#include <vector>

using Bytes = std::vector<uint8_t>;

inline Bytes operator+(Bytes first, const Bytes &second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

#endif
