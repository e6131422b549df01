// SPDX-License-Identifier: Apache-2.0
// The two serial links, from their pins to their packets. In each array of ports, the UART is at
// index 0 and SPI at 1. The links share nothing, and neither waits for the other here.
module kemcore_serial_links
  import kemcore_link_pkg::*;
#(
    parameter int ClockHz = 100_000_000,
    parameter int Baud = 3_000_000,
    parameter int QuietCycles = 2_000_000
) (
    input logic clk_i,
    input logic rst_i,

    input  logic rx_i,
    output logic tx_o,

    input  logic sck_i,
    input  logic cs_ni,
    input  logic mosi_i,
    output logic miso_o,

    output beat_t [1:0] request_o,
    input  logic  [1:0] request_ready_i,
    input  beat_t [1:0] response_i,
    output logic  [1:0] response_ready_o,

    output logic damaged_o  // pulses for each frame dropped
);

  localparam int Uart = 0;
  localparam int Spi = 1;
  localparam int Links = 2;

  logic [Links-1:0] rx_valid;
  logic [Links-1:0][7:0] rx_byte;
  logic [Links-1:0] tx_valid;
  logic [Links-1:0] tx_ready;
  logic [Links-1:0][7:0] tx_byte;
  logic [Links-1:0] damaged;

  assign damaged_o = |damaged;

  kemcore_uart #(
      .ClockHz(ClockHz),
      .Baud(Baud)
  ) u_uart (
      .clk_i,
      .rst_i,
      .rx_i,
      .tx_o,
      .rx_valid_o(rx_valid[Uart]),
      .rx_byte_o (rx_byte[Uart]),
      .tx_valid_i(tx_valid[Uart]),
      .tx_ready_o(tx_ready[Uart]),
      .tx_byte_i (tx_byte[Uart])
  );

  kemcore_spi #(
      .QuietCycles(QuietCycles)
  ) u_spi (
      .clk_i,
      .rst_i,
      .sck_i,
      .cs_ni,
      .mosi_i,
      .miso_o,
      .rx_valid_o(rx_valid[Spi]),
      .rx_byte_o (rx_byte[Spi]),
      .tx_valid_i(tx_valid[Spi]),
      .tx_ready_o(tx_ready[Spi]),
      .tx_byte_i (tx_byte[Spi])
  );

  for (genvar i = 0; i < Links; i++) begin : g_link
    kemcore_link #(
        .QuietCycles(QuietCycles)
    ) u_link (
        .clk_i,
        .rst_i,
        .rx_valid_i(rx_valid[i]),
        .rx_byte_i(rx_byte[i]),
        .tx_valid_o(tx_valid[i]),
        .tx_ready_i(tx_ready[i]),
        .tx_byte_o(tx_byte[i]),
        .request_o(request_o[i]),
        .request_ready_i(request_ready_i[i]),
        .response_i(response_i[i]),
        .response_ready_o(response_ready_o[i]),
        .damaged_o(damaged[i])
    );
  end

endmodule
