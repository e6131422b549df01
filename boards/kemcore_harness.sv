// kemcore_top between registers and shift chains, to route the core alone on a few pins.
// It is no link, and of no use on a board: it only keeps every path of the core timed.
module kemcore_harness #(
    parameter int Width = 4,
    parameter int Slots = 4
) (
    input  logic clk_i,
    input  logic rst_i,
    input  logic serial_i,
    output logic serial_o
);

  logic [66:0] inputs_q, outputs, outputs_q;
  logic [1:0] rst_q;

  always_ff @(posedge clk_i) begin
    rst_q <= {rst_q[0], rst_i};
    inputs_q <= {inputs_q[65:0], serial_i};
    outputs_q <= {outputs_q[65:0], 1'b0} ^ outputs;
  end

  assign serial_o = outputs_q[66];

  kemcore_top #(
      .Width(Width),
      .Slots(Slots)
  ) u_core (
      .clk_i,
      .rst_i(rst_q[1]),
      .s_axis_tvalid_i(inputs_q[64]),
      .s_axis_tready_o(outputs[66]),
      .s_axis_tdata_i(inputs_q[63:0]),
      .s_axis_tlast_i(inputs_q[65]),
      .m_axis_tvalid_o(outputs[64]),
      .m_axis_tready_i(inputs_q[66]),
      .m_axis_tdata_o(outputs[63:0]),
      .m_axis_tlast_o(outputs[65])
  );

endmodule
