// SPDX-License-Identifier: Apache-2.0
// c = addend + BaseCaseMultiply(a, b, gamma) (FIPS 203, Algorithm 12), with four multipliers:
// Karatsuba's (a0 + a1)(b0 + b1) - a0 b0 - a1 b1 stands for a0 b1 + a1 b0.
//
// gamma_i and addend_i come 5 cycles after a_i and b_i. Latency 9, and one more addition after the
// last register.
module kemcore_base_case_multiply
  import kemcore_pkg::*;
(
    input logic clk_i,

    input  coeff_t [1:0] a_i,
    input  coeff_t [1:0] b_i,
    input  coeff_t       gamma_i,
    input  coeff_t [1:0] addend_i,
    output coeff_t [1:0] c_o
);

  // The digit that ends each name is the cycle in which it holds its value.
  coeff_t [1:0] a1_q;
  coeff_t [1:0] b1_q;
  logic [12:0] a_sum1_q;
  logic [12:0] b_sum1_q;

  // a0 b0
  logic [23:0] low2_q;
  logic [23:0] low5;
  logic [23:0] low6_q;

  // a1 b1, which is reduced and then multiplied by gamma
  logic [23:0] high2_q;
  logic [23:0] high3_q;
  coeff_t high4;
  coeff_t high5_q;
  logic [23:0] twisted6_q;

  // (a0 + a1)(b0 + b1), which becomes a0 b1 + a1 b0. Modulo 2^25, which the end fits.
  logic [24:0] both2_q;
  logic [24:0] cross3_q;
  logic [24:0] cross4_q;
  logic [24:0] cross5_q;
  logic [24:0] cross6_q;

  logic [24:0] wide7_q[2];  // c, not yet reduced

  always_ff @(posedge clk_i) begin
    a1_q <= a_i;
    b1_q <= b_i;
    a_sum1_q <= 13'(a_i[0]) + 13'(a_i[1]);
    b_sum1_q <= 13'(b_i[0]) + 13'(b_i[1]);

    low2_q <= 24'(a1_q[0]) * 24'(b1_q[0]);
    high2_q <= 24'(a1_q[1]) * 24'(b1_q[1]);
    both2_q <= 25'(a_sum1_q) * 25'(b_sum1_q);

    high3_q <= high2_q;
    cross3_q <= both2_q - 25'(low2_q);
    cross4_q <= cross3_q - 25'(high3_q);
    cross5_q <= cross4_q;
    high5_q <= high4;

    twisted6_q <= 24'(high5_q) * 24'(gamma_i);
    low6_q <= low5 + 24'(addend_i[0]);
    cross6_q <= cross5_q + 25'(addend_i[1]);

    wide7_q[0] <= 25'(low6_q) + 25'(twisted6_q);
    wide7_q[1] <= cross6_q;
  end

  kemcore_delay #(
      .Bits  (24),
      .Cycles(3)
  ) u_low (
      .clk_i,
      .data_i(low2_q),
      .data_o(low5)
  );

  kemcore_reduce u_reduce_high (
      .clk_i,
      .x_i(high2_q),
      .residue_o(high4)
  );

  for (genvar i = 0; i < 2; i++) begin : g_result
    kemcore_reduce #(
        .Bits(25)
    ) u_reduce (
        .clk_i,
        .x_i(wide7_q[i]),
        .residue_o(c_o[i])
    );
  end

endmodule
