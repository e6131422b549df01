// kemcore_uart_top under Verilator, driven at its two pins, for `kemcore simulate`.
#include <algorithm>

#include "Vkemcore_uart_top.h"
#include "uart_pins.h"
#include "verilated_top.h"

namespace {

struct Board {
  Board() {
    top->rx_i = 1;
    top.PulseReset();
  }

  VerilatedTop<Vkemcore_uart_top> top;
  UartPins pins{CLOCKS_PER_BIT};
};

}  // namespace

// Runs the process's one board until it has been sent all of `in`, and for at least `cycles`.
// Returns how many bytes it sent meanwhile; those beyond `room` are lost.
extern "C" __attribute__((visibility("default"))) size_t
kemcore_sim_uart_run(const uint8_t *in, size_t length, uint8_t *out, size_t room, size_t cycles) {
  static Board &board = *new Board;
  UartPins &pins = board.pins;

  pins.to_device.assign(in, in + length);
  for (size_t cycle = 0; cycle < cycles || !pins.to_device.empty(); cycle++) {
    board.top->rx_i = pins.Clock(board.top->tx_o);
    board.top.Tick();
  }
  const size_t count = std::min(room, pins.from_device.size());
  std::copy_n(pins.from_device.begin(), count, out);
  pins.from_device.clear();
  return count;
}
