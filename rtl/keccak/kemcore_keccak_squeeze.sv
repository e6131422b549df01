// SPDX-License-Identifier: Apache-2.0
// Holds one block of output and hands it out a lane at a time, while the permutation goes on.
//
// claim_i, allowed while free_o, keeps the block_i of the cycle after. While free the copy
// follows block_i, so it is wiped when that is.
module kemcore_keccak_squeeze
  import kemcore_pkg::*;
  import kemcore_keccak_pkg::*;
#(
    parameter int TagBits = 1
) (
    input logic clk_i,
    input logic rst_i,

    output logic                 free_o,
    input  logic                 claim_i,
    input  logic   [        4:0] lanes_i,  // how many to send; this and the next two with claim_i
    input  logic                 last_i,
    input  logic   [TagBits-1:0] tag_i,
    input  block_t               block_i,

    output logic                out_valid_o,
    input  logic                out_ready_i,
    output lane_t               out_lane_o,
    output logic                out_last_o,
    output logic  [TagBits-1:0] out_tag_o,

    output logic idle_o
);

  block_t block_q;
  logic [MaxRate-1:0] pick_q;  // one-hot: the lane to send next
  logic [4:0] left_q;  // lanes still to send
  logic [TagBits-1:0] tag_q;
  logic last_q;  // the block ends its digest
  logic follow_q;  // block_q loads block_i
  logic copy_q;  // and does so for the last time before it is sent
  logic sending_q;
  logic ending_q;  // left_q is 1
  logic advance;

  // The block is spread over the whole permutation's area, so picking a lane takes two cycles.
  // The first picks from each third of the block, and the second joins the three.
  lane_t thirds_d[3];
  lane_t thirds_q[3];
  logic [TagBits-1:0] picked_tag_q;
  logic picked_q;
  logic picked_last_q;

  always_comb begin
    thirds_d = '{default: '0};
    for (int i = 0; i < MaxRate; i++) thirds_d[3*i/MaxRate] |= block_q[i] & {64{pick_q[i]}};
  end

  always_ff @(posedge clk_i) begin
    if (advance) begin
      thirds_q <= thirds_d;
      picked_q <= sending_q;
      picked_last_q <= last_q && ending_q;
      picked_tag_q <= tag_q;
    end
    if (rst_i) picked_q <= 1'b0;
  end

  always_ff @(posedge clk_i) begin
    if (follow_q) block_q <= block_i;
  end

  always_ff @(posedge clk_i) begin
    copy_q   <= claim_i;
    follow_q <= free_o;
    if (free_o) begin
      free_o <= !claim_i;
      left_q <= lanes_i;
      last_q <= last_i;
      tag_q  <= tag_i;
    end
    if (copy_q) begin
      sending_q <= 1'b1;
      ending_q <= left_q == 1;
      pick_q <= 1;
    end
    if (sending_q && advance) begin
      left_q <= left_q - 1'b1;
      ending_q <= left_q == 2;
      pick_q <= pick_q << 1;
      sending_q <= !ending_q;
      free_o <= ending_q;
    end
    if (rst_i) begin
      copy_q <= 1'b0;
      sending_q <= 1'b0;
      free_o <= 1'b1;
    end
  end

  typedef struct packed {
    logic [TagBits-1:0] tag;
    logic last;
    lane_t lane;
  } beat_t;

  beat_t picked;
  beat_t out;

  assign picked.tag  = picked_tag_q;
  assign picked.last = picked_last_q;
  assign picked.lane = thirds_q[0] | thirds_q[1] | thirds_q[2];

  kemcore_skid #(
      .Bits($bits(beat_t))
  ) u_out (
      .clk_i,
      .rst_i,
      .in_valid_i(picked_q),
      .in_ready_o(advance),
      .in_data_i (picked),
      .out_valid_o,
      .out_ready_i,
      .out_data_o(out)
  );

  assign out_tag_o = out.tag;
  assign out_last_o = out.last;
  assign out_lane_o = out.lane;

  assign idle_o = free_o && !picked_q && !out_valid_o;

`ifndef SYNTHESIS
  // verilog_format: off
  ClaimOnlyWhileFree :
  assert property (@(posedge clk_i) disable iff (rst_i) claim_i |=> $past(free_o));

  ClaimFitsTheBlock :
  assert property (@(posedge clk_i) disable iff (rst_i)
                   claim_i |=> int'(left_q) inside {[1 : MaxRate]});

  PicksOneLane :
  assert property (@(posedge clk_i) disable iff (rst_i) sending_q |=> $past($onehot(pick_q)));
  // verilog_format: on
`endif

endmodule
