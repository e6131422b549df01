// SPDX-License-Identifier: Apache-2.0
// The response port. Passes one packet for each start_i, and drops whatever follows its last lane:
// that is how the payload of a failed command never leaves. Data is zero while not valid.
module kemcore_response
  import kemcore_pkg::*;
(
    input logic clk_i,
    input logic rst_i,
    input logic start_i,

    output logic  ready_o,
    input  logic  push_i,
    input  lane_t lane_i,
    input  logic  last_i,

    output logic  m_axis_tvalid_o,
    input  logic  m_axis_tready_i,
    output lane_t m_axis_tdata_o,
    output logic  m_axis_tlast_o
);

  typedef struct packed {
    logic  last;
    lane_t lane;
  } beat_t;

  logic  open_q;  // this request's response has not ended yet
  logic  last_pushed;
  beat_t beat;

  assign last_pushed = push_i && last_i;

  always_ff @(posedge clk_i) begin
    if (start_i) open_q <= 1'b1;
    if (last_pushed || rst_i) open_q <= 1'b0;
  end

  kemcore_skid #(
      .Bits($bits(beat_t))
  ) u_out (
      .clk_i,
      .rst_i,
      .in_valid_i (push_i && open_q),
      .in_ready_o (ready_o),
      .in_data_i  ({last_i, lane_i}),
      .out_valid_o(m_axis_tvalid_o),
      .out_ready_i(m_axis_tready_i),
      .out_data_o (beat)
  );

  assign m_axis_tdata_o = beat.lane;
  assign m_axis_tlast_o = beat.last;

`ifndef SYNTHESIS
  // verilog_format: off
  logic stalled;
  assign stalled = m_axis_tvalid_o && !m_axis_tready_i;

  PushOnlyWhenReady :
  assert property (@(posedge clk_i) disable iff (rst_i) push_i |-> ready_o);

  StartOnlyAfterTheLastResponse :
  assert property (@(posedge clk_i) disable iff (rst_i)
                   start_i |-> !open_q && !m_axis_tvalid_o && !push_i);

  ZeroWhileNotValid :
  assert property (@(posedge clk_i) disable iff (rst_i) !m_axis_tvalid_o |-> m_axis_tdata_o == '0);

  HeldUntilTaken :
  assert property (@(posedge clk_i) disable iff (rst_i)
                   stalled |=> m_axis_tvalid_o && $stable(beat));
  // verilog_format: on
`endif

endmodule
