// SPDX-License-Identifier: Apache-2.0
// Sends `lanes_i` lanes as one response frame. They must all be at hand when start_i comes.
//
// It sends the frame in pieces: the header, each lane, and the CRC, with a cycle's pause between
// them. byte_o is zero while not valid, provided that lane_i is.
module kemcore_frame_tx
  import kemcore_pkg::*;
  import kemcore_link_pkg::*;
  import kemcore_frame_pkg::*;
(
    input logic clk_i,
    input logic rst_i,

    output logic    free_o,
    input  logic    start_i,  // only while free_o
    input  length_t lanes_i,

    input  logic  lane_valid_i,
    output logic  lane_ready_o,
    input  lane_t lane_i,

    output logic       byte_valid_o,
    input  logic       byte_ready_i,
    output logic [7:0] byte_o
);

  typedef logic [$clog2(FrameLaneBytes):0] byte_count_t;

  lane_t piece_q;  // leaves lowest byte first, and zeros take its place
  byte_count_t bytes_left_q;  // of the piece
  length_t lanes_left_q;  // that have yet to become the piece
  logic crc_loaded_q;  // the frame has no further piece
  logic [31:0] crc_q;
  logic [8*FrameHeaderBytes-1:0] header;
  logic [8*CrcBytes-1:0] check;

  assign header = {16'(lanes_i), 8'(BufferUnits), ResponseMark};
  assign check = ~crc_q;
  assign byte_o = piece_q[7:0];
  assign lane_ready_o = !byte_valid_o && lanes_left_q != '0;

  always_ff @(posedge clk_i) begin
    if (byte_valid_o) begin  // a piece is leaving
      if (byte_ready_i) begin
        piece_q <= piece_q >> 8;
        crc_q <= crc_step(crc_q, byte_o);
        bytes_left_q <= bytes_left_q - 1'b1;
        byte_valid_o <= bytes_left_q != 1;
      end
    end else if (lanes_left_q != '0) begin  // the next is a lane
      piece_q <= lane_i;
      bytes_left_q <= byte_count_t'(FrameLaneBytes);
      byte_valid_o <= lane_valid_i;
      if (lane_valid_i) lanes_left_q <= lanes_left_q - 1'b1;
    end else if (!crc_loaded_q) begin  // the next is the CRC
      piece_q <= lane_t'(check);
      bytes_left_q <= byte_count_t'(CrcBytes);
      byte_valid_o <= 1'b1;
      crc_loaded_q <= 1'b1;
    end else begin  // between frames
      free_o <= !start_i;
      crc_q  <= CrcStart;
      if (start_i) begin
        piece_q <= lane_t'(header);
        bytes_left_q <= byte_count_t'(FrameHeaderBytes);
        byte_valid_o <= 1'b1;
        lanes_left_q <= lanes_i;
        crc_loaded_q <= 1'b0;
      end
    end
    if (rst_i) begin
      piece_q <= '0;
      byte_valid_o <= 1'b0;
      lanes_left_q <= '0;
      crc_loaded_q <= 1'b1;
      free_o <= 1'b0;
    end
  end

`ifndef SYNTHESIS
  // verilog_format: off
  StartOnlyWhileFree :
  assert property (@(posedge clk_i) disable iff (rst_i) start_i |-> free_o);

  FreeOnlyBetweenFrames :
  assert property (@(posedge clk_i) disable iff (rst_i)
                   free_o |-> !byte_valid_o && lanes_left_q == '0 && crc_loaded_q);

  LanesAreAtHand :
  assert property (@(posedge clk_i) disable iff (rst_i) lane_ready_o |-> lane_valid_i);

  ByteHoldsUntilTaken :
  assert property (@(posedge clk_i) disable iff (rst_i)
                   byte_valid_o && !byte_ready_i |=> byte_valid_o && $stable(byte_o));

  ByteIsZeroWhileNotValid :
  assert property (@(posedge clk_i) disable iff (rst_i) !byte_valid_o |-> byte_o == '0);
  // verilog_format: on
`endif

endmodule
