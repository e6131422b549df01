// SPDX-License-Identifier: Apache-2.0
// A Verilated top with a clock and a reset.
#ifndef VERILATED_TOP_H
#define VERILATED_TOP_H

#include <ctime>

#include "verilated.h"
#include "verilated_cov.h"

// Registers and memories start as junk, so that nothing can come to rely on their first values.
inline VerilatedContext *StartingAsJunk(VerilatedContext &context) {
  context.threads(1);
  context.randReset(2);
  context.randSeed(1);
  return &context;
}

template <typename Model>
class VerilatedTop {
 public:
  VerilatedTop() : model_(StartingAsJunk(context_)) {}
  ~VerilatedTop() {
    model_.final();
#if VM_COVERAGE
    context_.coveragep()->write("coverage-" + std::to_string(std::clock()) + ".dat");
#endif
  }

  Model *operator->() { return &model_; }

  void Tick() {
    model_.clk_i = 0;
    model_.eval();
    model_.clk_i = 1;
    model_.eval();
  }

  void PulseReset() {
    model_.rst_i = 1;
    Tick();
    model_.rst_i = 0;
  }

 private:
  VerilatedContext context_;
  Model model_;
};

#endif
