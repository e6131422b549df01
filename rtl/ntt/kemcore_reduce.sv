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

  // i * 2^shift mod Q, plus `offset`, for every five-bit i.
  function automatic logic [511:0] weights(int shift, int offset);
    logic [511:0] residues;
    for (int i = 0; i < 32; i++) residues[16*i+:16] = 16'((i << shift) % Q + offset);
    return residues;
  endfunction

  // A shift, as Yosys would take an index for a ROM, and move the multiplier's register behind it.
  function automatic logic [12:0] look_up(logic [511:0] residues, logic [4:0] i);
    return 13'(residues >> {i, 4'b0});
  endfunction

  localparam logic [511:0] At12 = weights(12, 0);
  localparam logic [511:0] At16 = weights(16, 0);
  localparam logic [511:0] At20 = weights(20, 0);
  localparam logic [511:0] At11LessQ = weights(11, -Q);

  logic [12:0] low_q, high_q;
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
