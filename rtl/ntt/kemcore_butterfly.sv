// SPDX-License-Identifier: Apache-2.0
// One butterfly for both directions, with one multiplier and one adder and subtractor between them.
//
//   forward  (a, b) -> (a + zeta b, a - zeta b)    zeta_i comes 1 cycle after a_i and b_i
//   inverse  (a, b) -> (a + b, zeta (a - b))       zeta_i comes 2 cycles after
//
// With `ScaleSum` the inverse divides a + b by 128. Latency 6. inverse_i changes only when empty.
module kemcore_butterfly
  import kemcore_pkg::*;
#(
    parameter bit ScaleSum = 0
) (
    input logic clk_i,
    input logic inverse_i,

    input  coeff_t a_i,
    input  coeff_t b_i,
    input  coeff_t zeta_i,
    output coeff_t a_o,
    output coeff_t b_o
);

  // The adder and subtractor come after the multiplier going forward, and before it in the inverse.
  coeff_t x_q;
  coeff_t y_q;
  coeff_t sum;
  coeff_t difference;

  // The multiplier
  coeff_t factor_q;
  logic [23:0] wide_product_q;
  coeff_t product;

  coeff_t bypass_q[4];  // the value that is not multiplied, kept in step with the one that is
  coeff_t scaled;  // the inverse's a + b, as it leaves

  assign sum = add_mod(x_q, y_q);
  assign difference = sub_mod(x_q, y_q);

  always_ff @(posedge clk_i) begin
    x_q <= inverse_i ? a_i : bypass_q[3];
    y_q <= inverse_i ? b_i : product;
    factor_q <= inverse_i ? difference : b_i;
    wide_product_q <= 24'(factor_q) * 24'(zeta_i);
    bypass_q[0] <= inverse_i ? sum : a_i;
    for (int i = 1; i < 4; i++) bypass_q[i] <= bypass_q[i-1];
    a_o <= inverse_i ? scaled : sum;
    b_o <= inverse_i ? product : difference;
  end

  kemcore_reduce u_reduce (
      .clk_i,
      .x_i(wide_product_q),
      .residue_o(product)
  );

  if (ScaleSum) begin : g_scale
    // 1/128 = -26 mod Q, so (128 high + low) / 128 = high - 26 low, which lies in -3302..26.
    logic [ 4:0] high;
    logic [ 6:0] low;
    logic [ 8:0] low3_q;  // 3 low
    logic [12:0] partial_q;  // high - 2 low
    logic [12:0] signed_q;  // high - 26 low

    assign high = bypass_q[0][11:7];
    assign low  = bypass_q[0][6:0];

    always_ff @(posedge clk_i) begin
      low3_q <= 9'(low) + 9'({low, 1'b0});
      partial_q <= 13'(high) - 13'({low, 1'b0});
      signed_q <= partial_q - 13'({low3_q, 3'b0});
      scaled <= add_q_if_negative(signed_q);
    end
  end else begin : g_plain
    assign scaled = bypass_q[3];
  end

endmodule
