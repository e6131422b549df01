// SPDX-License-Identifier: Apache-2.0
// Gives kemcore_reduce every input of argv[1] bits, and prints how many it got right.
#include <cstdio>
#include <cstdlib>

#include "Vkemcore_reduce.h"

int main(int, char **argv) {
  const uint32_t inputs = 1u << std::atoi(argv[1]);
  VerilatedContext context;
  Vkemcore_reduce reduce(&context);
  uint32_t right = 0;

  for (uint32_t x = 0; x <= inputs; x++) {
    reduce.x_i = x % inputs;
    for (const bool level : {false, true}) {
      reduce.clk_i = level;
      reduce.eval();
    }
    right += x > 0 && reduce.residue_o == (x - 1) % 3329;
  }
  std::printf("%u\n", right);
}
