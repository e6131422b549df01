// SPDX-License-Identifier: Apache-2.0
#include "units.h"

#include "codec.h"
#include "modular.h"
#include "multiply_ntts.h"
#include "ntt.h"
#include "sample_ntt.h"
#include "sample_poly_cbd.h"

namespace kemcore {

// Between memories and streams

static void read_lanes(Span from, const lane_t lanes[kLanes], hls::stream<lane_t> &out) {
copy:
  for (address_t i = 0; i < from.count; i++) {
#pragma HLS PIPELINE II = 1
#pragma HLS LOOP_TRIPCOUNT min = 4 max = 192
    out.write(lanes[from.start + i]);
  }
}

static void write_encoded(d_t d, address_t to, hls::stream<lane_t> &in, lane_t lanes[kLanes]) {
copy:
  for (address_t i = 0; i < 4 * d; i++) {
#pragma HLS PIPELINE II = 1
#pragma HLS LOOP_TRIPCOUNT min = 4 max = 48
    lanes[to + i] = in.read();
  }
}

// Hashing

static void read_message(Message message, const lane_t lanes[kLanes], hls::stream<lane_t> &out) {
  const Span first = message.first, second = message.second;
copy:
  for (address_t i = 0; i < first.count + second.count; i++) {
#pragma HLS PIPELINE II = 1
#pragma HLS LOOP_TRIPCOUNT min = 4 max = 200
    out.write(lanes[i < first.count ? address_t(first.start + i)
                                    : address_t(second.start + i - first.count)]);
  }
  if (message.has_suffix) out.write(message.suffix);
}

static void hash_message(function_t function, Message message, length_t digest_lanes,
                         hls::stream<lane_t> &in, hls::stream<lane_t> &out) {
  const length_t bytes = 8 * (message.first.count + message.second.count) + message.has_suffix;
  keccak(function, bytes, digest_lanes, in, out);
}

static void write_digest(length_t count, hls::stream<lane_t> &in, lane_t digest[kDigestLanes]) {
copy:
  for (ap_uint<5> i = 0; i < count; i++) {
#pragma HLS PIPELINE II = 1
#pragma HLS LOOP_TRIPCOUNT min = 4 max = 24
    digest[i] = in.read();
  }
}

void hash_unit(function_t function, Message message, length_t digest_lanes,
               const lane_t lanes[kLanes], lane_t digest[kDigestLanes]) {
#pragma HLS INLINE off
#pragma HLS DATAFLOW
  hls::stream<lane_t> absorbed("absorbed"), squeezed("squeezed");
  read_message(message, lanes, absorbed);
  hash_message(function, message, digest_lanes, absorbed, squeezed);
  write_digest(digest_lanes, squeezed, digest);
}

void digest_unit(Span to, const lane_t digest[kDigestLanes], lane_t lanes[kLanes]) {
#pragma HLS INLINE off
copy:
  for (address_t i = 0; i < to.count; i++) {
#pragma HLS PIPELINE II = 1
#pragma HLS LOOP_TRIPCOUNT min = 4 max = 24
    lanes[to.start + i] = digest[i];
  }
}

// From bytes to polynomials

static void read_source(Source source, const lane_t lanes[kLanes], hls::stream<lane_t> &out) {
  read_lanes(source.bytes, lanes, out);
}

static void expand_source(Source source, hls::stream<lane_t> &bytes, hls::stream<word_t> &f) {
  if (source.is_noise) {
    sample_poly_cbd(source.eta, bytes, f);
  } else {
    byte_decode(source.d, bytes, f);
  }
}

static void write_vector(k_t slot, hls::stream<word_t> &in, word_t vector[kVectorWords]) {
words:
  for (int w = 0; w < kPolyWords; w++) {
#pragma HLS PIPELINE II = 1
    vector[slot * kPolyWords + w] = in.read();
  }
}

void ntt_unit(Source source, k_t slot, const lane_t lanes[kLanes], word_t vector[kVectorWords]) {
#pragma HLS INLINE off
#pragma HLS DATAFLOW
  hls::stream<lane_t> source_bytes("source_bytes");
  hls::stream<word_t> expanded("expanded"), transformed("transformed");
  read_source(source, lanes, source_bytes);
  expand_source(source, source_bytes, expanded);
  ntt(expanded, transformed);
  write_vector(slot, transformed, vector);
}

static void write_term(bool accumulate, hls::stream<word_t> &in, word_t term[kPolyWords]) {
words:
  for (int w = 0; w < kPolyWords; w++) {
#pragma HLS PIPELINE II = 1
    term[w] = add_words(in.read(), accumulate ? term[w] : word_t(0));
  }
}

void term_unit(Source source, bool accumulate, const lane_t lanes[kLanes],
               word_t term[kPolyWords]) {
#pragma HLS INLINE off
#pragma HLS DATAFLOW
  hls::stream<lane_t> term_bytes("term_bytes");
  hls::stream<word_t> term_words("term_words");
  read_source(source, lanes, term_bytes);
  expand_source(source, term_bytes, term_words);
  write_term(accumulate, term_words, term);
}

// Dot products

static void read_operand(Operand operand, const lane_t lanes[kLanes], hls::stream<lane_t> &out) {
  read_lanes(operand.bytes, lanes, out);
}

static void expand_operand(Operand operand, k_t k, hls::stream<lane_t> &bytes,
                           hls::stream<word_t> &out) {
  lane_t rho[kSeedLanes];
#pragma HLS ARRAY_PARTITION variable = rho complete dim = 1
  if (operand.kind != kEncodedKey) {
  seed:
    for (int i = 0; i < kSeedLanes; i++) {
#pragma HLS PIPELINE II = 1
      rho[i] = bytes.read();
    }
  }
polynomials:
  for (k_t n = 0; n < k; n++) {
#pragma HLS LOOP_TRIPCOUNT min = 2 max = 4
    if (operand.kind == kEncodedKey) {
      byte_decode(kCoefficientBits, bytes, out);
    } else {
      const bool in_row = operand.kind == kMatrixRow;
      sample_ntt(rho, in_row ? n : operand.index, in_row ? operand.index : n, out);
    }
  }
}

static void read_vector(k_t k, const word_t vector[kVectorWords], hls::stream<word_t> &out) {
words:
  for (address_t w = 0; w < k * kPolyWords; w++) {
#pragma HLS PIPELINE II = 1
#pragma HLS LOOP_TRIPCOUNT min = 128 max = 256
    out.write(vector[w]);
  }
}

static void write_product(hls::stream<word_t> &in, word_t product[kPolyWords]) {
words:
  for (int w = 0; w < kPolyWords; w++) {
#pragma HLS PIPELINE II = 1
    product[w] = in.read();
  }
}

void product_unit(Operand operand, k_t k, const lane_t lanes[kLanes],
                  const word_t vector[kVectorWords], word_t product[kPolyWords]) {
#pragma HLS INLINE off
#pragma HLS DATAFLOW
  hls::stream<lane_t> operand_bytes("operand_bytes");
  hls::stream<word_t> operand_words("operand_words"), vector_words("vector_words"), sums("sums");
  read_operand(operand, lanes, operand_bytes);
  expand_operand(operand, k, operand_bytes, operand_words);
  read_vector(k, vector, vector_words);
  multiply_ntts(k, operand_words, vector_words, sums);
  write_product(sums, product);
}

// From polynomials to bytes

static void read_key(k_t slot, bool add_product, const word_t vector[kVectorWords],
                     const word_t product[kPolyWords], hls::stream<word_t> &out) {
words:
  for (int w = 0; w < kPolyWords; w++) {
#pragma HLS PIPELINE II = 1
    out.write(add_words(vector[slot * kPolyWords + w], add_product ? product[w] : word_t(0)));
  }
}

void key_unit(k_t slot, bool add_product, address_t to, const word_t vector[kVectorWords],
              const word_t product[kPolyWords], lane_t lanes[kLanes]) {
#pragma HLS INLINE off
#pragma HLS DATAFLOW
  hls::stream<word_t> key_words("key_words");
  hls::stream<lane_t> key_bytes("key_bytes");
  read_key(slot, add_product, vector, product, key_words);
  byte_encode(kCoefficientBits, key_words, key_bytes);
  write_encoded(kCoefficientBits, to, key_bytes, lanes);
}

static void read_product(const word_t product[kPolyWords], hls::stream<word_t> &out) {
words:
  for (int w = 0; w < kPolyWords; w++) {
#pragma HLS PIPELINE II = 1
    out.write(product[w]);
  }
}

static void combine(bool subtracting, const word_t term[kPolyWords], hls::stream<word_t> &in,
                    hls::stream<word_t> &out) {
words:
  for (int w = 0; w < kPolyWords; w++) {
#pragma HLS PIPELINE II = 1
    const word_t a = term[w], b = in.read();
    out.write(subtracting ? subtract_words(a, b) : add_words(a, b));
  }
}

void inverse_ntt_unit(bool subtracting, d_t d, address_t to, const word_t product[kPolyWords],
                      const word_t term[kPolyWords], lane_t lanes[kLanes]) {
#pragma HLS INLINE off
#pragma HLS DATAFLOW
  hls::stream<word_t> product_words("product_words"), restored("restored"), combined("combined");
  hls::stream<lane_t> encoded("encoded");
  read_product(product, product_words);
  inverse_ntt(product_words, restored);
  combine(subtracting, term, restored, combined);
  byte_encode(d, combined, encoded);
  write_encoded(d, to, encoded, lanes);
}

// Implicit rejection

void rejection_unit(address_t c_lanes, const lane_t digest[kDigestLanes], lane_t lanes[kLanes]) {
#pragma HLS INLINE off
  lane_t difference = 0;
compare:
  for (address_t i = 0; i < c_lanes; i++) {
#pragma HLS PIPELINE II = 1
#pragma HLS LOOP_TRIPCOUNT min = 96 max = 196
    difference |= lanes[kAtC + i] ^ lanes[kAtReencrypted + i];
  }
  const ap_uint<1> rejected = difference != 0;
choose:
  for (int i = 0; i < kSeedLanes; i++) {
#pragma HLS PIPELINE II = 1
    const lane_t key = lanes[kAtKey + i];
    lanes[kAtKey + i] = key ^ zero_unless(rejected, lane_t(key ^ digest[i]));
  }
}

}  // namespace kemcore
