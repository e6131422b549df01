// SPDX-License-Identifier: Apache-2.0
#include "ntt.h"

#include <ap_shift_reg.h>

#include "modular.h"
#include "zetas.h"

namespace kemcore {

enum Direction { kForward, kInverse };

// Half a word. An even coefficient and the next always share a twiddle factor.
const int kPairBits = 2 * kCoefficientBits;
typedef ap_uint<kPairBits> pair_t;

// Two butterflies, between coefficients 0 and 2 and between 1 and 3, in the block numbered `block`
// of a layer with the standard's `len`.
template <Direction Way, int Len>
static word_t butterflies(word_t in, ap_uint<6> block) {
#pragma HLS INLINE
  const int kBlocks = 128 / Len;
  const coefficient_t twiddle =
      Way == kForward ? zeta(kBlocks + block) : zeta(2 * kBlocks - 1 - block);
  word_t out = 0;
  for (int i = 0; i < 2; i++) {
#pragma HLS UNROLL
    const coefficient_t a = coefficient_of(in, i), b = coefficient_of(in, i + 2);
    if (Way == kForward) {
      const coefficient_t t = multiply(twiddle, b);
      out |= placed_at(add(a, t), i) | placed_at(subtract(a, t), i + 2);
    } else {
      // Halving in all seven layers takes the place of the final multiplication by 1/128.
      out |= placed_at(halve(add(a, b)), i) |
             placed_at(multiply(twiddle, halve(subtract(b, a))), i + 2);
    }
  }
  return out;
}

// Of two words that are `Delay` apart, makes one with both low halves and one with both high
// halves, `Delay` steps later. Doing so twice restores the order.
template <unsigned Delay>
static word_t commute(word_t in, ap_uint<8> step, ap_shift_reg<pair_t, Delay> &before,
                      ap_shift_reg<pair_t, Delay> &after) {
#pragma HLS INLINE
  const pair_t low = in, high = before.shift(pair_t(in >> kPairBits), Delay - 1);
  const bool cross = (step & Delay) != 0;
  const pair_t new_low = after.shift(cross ? high : low, Delay - 1);
  return word_t(new_low) | (word_t(cross ? low : high) << kPairBits);
}

// A layer whose butterflies join different words. Data only moves forwards, through delay lines, so
// no iteration waits for another's multiplier. The zeros that push the last words out also wipe.
template <Direction Way, int Len>
static void layer(hls::stream<word_t> &in, hls::stream<word_t> &out) {
  const int kDelay = Len / kWidth;
  static ap_shift_reg<pair_t, kDelay> gather_before, gather_after, scatter_before, scatter_after;
steps:
  for (int step = 0; step < kPolyWords + 2 * kDelay; step++) {
#pragma HLS PIPELINE II = 1
    word_t word = 0;
    if (step < kPolyWords) word = in.read();
    const ap_uint<6> position = step - kDelay;
    word = commute(word, step, gather_before, gather_after);
    word = butterflies<Way, Len>(word, position.to_uint() / (2 * kDelay));
    word = commute(word, position, scatter_before, scatter_after);
    if (step >= 2 * kDelay) out.write(word);
  }
}

// The layer with len = 2, whose butterflies stay within a word.
template <Direction Way>
static void inner_layer(hls::stream<word_t> &in, hls::stream<word_t> &out) {
words:
  for (int w = 0; w < kPolyWords; w++) {
#pragma HLS PIPELINE II = 1
    out.write(butterflies<Way, 2>(in.read(), w));
  }
}

void ntt(hls::stream<word_t> &f, hls::stream<word_t> &f_hat) {
#pragma HLS DATAFLOW
  hls::stream<word_t> ntt1("ntt1"), ntt2("ntt2"), ntt3("ntt3");
  hls::stream<word_t> ntt4("ntt4"), ntt5("ntt5"), ntt6("ntt6");
  layer<kForward, 128>(f, ntt1);
  layer<kForward, 64>(ntt1, ntt2);
  layer<kForward, 32>(ntt2, ntt3);
  layer<kForward, 16>(ntt3, ntt4);
  layer<kForward, 8>(ntt4, ntt5);
  layer<kForward, 4>(ntt5, ntt6);
  inner_layer<kForward>(ntt6, f_hat);
}

void inverse_ntt(hls::stream<word_t> &f_hat, hls::stream<word_t> &f) {
#pragma HLS DATAFLOW
  hls::stream<word_t> inverse1("inverse1"), inverse2("inverse2"), inverse3("inverse3");
  hls::stream<word_t> inverse4("inverse4"), inverse5("inverse5"), inverse6("inverse6");
  inner_layer<kInverse>(f_hat, inverse1);
  layer<kInverse, 4>(inverse1, inverse2);
  layer<kInverse, 8>(inverse2, inverse3);
  layer<kInverse, 16>(inverse3, inverse4);
  layer<kInverse, 32>(inverse4, inverse5);
  layer<kInverse, 64>(inverse5, inverse6);
  layer<kInverse, 128>(inverse6, f);
}

}  // namespace kemcore
