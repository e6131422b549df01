// SPDX-License-Identifier: Apache-2.0
// Gathers and pads one block of a message while the permutation works on the block before.
//
// full_o rises one cycle before block_o is complete, so will_take_i may answer it at once.
// Taking the block, like reset, leaves it zero.
module kemcore_keccak_absorb
  import kemcore_pkg::*;
  import kemcore_keccak_pkg::*;
(
    input logic clk_i,
    input logic rst_i,

    input  logic        in_valid_i,
    output logic        in_ready_o,
    input  lane_t       in_lane_i,
    input  hash_e       in_hash_i,
    input  logic        in_last_i,
    input  logic  [2:0] in_bytes_i,

    output logic   full_o,
    output logic   last_o,       // the block ends its message
    output block_t block_o,
    input  logic   will_take_i,
    input  logic   take_i,       // the cycle after will_take_i

    output logic idle_o
);

  // Each of these has a bit for each lane of the block.
  logic [MaxRate-1:0] next_q;  // the lane to accept next
  logic [MaxRate-1:0] write_q;  // the lanes that take lane_q now: one, or all to wipe them
  logic [MaxRate-1:0] close_q;  // the lane whose top bit ends the padding
  logic [MaxRate-1:0] block_end;  // the last lane of this function's block

  lane_t padded;
  lane_t lane_q;  // zero unless one was accepted
  logic accept;

  assign in_ready_o = !full_o;
  assign accept = in_valid_i && in_ready_o && !rst_i;

  always_comb begin
    padded = in_lane_i;
    for (int b = 0; b < 8; b++) begin
      if (in_last_i && in_bytes_i == 3'(b)) padded[8*b+:8] = domain_byte(in_hash_i);
      if (in_last_i && in_bytes_i < 3'(b)) padded[8*b+:8] = '0;
    end
  end

  always_comb begin
    block_end = '0;
    for (int hash = 0; hash < 4; hash++) begin
      if (in_hash_i == hash_e'(hash)) block_end[rate(hash_e'(hash))-1] = 1'b1;
    end
  end

  always_ff @(posedge clk_i) begin
    lane_q  <= accept ? padded : '0;
    write_q <= accept ? next_q : '0;
    close_q <= accept && in_last_i ? block_end : '0;
    if (will_take_i || rst_i) write_q <= '1;
    if (accept) begin
      next_q <= next_q << 1;
      full_o <= in_last_i || (next_q & block_end) != '0;
      last_o <= in_last_i;
    end
    if (take_i || rst_i) begin
      next_q <= 1;
      full_o <= 1'b0;
      last_o <= 1'b0;
    end
  end

  for (genvar i = 0; i < MaxRate; i++) begin : g_lane
    always_ff @(posedge clk_i) begin
      if (write_q[i]) block_o[i] <= lane_q;
      if (close_q[i]) block_o[i][63] <= 1'b1;
    end
  end

  assign idle_o = next_q[0];

`ifndef SYNTHESIS
  // verilog_format: off
  TakeComesAsAnnounced :
  assert property (@(posedge clk_i) disable iff (rst_i) 1'b1 |=> take_i == $past(will_take_i));

  TakesOnlyAFullBlock :
  assert property (@(posedge clk_i) disable iff (rst_i) will_take_i |=> full_o);

  LaneLiesWithinTheBlock :
  assert property (@(posedge clk_i) disable iff (rst_i)
                   accept |=> $past($onehot(next_q) && next_q <= block_end));
  // verilog_format: on
`endif

endmodule
