// SPDX-License-Identifier: Apache-2.0
// x mod Q for any x of `Bits` bits, by small tables and additions: no multiplier.
//
// Latency 2, and one more addition after the last register, so register residue_o soon.
module kemcore_reduce
  import kemcore_pkg::*;
#(
    parameter int Bits = 24  // 24 or 25
) (
    input  logic              clk_i,
    input  logic   [Bits-1:0] x_i,
    output coeff_t            residue_o
);

  typedef logic [31:0][12:0] table_t;

  // i * 2^shift mod Q, plus `offset`, for every five-bit i; last i first.
  function automatic table_t weights(int shift, int offset);
    table_t residues;
    for (int i = 0; i < 32; i++) residues[31-i] = 13'((i << shift) % Q + offset);
    return residues;
  endfunction

  // The inversion costs nothing. Without it Yosys sees a ROM with a registered address, and moves
  // that register behind the table, into the multiplier's cycle.
  function automatic logic [12:0] look_up(table_t residues, logic [4:0] i);
    // A variable, because Verilator 5.006 widens an index to 32 bits before it inverts it.
    logic [4:0] place = ~i;
    return residues[place];
  endfunction

  localparam table_t At12 = weights(12, 0);
  localparam table_t At16 = weights(16, 0);
  localparam table_t At20 = weights(20, 0);
  localparam table_t At11LessQ = weights(11, -Q);

  logic [12:0] low_q;  // congruent to bits 15:0 of x
  logic [12:0] high_q;  // and to the rest
  logic [13:0] sum;  // below 4096 + 3Q
  logic [12:0] folded_q;  // two's complement, -Q..2047

  assign sum = 14'(low_q) + 14'(high_q);

  always_ff @(posedge clk_i) begin
    low_q <= 13'(x_i[11:0]) + look_up(At12, 5'(x_i[15:12]));
    high_q <= look_up(At16, 5'(x_i[19:16])) + look_up(At20, 5'(x_i[Bits-1:20]));
    folded_q <= 13'(sum[10:0]) + look_up(At11LessQ, 5'(sum[13:11]));
  end

  assign residue_o = add_q_if_negative(folded_q);

endmodule
