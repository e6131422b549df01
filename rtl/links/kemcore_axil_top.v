// SPDX-License-Identifier: Apache-2.0
// The coprocessor as an AXI4-Lite peripheral of 4 kB, with an interrupt. Its ports have the names
// by which vendors' tools recognise the bus, and its reset is the bus's: synchronous, active low.
// It is plain Verilog, since Vivado's block designs take no SystemVerilog at the top.
module kemcore_axil_top #(
    parameter integer Width = 4,
    parameter integer Slots = 4,
    parameter integer ClockHz = 100_000_000,
    parameter integer QuietCycles = ClockHz / 50  // 20 ms without an access close the port
) (
    input wire aclk,
    input wire aresetn,

    input  wire        s_axi_awvalid,
    output wire        s_axi_awready,
    input  wire [11:0] s_axi_awaddr,
    input  wire        s_axi_wvalid,
    output wire        s_axi_wready,
    input  wire [31:0] s_axi_wdata,
    input  wire [ 3:0] s_axi_wstrb,
    output wire        s_axi_bvalid,
    input  wire        s_axi_bready,
    output wire [ 1:0] s_axi_bresp,

    input  wire        s_axi_arvalid,
    output wire        s_axi_arready,
    input  wire [11:0] s_axi_araddr,
    output wire        s_axi_rvalid,
    input  wire        s_axi_rready,
    output wire [31:0] s_axi_rdata,
    output wire [ 1:0] s_axi_rresp,

    output wire irq
);

  localparam integer BeatBits = 66;  // of kemcore_link_pkg's beat_t

  wire [BeatBits-1:0] request;
  wire request_ready;
  wire [BeatBits-1:0] response;
  wire response_ready;
  wire unused_busy;

  kemcore_axil #(
      .QuietCycles(QuietCycles)
  ) u_axil (
      .clk_i(aclk),
      .rst_i(!aresetn),
      .awvalid_i(s_axi_awvalid),
      .awready_o(s_axi_awready),
      .awaddr_i(s_axi_awaddr),
      .wvalid_i(s_axi_wvalid),
      .wready_o(s_axi_wready),
      .wdata_i(s_axi_wdata),
      .wstrb_i(s_axi_wstrb),
      .bvalid_o(s_axi_bvalid),
      .bready_i(s_axi_bready),
      .bresp_o(s_axi_bresp),
      .arvalid_i(s_axi_arvalid),
      .arready_o(s_axi_arready),
      .araddr_i(s_axi_araddr),
      .rvalid_o(s_axi_rvalid),
      .rready_i(s_axi_rready),
      .rdata_o(s_axi_rdata),
      .rresp_o(s_axi_rresp),
      .irq_o(irq),
      .request_o(request),
      .request_ready_i(request_ready),
      .response_i(response),
      .response_ready_o(response_ready)
  );

  kemcore_shared_core #(
      .Width(Width),
      .Slots(Slots),
      .Links(1)
  ) u_shared (
      .clk_i(aclk),
      .rst_i(!aresetn),
      .request_i(request),
      .request_ready_o(request_ready),
      .response_o(response),
      .response_ready_i(response_ready),
      .busy_o(unused_busy)
  );

endmodule
