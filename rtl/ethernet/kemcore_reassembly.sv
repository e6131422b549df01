// SPDX-License-Identifier: Apache-2.0
// Holds the opened parts of long requests until each is whole, so that none holds up another.
//
// For each part, the opener waits two cycles for has_place_o and claims that place. A first part
// then waits until it is empty. The place is in use while the part is opened and, after a last
// part, until it has been read empty. A buffer that is neither in use nor kept empties and wipes
// itself.
module kemcore_reassembly
  import kemcore_pkg::*;
  import kemcore_net_pkg::*;
#(
    parameter int PartCycles = 14_000_000,  // how long a request may wait for its next part
    parameter int Buffers = 2
) (
    input logic clk_i,
    input logic rst_i,

    input  nonce_t     nonce_i,
    input  row_index_t row_i,
    output logic       has_place_o,

    input  logic claim_i,
    output logic empty_o,
    input  logic in_use_i,
    input  logic keep_i,    // in the last cycle of use: the tag was right, and more parts follow

    input logic  push_i,
    input lane_t lane_i,

    input  logic  read_i,
    output logic  valid_o,  // a cycle after read_i, unless the next lane was not yet there
    output lane_t lane_o,   // zero while not valid

    input  logic may_expire_i,  // no part is being looked at
    input  logic drop_all_i,    // on pairing; counts only with may_expire_i
    output logic idle_o
);

  localparam int Depth = 2 ** $clog2(MostParts * PartLanes);

  typedef logic [Buffers-1:0] buffers_t;  // a bit for each

  buffers_t kept_q;
  buffers_t empty;
  buffers_t waiting;
  buffers_t same_request_q;
  buffers_t same_row_q;
  buffers_t expected;  // the part is the next one of the buffer's request
  buffers_t free;
  buffers_t place_q;
  buffers_t claimed_q;
  lane_t [Buffers-1:0] oldest;
  lane_t claimed_oldest;
  logic is_first;
  logic is_copy;
  logic is_read;

  function automatic buffers_t lowest(buffers_t buffers);
    return buffers & -buffers;
  endfunction

  assign is_first = nonce_i.kind.index == '0;
  assign is_copy = same_request_q != '0;
  assign free = empty & ~kept_q;
  assign has_place_o = place_q != '0;
  assign empty_o = (claimed_q & empty) != '0;
  assign idle_o = &free;
  assign is_read = read_i && (claimed_q & waiting) != '0;

  always_comb begin
    claimed_oldest = '0;
    for (int i = 0; i < Buffers; i++) if (claimed_q[i]) claimed_oldest |= oldest[i];
  end

  always_ff @(posedge clk_i) begin
    if (!is_first) place_q <= expected;  // rule 4
    else if (is_copy) place_q <= '0;  // rule 3, as are the next two
    else if (same_row_q != '0) place_q <= same_row_q;  // it has given up its old request
    else place_q <= lowest(free);

    if (claim_i) claimed_q <= place_q;
    if (rst_i) claimed_q <= '0;
    valid_o <= is_read && !rst_i;
    lane_o  <= is_read ? claimed_oldest : '0;
  end

  for (genvar i = 0; i < Buffers; i++) begin : g_buffer
    logic [119:0] bits_q;
    row_index_t row_q;
    logic [2:0] parts_q;
    logic in_use;
    logic may_follow;
    logic overdue;
    logic unused_room;

    assign in_use = claimed_q[i] && in_use_i;
    assign may_follow = parts_q != 3'(MostParts) && nonce_i.kind.index == 4'(parts_q);
    assign expected[i] = same_request_q[i] && may_follow;

    always_ff @(posedge clk_i) begin
      same_request_q[i] <= kept_q[i] && bits_q == nonce_i.bits;
      same_row_q[i] <= kept_q[i] && row_q == row_i;
      if (in_use) begin
        kept_q[i] <= keep_i;  // rule 6: not after a wrong tag, or the last part
        bits_q <= nonce_i.bits;
        row_q <= row_i;
        parts_q <= 3'(nonce_i.kind.index) + 1'b1;
      end
      if (claim_i && place_q[i] && is_first) kept_q[i] <= 1'b0;  // rule 3
      if (may_expire_i && (overdue || drop_all_i)) kept_q[i] <= 1'b0;  // rule 6
      if (rst_i) kept_q[i] <= 1'b0;
    end

    kemcore_quiet #(
        .Cycles(PartCycles)
    ) u_quiet (
        .clk_i,
        .restart_i(!kept_q[i]),
        .quiet_o  (overdue)
    );

    kemcore_fifo #(
        .Bits (64),
        .Depth(Depth)
    ) u_lanes (
        .clk_i,
        .rst_i,
        .room_o(unused_room),
        .push_i(push_i && claimed_q[i]),
        .in_data_i(lane_i),
        .out_valid_o(waiting[i]),
        .out_ready_i(in_use ? read_i : !kept_q[i]),
        .out_data_o(oldest[i]),
        .idle_o(empty[i])
    );
  end

`ifndef SYNTHESIS
  // verilog_format: off
  OnePlaceIsClaimed :
  assert property (@(posedge clk_i) disable iff (rst_i) claim_i |-> $onehot(place_q));

  OnlyAPlaceInUseIsFilledOrRead :
  assert property (@(posedge clk_i) disable iff (rst_i) push_i || read_i |-> in_use_i);
  // verilog_format: on
`endif

endmodule
