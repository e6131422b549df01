// SPDX-License-Identifier: Apache-2.0
// The queues and the ports, for all time, under any stalls and resets. Words are one bit wide
// where a parameter allows, since none of these looks at them.
module prove_skid (
    input logic clk_i,
    input logic again_i,
    input logic pick_i,
    input logic in_valid_i,
    input logic in_data_i,
    input logic out_ready_i
);

  logic rst_i, started, in_ready_o, out_valid_o;
  logic out_data_o;

  formal_reset u_reset (
      .clk_i,
      .again_i,
      .rst_o(rst_i),
      .started_o(started)
  );
  kemcore_skid #(.Bits(1)) dut (.*);
  formal_queue u_queue (
      .push_i(in_valid_i && in_ready_o),
      .out_valid_i(out_valid_o),
      .out_data_i(out_data_o),
      .*
  );

  always_comb if (started && !out_valid_o) assert (in_ready_o);

endmodule

module prove_response_port
  import kemcore_pkg::*;
(
    input logic  clk_i,
    input logic  again_i,
    input logic  start_i,
    input logic  wants_i,
    input lane_t lane_i,
    input logic  last_i,
    input logic  m_axis_tready_i
);

  logic rst_i, started, ready_o, m_axis_tvalid_o, m_axis_tlast_o, ended;
  logic [2:0] owed_q;  // packets
  lane_t m_axis_tdata_o;

  formal_reset u_reset (
      .clk_i,
      .again_i,
      .rst_o(rst_i),
      .started_o(started)
  );
  kemcore_response dut (
      .push_i(wants_i && ready_o),
      .*
  );
  formal_handshake #(
      .Bits(65)
  ) u_port (
      .valid_i(m_axis_tvalid_o),
      .ready_i(m_axis_tready_i),
      .data_i ({m_axis_tlast_o, m_axis_tdata_o}),
      .*
  );

  assign ended = m_axis_tvalid_o && m_axis_tready_i && m_axis_tlast_o;

  always_ff @(posedge clk_i) begin
    owed_q <= rst_i ? '0 : owed_q + 3'(start_i) - 3'(ended);
    assume (!(start_i && owed_q == '1));
    if (started && m_axis_tvalid_o) assert (owed_q != '0);
  end

endmodule

// Each access gets one answer, within two cycles, whatever the core and the memories do.
module prove_axil_port
  import kemcore_link_pkg::*;
(
    input logic         clk_i,
    input logic         again_i,
    input logic         awvalid_i,
    input logic  [11:0] awaddr_i,
    input logic         wvalid_i,
    input logic  [31:0] wdata_i,
    input logic  [ 3:0] wstrb_i,
    input logic         bready_i,
    input logic         arvalid_i,
    input logic  [11:0] araddr_i,
    input logic         rready_i,
    input logic         request_ready_i,
    input beat_t        response_i
);

  logic rst_i, started, awready_o, wready_o, bvalid_o, arready_o, rvalid_o;
  logic writing_q, reading_q, write_waits_q, read_waits_q;
  logic [1:0] bresp_o, rresp_o;
  logic [31:0] rdata_o;
  logic [67:0] unused;

  formal_reset u_reset (
      .clk_i,
      .again_i,
      .rst_o(rst_i),
      .started_o(started)
  );
  kemcore_axil dut (
      .irq_o(unused[0]),
      .response_ready_o(unused[1]),
      .request_o(unused[67:2]),
      .*
  );
  formal_handshake #(
      .Bits(2)
  ) u_written (
      .valid_i(bvalid_o),
      .ready_i(bready_i),
      .data_i (bresp_o),
      .*
  );
  formal_handshake #(
      .Bits(34)
  ) u_read (
      .valid_i(rvalid_o),
      .ready_i(rready_i),
      .data_i ({rresp_o, rdata_o}),
      .*
  );

  always_ff @(posedge clk_i) begin
    writing_q <= !rst_i && (awready_o || (writing_q && !bready_i));
    reading_q <= !rst_i && (arready_o || (reading_q && !rready_i));
    write_waits_q <= !rst_i && awvalid_i && wvalid_i && !awready_o && !writing_q;
    read_waits_q <= !rst_i && arvalid_i && !arready_o && !reading_q;
    if (started) begin
      assert ({awready_o, wready_o, arready_o} == {{2{write_waits_q}}, read_waits_q});
      assert ({bvalid_o, rvalid_o} == {writing_q, reading_q});
    end
  end

endmodule
