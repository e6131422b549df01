// The coprocessor behind a stream of bytes in each direction, framed as in docs/links.md.
module kemcore_framed_top #(
    parameter int Width = 4,
    parameter int Slots = 4,
    parameter int QuietCycles = 2_000_000
) (
    input logic clk_i,
    input logic rst_i,

    input logic       rx_valid_i,
    input logic [7:0] rx_byte_i,

    output logic       tx_valid_o,
    input  logic       tx_ready_i,
    output logic [7:0] tx_byte_o,

    output logic busy_o,
    output logic damaged_o  // pulses for each frame dropped
);

  logic [63:0] request, response;
  logic request_valid, request_ready, request_last, response_valid, response_ready, response_last;

  assign busy_o = !request_ready;

  kemcore_link #(
      .QuietCycles(QuietCycles)
  ) u_link (
      .clk_i,
      .rst_i,
      .rx_valid_i,
      .rx_byte_i,
      .tx_valid_o,
      .tx_ready_i,
      .tx_byte_o,
      .request_valid_o (request_valid),
      .request_ready_i (request_ready),
      .request_data_o  (request),
      .request_last_o  (request_last),
      .response_valid_i(response_valid),
      .response_ready_o(response_ready),
      .response_data_i (response),
      .response_last_i (response_last),
      .damaged_o
  );

  kemcore_top #(
      .Width(Width),
      .Slots(Slots)
  ) u_core (
      .clk_i,
      .rst_i,
      .s_axis_tvalid_i(request_valid),
      .s_axis_tready_o(request_ready),
      .s_axis_tdata_i (request),
      .s_axis_tlast_i (request_last),
      .m_axis_tvalid_o(response_valid),
      .m_axis_tready_i(response_ready),
      .m_axis_tdata_o (response),
      .m_axis_tlast_o (response_last)
  );

endmodule
