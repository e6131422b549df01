// SPDX-License-Identifier: Apache-2.0
// Changes of width inside a pipelined loop. Only a register of spare bits and their count pass from
// one iteration to the next.
#ifndef KEMCORE_HLS_GEARBOX_H
#define KEMCORE_HLS_GEARBOX_H

#include "types.h"

namespace kemcore {

typedef ap_uint<6> bit_count_t;  // at most kWordBits

// Cuts lanes into shorter groups of bits.
class Unpacker {
 public:
  Unpacker() : spare_(0), held_(0) {}

  bool needs_lane(bit_count_t count) const {
#pragma HLS INLINE
    return held_ < count;
  }

  // The next `count` bits, with later ones above them. `lane` is zero unless one is needed.
  word_t take(bit_count_t count, lane_t lane) {
#pragma HLS INLINE
    const word_t bits = spare_ | (lane << held_);
    spare_ = needs_lane(count) ? lane >> bit_count_t(count - held_) : spare_ >> count;
    held_ -= count;  // a new lane's 64 bits vanish in a count of six bits
    return bits;
  }

  word_t take_from(bit_count_t count, hls::stream<lane_t> &lanes) {
#pragma HLS INLINE
    lane_t lane = 0;
    if (needs_lane(count)) lane = lanes.read();
    return take(count, lane);
  }

 private:
  lane_t spare_;
  bit_count_t held_;
};

// Joins groups of bits into values of `Bits` bits.
template <int Bits>
class Packer {
 public:
  Packer() : spare_(0), held_(0) {}

  // `bits` is zero above its `count` bits. True if they completed a value, and it was written.
  bool put(word_t bits, bit_count_t count, hls::stream<ap_uint<Bits> > &out) {
#pragma HLS INLINE
    const ap_uint<Bits> joined = spare_ | (ap_uint<Bits>(bits) << held_);
    const ap_uint<7> room = Bits - held_;
    const bool complete = count >= room;
    if (complete) {
      out.write(joined);
      spare_ = lane_t(bits) >> room;
      held_ = count - room;
    } else {
      spare_ = joined;
      held_ += count;
    }
    return complete;
  }

 private:
  ap_uint<Bits> spare_;
  bit_count_t held_;
};

}  // namespace kemcore

#endif
