// SPDX-License-Identifier: Apache-2.0
// Compress_d (FIPS 203, 4.2.1) with one multiplier and no division; d = 12 passes x through.
//
// The d bits of the result are the top bits of y_o, and the bits below them are to be ignored.
// Latency 3.
module kemcore_compress
  import kemcore_pkg::*;
(
    input  logic          clk_i,
    input  coeff_t        x_i,
    input  d_t            d_i,
    output logic   [11:0] y_o
);

  // 2^29 / Q rounded up. Rounding with 128 less than a half makes up for its excess at every x.
  localparam logic [17:0] Reciprocal = 161271;
  localparam logic [17:0] Identity = 1 << 17;  // the scale that leaves x as it is

  // That of d = 11. It stays below the last bit of d = 12, which so needs no term of its own.
  localparam logic [21:0] LeastRounding = (1 << 10) - 1;

  // That rounding term, without its seven low zeros.
  function automatic logic [21:0] rounding(d_t d);
    case (d)
      1: return (1 << 20) - 1;
      4: return (1 << 17) - 1;
      5: return (1 << 16) - 1;
      10: return (1 << 11) - 1;
      11, 12: return LeastRounding;
      default: return LeastRounding;  // no such d
    endcase
  endfunction

  coeff_t x_q;
  d_t d_q;
  logic [17:0] scale_q;
  logic [28:0] product_q;
  logic [21:0] rounding_q;
  logic [21:0] rounded;

  assign rounded = product_q[28:7] + rounding_q;

  always_ff @(posedge clk_i) begin
    x_q <= x_i;
    d_q <= d_i;
    scale_q <= d_i == 12 ? Identity : Reciprocal;
    product_q <= 29'(x_q) * 29'(scale_q);
    rounding_q <= rounding(d_q);
    y_o <= rounded[21:10];
  end

  logic unused_fraction;
  assign unused_fraction = ^{product_q[6:0], rounded[9:0]};

endmodule
