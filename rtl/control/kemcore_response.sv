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

  logic open_q;

  always_ff @(posedge clk_i) begin
    if (start_i) open_q <= 1'b1;
    if ((push_i && last_i) || rst_i) open_q <= 1'b0;
  end

  kemcore_skid #(
      .Bits(65)
  ) u_out (
      .clk_i,
      .rst_i,
      .in_valid_i (push_i && open_q),
      .in_ready_o (ready_o),
      .in_data_i  ({last_i, lane_i}),
      .out_valid_o(m_axis_tvalid_o),
      .out_ready_i(m_axis_tready_i),
      .out_data_o ({m_axis_tlast_o, m_axis_tdata_o})
  );

`ifndef SYNTHESIS
  ZeroWhileNotValid :
  assert property (@(posedge clk_i) disable iff (rst_i) !m_axis_tvalid_o |-> m_axis_tdata_o == '0);

  logic [65:0] offer;
  logic stalled;
  assign offer   = {m_axis_tvalid_o, m_axis_tlast_o, m_axis_tdata_o};
  assign stalled = m_axis_tvalid_o && !m_axis_tready_i;
  HeldUntilTaken :
  assert property (@(posedge clk_i) disable iff (rst_i) stalled |=> $stable(offer));
`endif

endmodule
