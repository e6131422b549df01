// SPDX-License-Identifier: Apache-2.0
// Tells Keccak whether SampleNTT will need another SHAKE128 block, before the sampler has read
// this one. Keccak can so give up its state and start the next hash, with no bound on the sampler.
//
// It counts the candidates below 3328, which their top four bits show. Passing over 3328 itself
// can only ask for a block too many, and the sampler drops what it does not need.
// The answer comes 1 cycle after peek_i where the block cannot be enough, and 4 otherwise.
module kemcore_sample_ntt_lookahead
  import kemcore_keccak_pkg::*;
(
    input logic clk_i,
    input logic rst_i,

    input  logic   peek_i,
    input  block_t block_i,
    output logic   more_o,
    output logic   enough_o
);

  localparam int Candidates = MaxRate * 64 / 12;
  // Counted side by side. More groups shorten the first addition, and lengthen the second.
  localparam int Groups = 7;
  localparam int GroupSize = Candidates / Groups;

  logic [Candidates-1:0][2:0][3:0] nibbles;
  logic [Groups-1:0][GroupSize-1:0] passes_q;  // a bit for each candidate
  logic [4:0] group_q[Groups];  // how many pass in each group
  logic [6:0] block_d;
  logic [6:0] block_q;  // in the block
  logic [8:0] total_q;  // in the stream so far; reaches 256 when there are enough
  logic [3:0] step_q;  // bit n: peek_i came n + 1 cycles ago
  logic far_q;  // this block cannot be enough

  // 3328 is 0xd00. Written in gates, since a comparison would take a carry chain.
  function automatic logic below_3328(logic [3:0] top_nibble);
    return !(&top_nibble[3:2] && |top_nibble[1:0]);
  endfunction

  assign nibbles = block_i;

  always_comb begin
    block_d = '0;
    for (int g = 0; g < Groups; g++) block_d += 7'(group_q[g]);
  end

  always_ff @(posedge clk_i) begin
    // Other hashes pass through the same state, and those are secret.
    passes_q <= '0;
    if (peek_i) begin
      for (int i = 0; i < Candidates; i++) begin
        passes_q[i/GroupSize][i%GroupSize] <= below_3328(nibbles[i][2]);
      end
    end
    for (int g = 0; g < Groups; g++) group_q[g] <= 5'($countones(passes_q[g]));
    block_q <= block_d;

    step_q  <= {step_q[2:0], peek_i};
    if (peek_i) far_q <= !total_q[7];  // 127 and a whole block are fewer than 256
    if (step_q[2]) total_q <= total_q + 9'(block_q);
    if (enough_o || rst_i) total_q <= '0;
    if (rst_i) step_q <= '0;
  end

  assign enough_o = total_q[8];
  assign more_o   = far_q ? step_q[0] : step_q[3] && !enough_o;

`ifndef SYNTHESIS
  // verilog_format: off
  OneBlockAtATime :
  assert property (@(posedge clk_i) disable iff (rst_i) peek_i |=> step_q[3:1] == '0);

  EarlyAnswerWasRight :
  assert property (@(posedge clk_i) disable iff (rst_i) far_q && step_q[2] |=> !enough_o);
  // verilog_format: on
`endif

endmodule
