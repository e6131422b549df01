// SPDX-License-Identifier: Apache-2.0
// Modular arithmetic and the codec's rounding, for every input, against FIPS 203's own formulas.
// The pipelines have no feedback, so a few cycles from any state are a whole proof.
module prove_add_and_subtract
  import kemcore_pkg::*;
(
    input logic   clk_i,
    input coeff_t a_i,
    input coeff_t b_i
);

  always_ff @(posedge clk_i) begin
    if (a_i <= 12'(Q) && b_i <= 12'(Q) && int'(a_i) + int'(b_i) < 2 * Q)
      assert (14'(add_mod(a_i, b_i)) == (14'(a_i) + 14'(b_i)) % 14'(Q));
    if (a_i < 12'(Q) && b_i < 12'(Q))
      assert (14'(sub_mod(a_i, b_i)) == (14'(Q) + 14'(a_i) - 14'(b_i)) % 14'(Q));
  end

endmodule

module prove_division_by_128
  import kemcore_pkg::*;
(
    input logic   clk_i,
    input coeff_t a_i,
    input coeff_t b_i
);

  coeff_t sum, scaled, unused_product;
  logic due;

  kemcore_butterfly #(
      .ScaleSum(1'b1)
  ) dut (
      .inverse_i(1'b1),
      .zeta_i('0),
      .a_o(scaled),
      .b_o(unused_product),
      .*
  );
  formal_delay #(
      .Bits  (12),
      .Cycles(6)
  ) u_then (
      .clk_i,
      .data_i(add_mod(a_i, b_i)),
      .data_o(sum),
      .due_o (due)
  );

  always_comb begin
    assume (a_i < 12'(Q) && b_i < 12'(Q));
    if (due) assert (scaled < 12'(Q) && {scaled, 7'b0} % 19'(Q) == 19'(sum));
  end

endmodule

module prove_compress
  import kemcore_pkg::*;
(
    input logic   clk_i,
    input coeff_t x_i,
    input d_t     d_i
);

  logic [11:0] y, wanted;
  coeff_t x;
  d_t d;
  logic due;

  kemcore_compress dut (
      .y_o(y),
      .*
  );
  formal_delay #(
      .Bits  (16),
      .Cycles(3)
  ) u_then (
      .clk_i,
      .data_i({x_i, d_i}),
      .data_o({x, d}),
      .due_o (due)
  );

  assign wanted = d == 12 ? x : 12'(((24'(x) << d) + 24'(Q / 2)) / 24'(Q));

  always_comb begin
    assume (x_i < 12'(Q) && d_i inside {1, 4, 5, 10, 11, 12});
    if (due) assert (y >> (12 - d) == (wanted & ~(12'hfff << d)));
  end

endmodule

module prove_decompress
  import kemcore_pkg::*;
(
    input logic        clk_i,
    input logic [11:0] y_i,
    input d_t          d_i
);

  logic [11:0] y;
  coeff_t x, wanted;
  d_t d;
  logic due, reduced;

  kemcore_decompress dut (
      .clk_i,
      .advance_i(1'b1),
      .y_i(y_i << (12 - d_i)),
      .d12_i(d_i == 12),
      .x_o(x),
      .reduced_o(reduced)
  );
  formal_delay #(
      .Bits  (16),
      .Cycles(2)
  ) u_then (
      .clk_i,
      .data_i({y_i, d_i}),
      .data_o({y, d}),
      .due_o (due)
  );

  assign wanted = d == 12 ? y % 12'(Q) : 12'((24'(y) * 24'(Q) + (24'b1 << (d - 1))) >> d);

  always_comb begin
    assume (y_i >> d_i == '0 && d_i inside {1, 4, 5, 10, 11, 12});
    if (due) assert (x == wanted && reduced == (d == 12 && y >= 12'(Q)));
  end

endmodule
