// SPDX-License-Identifier: Apache-2.0
// The traffic key: the tag of an empty datagram under the pairing key, with the life as its nonce.
//
// While it is wanted, this module offers the lanes of that datagram, with zeros for the tag. The
// opener opens it like any other, and what its Ascon gives for the tag is the key.
module kemcore_traffic_key
  import kemcore_pkg::*;
  import kemcore_net_pkg::*;
(
    input logic clk_i,
    input logic rst_i,

    input logic        paired_i,
    input lane_t [1:0] life_i,

    output logic  wanted_o,
    output lane_t lane_o,
    input  logic  taken_i,

    input logic  tag_valid_i,
    input lane_t tag_i,

    output lane_t [1:0] key_o  // zero while not paired
);

  localparam lane_t Associated = '1;  // which no hello has

  logic [2:0] offered_q;  // lanes
  logic [1:0] filled_q;  // a bit for each lane of the key

  always_comb begin
    case (offered_q)
      0: lane_o = life_i[0];
      1: lane_o = life_i[1];
      2, 3: lane_o = Associated;
      default: lane_o = '0;
    endcase
  end

  assign wanted_o = paired_i && !filled_q[1];

  always_ff @(posedge clk_i) begin
    if (taken_i) offered_q <= offered_q + 1'b1;
    if (tag_valid_i) begin
      key_o <= {tag_i, key_o[1]};
      filled_q <= {filled_q[0], 1'b1};
    end
    if (rst_i || !paired_i) begin
      offered_q <= '0;
      filled_q <= '0;
      key_o <= '0;
    end
  end

`ifndef SYNTHESIS
  // verilog_format: off
  OnlyAWantedKeyIsMade :
  assert property (@(posedge clk_i) disable iff (rst_i) taken_i || tag_valid_i |-> wanted_o);

  TakesOneDatagram :
  assert property (@(posedge clk_i) disable iff (rst_i) taken_i |-> offered_q < 3'(SealLanes));
  // verilog_format: on
`endif

endmodule
