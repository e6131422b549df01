// SPDX-License-Identifier: Apache-2.0
// A serial adaptor at the pins of a Verilated board, back to back and with one stop bit.
#ifndef UART_PINS_H
#define UART_PINS_H

#include <cstdint>
#include <deque>

class UartPins {
 public:
  explicit UartPins(double clocks_per_bit) : step_(1 / clocks_per_bit) {}

  std::deque<uint8_t> to_device, from_device;

  // Once a clock: takes the level of the device's TX pin, and returns that of its RX pin.
  bool Clock(bool tx) {
    Receive(tx);
    if ((send_phase_ += step_) >= 1) {
      send_phase_ -= 1;
      sending_ >>= 1;
      if (sending_ == 0 && !to_device.empty()) {
        sending_ = 0x200u | unsigned{to_device.front()} << 1;
        to_device.pop_front();
      }
    }
    return sending_ == 0 || (sending_ & 1);
  }

 private:
  void Receive(bool level) {
    if (receive_bits_ == 0) {
      receive_phase_ = 0.5 + step_ / 2;
      receive_bits_ = level ? 0 : 10;
    } else if ((receive_phase_ += step_) >= 1) {
      receive_phase_ -= 1;
      if (--receive_bits_ > 0) {
        receiving_ = static_cast<uint8_t>(receiving_ >> 1 | level << 7);
      } else if (level) {
        from_device.push_back(receiving_);
      }
    }
  }

  const double step_;
  double send_phase_ = 0, receive_phase_ = 0;
  unsigned sending_ = 0;  // the bits still to send, the stop bit highest
  int receive_bits_ = 0;
  uint8_t receiving_ = 0;
};

#endif
