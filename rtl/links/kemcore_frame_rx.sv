// SPDX-License-Identifier: Apache-2.0
// Takes request frames apart as their bytes arrive, and gives a verdict on each.
//
// Lanes leave at once, before the CRC is known, so they must be held until the verdict. After any
// fault it ignores the line until that has been quiet for `QuietCycles`, and never looks for a
// frame inside another. Zero bytes between frames are filler. Cannot stall; a byte a cycle at most.
module kemcore_frame_rx
  import kemcore_pkg::*;
  import kemcore_link_pkg::*;
  import kemcore_frame_pkg::*;
#(
    parameter int QuietCycles = 2_000_000
) (
    input logic clk_i,
    input logic rst_i,

    input logic       byte_valid_i,
    input logic [7:0] byte_i,
    input logic       room_i,        // for one more lane and one more verdict

    output logic  lane_valid_o,
    output lane_t lane_o,

    output logic verdict_valid_o,  // pulses once for each frame, after its lanes
    output logic verdict_good_o
);

  typedef enum logic [2:0] {
    Idle,
    Header,
    Payload,
    Check,    // the CRC's bytes
    Judge,    // one cycle, in which the next frame may already begin
    Discard   // until the line is quiet
  } state_e;

  // Where a byte is in its header, lane or CRC. The header's byte 0 is the mark.
  typedef logic [2:0] index_t;

  localparam index_t AtReserved = 1;
  localparam index_t AtLengthLow = 2;
  localparam index_t AtLengthHigh = 3;
  localparam index_t AtLaneEnd = index_t'(FrameLaneBytes - 1);
  localparam index_t AtCrcEnd = index_t'(CrcBytes - 1);

  localparam int HighBits = $bits(length_t) - 8;  // of a length, in its second byte

  state_e state_q;
  index_t index_q;
  logic [31:0] crc_q;
  length_t lanes_left_q;
  logic quiet;

  length_t length;  // while byte_i is its second byte
  logic length_is_bad;
  logic header_is_bad;
  logic in_frame;
  logic accepted;
  logic timed_out;

  assign length = {byte_i[HighBits-1:0], lanes_left_q[7:0]};
  assign length_is_bad = byte_i[7:HighBits] != '0 || length == '0;
  assign header_is_bad = (index_q == AtReserved && byte_i != '0) ||
      (index_q == AtLengthHigh && length_is_bad);
  assign in_frame = state_q inside {Header, Payload, Check};
  assign accepted = state_q == Judge && crc_q == CrcResidue;
  assign timed_out = quiet && state_q != Idle;

  // Where the line leads when no frame is under way.
  state_e opening_state;

  always_comb begin
    if (!byte_valid_i || byte_i == '0) opening_state = Idle;
    else if (byte_i == RequestMark) opening_state = Header;
    else opening_state = Discard;
  end

  always_ff @(posedge clk_i) begin
    lane_valid_o <= 1'b0;
    verdict_valid_o <= accepted;
    if (byte_valid_i) begin
      crc_q   <= crc_step(crc_q, byte_i);
      index_q <= index_q + 1'b1;
    end

    case (state_q)
      Idle: state_q <= opening_state;
      Header: begin
        if (byte_valid_i) begin
          if (index_q == AtLengthLow) lanes_left_q[7:0] <= byte_i;
          if (index_q == AtLengthHigh) begin
            lanes_left_q <= length;
            index_q <= '0;
            state_q <= Payload;
          end
          if (header_is_bad) state_q <= Discard;
        end
      end
      Payload: begin
        if (byte_valid_i) begin
          lane_o <= {byte_i, lane_o[63:8]};
          if (index_q == AtLaneEnd) begin
            lane_valid_o <= room_i;
            lanes_left_q <= lanes_left_q - 1'b1;
            if (lanes_left_q == 1) state_q <= Check;
            if (!room_i) state_q <= Discard;
          end
        end
      end
      Check: if (byte_valid_i && index_q == AtCrcEnd) state_q <= Judge;
      Judge: state_q <= accepted ? opening_state : Discard;
      Discard: state_q <= Discard;
      default: state_q <= Discard;
    endcase

    if (!in_frame) begin
      // Keep no trace of the last frame, and be as if the next one's mark had just come.
      lane_o <= '0;
      crc_q <= crc_step(CrcStart, RequestMark);
      index_q <= AtReserved;
      verdict_good_o <= accepted;
    end
    if (timed_out) begin
      state_q <= Idle;
      lane_valid_o <= 1'b0;
      verdict_valid_o <= 1'b1;
      verdict_good_o <= 1'b0;
    end
    if (rst_i) begin
      state_q <= Idle;
      lane_valid_o <= 1'b0;
      verdict_valid_o <= 1'b0;
    end
  end

  kemcore_quiet #(
      .Cycles(QuietCycles)
  ) u_quiet (
      .clk_i,
      .restart_i(state_q == Idle || byte_valid_i),
      .quiet_o  (quiet)
  );

`ifndef SYNTHESIS
  // verilog_format: off
  StateIsLegal :
  assert property (@(posedge clk_i) disable iff (rst_i) state_q <= Discard);

  PayloadIsNeverEmpty :
  assert property (@(posedge clk_i) disable iff (rst_i) state_q == Payload |-> lanes_left_q != '0);

  NoLaneWithoutRoom :
  assert property (@(posedge clk_i) disable iff (rst_i) lane_valid_o |-> $past(room_i));

  GoodVerdictOnlyAfterEveryLane :
  assert property (@(posedge clk_i) disable iff (rst_i)
                   verdict_valid_o && verdict_good_o |-> lanes_left_q == '0);

  BadVerdictOnlyAfterAPause :
  assert property (@(posedge clk_i) disable iff (rst_i)
                   verdict_valid_o && !verdict_good_o |-> $past(quiet));

  LaneIsWipedBetweenFrames :
  assert property (@(posedge clk_i) disable iff (rst_i) !in_frame |=> lane_o == '0);
  // verilog_format: on
`endif

endmodule
