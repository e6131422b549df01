// SPDX-License-Identifier: Apache-2.0
// FIFO that wipes itself: whenever its write port is free, it zeroes the oldest word already read.
// Reset marks the whole memory as read, so the same mechanism clears it in `Depth` + 1 cycles.
//
// Latency 4, a word a cycle. Wiping never delays a word. out_data_o is zero while not valid.
module kemcore_fifo #(
    parameter int Bits  = 8,
    parameter int Depth = 16,  // a power of two
    parameter int Slack = 0    // cycles that a push may come after the room_o that allowed it
) (
    input logic clk_i,
    input logic rst_i,

    output logic            room_o,
    input  logic            push_i,
    input  logic [Bits-1:0] in_data_i,

    output logic            out_valid_o,
    input  logic            out_ready_i,
    output logic [Bits-1:0] out_data_o,

    output logic idle_o  // empty, and the memory is zero
);

  localparam int AddrBits = $clog2(Depth);
  // Pushes that room_o cannot have seen yet: the one being written, and two for its own register.
  localparam int RoomLevel = Depth - Slack - 3;

  if (Depth != 2 ** AddrBits || RoomLevel < 1) begin : g_bad_depth
    $error("Depth must be a power of two, and above Slack + 3");
  end

  // One bit more than an address, to tell full from empty.
  typedef logic [AddrBits:0] pointer_t;

  // In order round the memory: zeros up to wipe_q, words already read up to read_q, and words
  // still to be read up to write_q.
  pointer_t wipe_q;
  pointer_t read_q;
  pointer_t write_q;

  logic push_q;
  logic [Bits-1:0] write_data_q;  // zero without push_q, which is what wipes
  logic [Bits-1:0] read_data;
  logic read_valid_q;
  logic skid_ready;

  logic stored;  // a word waits to be read
  logic stale;  // a word waits to be wiped
  logic lapped;  // the next push lands on the oldest stale word
  logic advance;
  logic in_flight;  // a word is on its way into the memory, or out of it

  assign stored = write_q != read_q;
  assign stale = wipe_q != read_q;
  assign lapped = (write_q ^ wipe_q) == pointer_t'(Depth);
  assign advance = !read_valid_q || skid_ready;

  assign in_flight = push_i || push_q || read_valid_q || out_valid_o;

  always_ff @(posedge clk_i) begin
    push_q <= push_i;
    write_data_q <= push_i ? in_data_i : '0;
    if (push_q) write_q <= write_q + 1'b1;
    // A push that lands on the oldest stale word has disposed of it too.
    if (push_q ? lapped : stale) wipe_q <= wipe_q + 1'b1;
    if (advance) read_valid_q <= stored;
    if (advance && stored) read_q <= read_q + 1'b1;
    room_o <= pointer_t'(write_q - read_q) <= pointer_t'(RoomLevel);
    idle_o <= write_q == wipe_q && !in_flight;
    if (rst_i) begin
      push_q <= 1'b0;
      write_q <= '0;
      read_q <= '0;
      wipe_q <= pointer_t'(Depth - 1);  // one early, as the first write may still carry a word
      read_valid_q <= 1'b0;
      room_o <= 1'b0;
      idle_o <= 1'b0;
    end
  end

  kemcore_ram #(
      .Bits (Bits),
      .Depth(Depth)
  ) u_ram (
      .clk_i,
      .write_i(push_q || stale),
      .write_addr_i(push_q ? write_q[AddrBits-1:0] : wipe_q[AddrBits-1:0]),
      .write_data_i(write_data_q),
      .read_i(advance),
      .read_addr_i(read_q[AddrBits-1:0]),
      .read_data_o(read_data)
  );

  kemcore_skid #(
      .Bits(Bits)
  ) u_out (
      .clk_i,
      .rst_i,
      .in_valid_i(read_valid_q),
      .in_ready_o(skid_ready),
      .in_data_i (read_data),
      .out_valid_o,
      .out_ready_i,
      .out_data_o
  );

`ifndef SYNTHESIS
  // verilog_format: off
  NoOverflow :
  assert property (@(posedge clk_i) disable iff (rst_i)
                   push_i |=> pointer_t'(write_q - read_q) != pointer_t'(Depth));

  // Reset leaves it Depth + 1 behind.
  WipingNeverPassesReading :
  assert property (@(posedge clk_i) disable iff (rst_i)
                   1'b1 |=> pointer_t'(read_q - wipe_q) <= pointer_t'(Depth + 1));

  IdleMeansEmptyAndWiped :
  assert property (@(posedge clk_i) disable iff (rst_i)
                   idle_o |=> $past(!stored && !stale && !out_valid_o));
  // verilog_format: on
`endif

endmodule
