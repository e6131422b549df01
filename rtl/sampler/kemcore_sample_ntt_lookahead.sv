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
  localparam int Groups = 7;
  localparam int GroupSize = Candidates / Groups;

  logic [Candidates-1:0][2:0][3:0] nibbles;
  logic [Groups-1:0][GroupSize-1:0] passes_q;
  logic [4:0] group_q[Groups];
  logic [6:0] block_d, block_q;
  logic [8:0] total_q;  // reaches 256 when there are enough
  logic [3:0] step_q;
  logic far_q;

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
        passes_q[i/GroupSize][i%GroupSize] <= !(&nibbles[i][2][3:2] && |nibbles[i][2][1:0]);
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

endmodule
