// SPDX-License-Identifier: Apache-2.0
// The coprocessor behind a UART and an SPI target: all that a board needs besides its clock and its
// reset. Tie rx_i or cs_ni high where a link is not used.
module kemcore_serial_top
  import kemcore_link_pkg::*;
#(
    parameter int Width = 4,
    parameter int Slots = 4,
    parameter int ClockHz = 100_000_000,
    parameter int Baud = 3_000_000,
    parameter int QuietCycles = ClockHz / 50  // longer than a host pauses within a frame
) (
    input logic clk_i,
    input logic rst_i,

    input  logic rx_i,
    output logic tx_o,

    input  logic sck_i,
    input  logic cs_ni,
    input  logic mosi_i,
    output logic miso_o,

    output logic busy_o,    // a link has the core
    output logic damaged_o  // pulses for each frame dropped
);

  localparam int Links = 2;

  beat_t [Links-1:0] request;
  logic  [Links-1:0] request_ready;
  beat_t [Links-1:0] response;
  logic  [Links-1:0] response_ready;

  kemcore_serial_links #(
      .ClockHz(ClockHz),
      .Baud(Baud),
      .QuietCycles(QuietCycles)
  ) u_links (
      .clk_i,
      .rst_i,
      .rx_i,
      .tx_o,
      .sck_i,
      .cs_ni,
      .mosi_i,
      .miso_o,
      .request_o(request),
      .request_ready_i(request_ready),
      .response_i(response),
      .response_ready_o(response_ready),
      .damaged_o
  );

  kemcore_shared_core #(
      .Width(Width),
      .Slots(Slots),
      .Links(Links)
  ) u_shared (
      .clk_i,
      .rst_i,
      .request_i(request),
      .request_ready_o(request_ready),
      .response_o(response),
      .response_ready_i(response_ready),
      .busy_o
  );

endmodule
