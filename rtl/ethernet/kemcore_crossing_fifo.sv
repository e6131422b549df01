// SPDX-License-Identifier: Apache-2.0
// FIFO between two unrelated clocks, whose pointers cross in Gray code. It is not wiped.
//
// Both resets must be asserted together, and each released on its own clock. A push may come up to
// four cycles after the room_o that allowed it. A word is offered until it is taken; while none is
// valid, out_data_o means nothing.
module kemcore_crossing_fifo #(
    parameter int Bits  = 8,
    parameter int Depth = 16  // a power of two, from 16
) (
    input  logic            in_clk_i,
    input  logic            in_rst_i,
    output logic            room_o,
    input  logic            push_i,
    input  logic [Bits-1:0] in_data_i,

    input  logic            out_clk_i,
    input  logic            out_rst_i,
    output logic            out_valid_o,
    input  logic            out_ready_i,
    output logic [Bits-1:0] out_data_o
);

  localparam int AddrBits = $clog2(Depth);
  localparam int Slack = 4;  // cycles that a push may come after room_o
  // Pushes that room_o cannot have seen yet: those, and two for its own register.
  localparam int RoomLevel = Depth - Slack - 2;

  // One bit more than an address, to tell full from empty.
  typedef logic [AddrBits:0] pointer_t;

  function automatic pointer_t to_gray(pointer_t binary);
    return binary ^ (binary >> 1);
  endfunction

  function automatic pointer_t from_gray(pointer_t gray);
    for (int i = 0; i <= AddrBits; i++) from_gray[i] = ^(gray >> i);
  endfunction

  // Only these pass between the clocks.
  logic [Bits-1:0] words[Depth];
  pointer_t write_gray_q;
  pointer_t read_gray_q;

  // On in_clk_i

  pointer_t write_q;
  (* async_reg = "true" *) pointer_t [1:0] read_seen_q;  // synchronises read_gray_q
  pointer_t freed_q;  // read_q, as it was some cycles ago

  always_ff @(posedge in_clk_i) begin
    if (push_i) words[write_q[AddrBits-1:0]] <= in_data_i;
  end

  always_ff @(posedge in_clk_i or posedge in_rst_i) begin
    if (in_rst_i) begin
      write_q <= '0;
      write_gray_q <= '0;
      read_seen_q <= '0;
      freed_q <= '0;
      room_o <= 1'b0;
    end else begin
      if (push_i) write_q <= write_q + 1'b1;
      write_gray_q <= to_gray(write_q);
      read_seen_q <= {read_seen_q[0], read_gray_q};
      freed_q <= from_gray(read_seen_q[1]);
      room_o <= pointer_t'(write_q - freed_q) < pointer_t'(RoomLevel);
    end
  end

  // On out_clk_i

  pointer_t read_q;
  (* async_reg = "true" *) pointer_t [1:0] write_seen_q;  // synchronises write_gray_q
  pointer_t written_q;  // write_q, as it was some cycles ago
  logic advance;  // out_data_o is free for the next word
  logic stored;

  assign advance = !out_valid_o || out_ready_i;
  assign stored  = read_q != written_q;

  always_ff @(posedge out_clk_i) begin
    if (advance) out_data_o <= words[read_q[AddrBits-1:0]];
  end

  always_ff @(posedge out_clk_i or posedge out_rst_i) begin
    if (out_rst_i) begin
      read_q <= '0;
      read_gray_q <= '0;
      write_seen_q <= '0;
      written_q <= '0;
      out_valid_o <= 1'b0;
    end else begin
      if (advance) out_valid_o <= stored;
      if (advance && stored) read_q <= read_q + 1'b1;
      read_gray_q <= to_gray(read_q);
      write_seen_q <= {write_seen_q[0], write_gray_q};
      written_q <= from_gray(write_seen_q[1]);
    end
  end

`ifndef SYNTHESIS
  // verilog_format: off
  // Either clock may tick before the first reset arrives, so each side is checked only once it has
  // come out of one. A `bit` starts as zero.
  bit in_was_reset_q;
  bit in_running_q;
  bit out_was_reset_q;
  bit out_running_q;

  always_ff @(posedge in_clk_i or posedge in_rst_i) begin
    if (in_rst_i) begin
      in_was_reset_q <= 1'b1;
      in_running_q   <= 1'b0;
    end else begin
      in_running_q <= in_was_reset_q;
    end
  end

  always_ff @(posedge out_clk_i or posedge out_rst_i) begin
    if (out_rst_i) begin
      out_was_reset_q <= 1'b1;
      out_running_q   <= 1'b0;
    end else begin
      out_running_q <= out_was_reset_q;
    end
  end

  NoOverflow :
  assert property (@(posedge in_clk_i) disable iff (!in_running_q)
                   push_i |-> pointer_t'(write_q - read_q) < pointer_t'(Depth));

  NoWordBeforeItIsWritten :
  assert property (@(posedge out_clk_i) disable iff (!out_running_q) stored |-> read_q != write_q);

  WordHoldsUntilTaken :
  assert property (@(posedge out_clk_i) disable iff (!out_running_q)
                   out_valid_o && !out_ready_i |=> out_valid_o && $stable(out_data_o));
  // verilog_format: on
`endif

endmodule
