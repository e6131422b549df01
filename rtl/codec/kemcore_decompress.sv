// SPDX-License-Identifier: Apache-2.0
// Decompress_d (FIPS 203, 4.2.1) by shifts and additions. For d = 12 it reduces mod Q, as
// ByteDecode_12 does, and says whether it had to.
//
// The d bits of the input are the top bits of y_i, above zeros. So placed, every d takes the same
// sum: (Q y + 2048) / 4096. Latency 2; moves only while advance_i is high.
module kemcore_decompress
  import kemcore_pkg::*;
(
    input logic clk_i,
    input logic advance_i,

    input  logic   [11:0] y_i,
    input  logic          d12_i,
    output coeff_t        x_o,
    output logic          reduced_o
);

  // Q = 256 * (12 + 1) + 1
  logic [13:0] triple_q;  // 3y
  logic [12:0] rest_q;  // y + y / 256 + 8
  logic [15:0] sum;  // (Q y + 2048) / 256
  logic [11:0] y_q;
  logic d12_q;

  assign sum = {triple_q, 2'b0} + 16'(rest_q);

  always_ff @(posedge clk_i) begin
    if (advance_i) begin
      y_q <= y_i;
      d12_q <= d12_i;
      triple_q <= 14'(y_i) + 14'({y_i, 1'b0});
      rest_q <= 13'(y_i) + 13'({y_i[11], !y_i[11], y_i[10:8]});  // the second is y / 256 + 8
      x_o <= d12_q ? subtract_q_if_large(13'(y_q)) : sum[15:4];
      reduced_o <= d12_q && y_q >= 12'(Q);
    end
  end

  logic unused_fraction;
  assign unused_fraction = ^sum[3:0];

endmodule
