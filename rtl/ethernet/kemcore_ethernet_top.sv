// The coprocessor behind gigabit Ethernet, a UART and an SPI target. Only the UART can pair.
module kemcore_ethernet_top
  import kemcore_pkg::*;
  import kemcore_link_pkg::*;
#(
    parameter int Width = 4,
    parameter int Slots = 4,
    parameter int ClockHz = 140_000_000,
    parameter int Baud = 3_000_000,
    parameter int QuietCycles = ClockHz / 50,
    parameter int PartCycles = ClockHz / 10
) (
    input logic clk_i,
    input logic rst_i,

    input  logic rx_i,
    output logic tx_o,

    input  logic sck_i,
    input  logic cs_ni,
    input  logic mosi_i,
    output logic miso_o,

    input  logic       gmii_rx_clk_i,
    input  logic       gmii_rx_valid_i,
    input  logic       gmii_rx_error_i,
    input  logic [7:0] gmii_rx_byte_i,
    input  logic       gmii_tx_clk_i,
    output logic       gmii_tx_valid_o,
    output logic [7:0] gmii_tx_byte_o,

    output logic busy_o,
    output logic damaged_o  // pulses for each frame dropped
);

  if (ClockHz < 126_000_000) begin : g_bad_clock
    $error("ClockHz must be above Ethernet's 125 MHz");
  end

  localparam int Uart = 0, Spi = 1, Ethernet = 2, Links = 3;

  beat_t [Links-1:0] request, response;
  logic [Links-1:0] request_ready, response_ready;
  beat_t uart_request, uart_response;
  lane_t [ 1:0] key;
  lane_t [ 1:0] life;
  logic  [31:0] address;
  logic  [ 1:0] damaged;
  logic uart_request_ready, paired, pause, idle;

  assign damaged_o = |damaged;

  kemcore_serial_links #(
      .ClockHz(ClockHz),
      .Baud(Baud),
      .QuietCycles(QuietCycles)
  ) u_serial (
      .request_o({request[Spi], uart_request}),
      .request_ready_i({request_ready[Spi], uart_request_ready}),
      .response_i({response[Spi], uart_response}),
      .response_ready_o(response_ready[Spi:Uart]),
      .damaged_o(damaged[0]),
      .*
  );

  kemcore_pairing u_pairing (
      .clk_i,
      .rst_i,
      .link_request_i(uart_request),
      .link_request_ready_o(uart_request_ready),
      .link_response_o(uart_response),
      .link_response_ready_i(response_ready[Uart]),
      .core_request_o(request[Uart]),
      .core_request_ready_i(request_ready[Uart]),
      .core_response_i(response[Uart]),
      .pause_o(pause),
      .idle_i(idle),
      .paired_o(paired),
      .key_o(key),
      .life_o(life),
      .address_o(address)
  );

  kemcore_ethernet #(
      .PartCycles(PartCycles)
  ) u_ethernet (
      .paired_i(paired),
      .key_i(key),
      .life_i(life),
      .address_i(address),
      .pause_i(pause),
      .idle_o(idle),
      .request_o(request[Ethernet]),
      .request_ready_i(request_ready[Ethernet]),
      .response_i(response[Ethernet]),
      .response_ready_o(response_ready[Ethernet]),
      .damaged_o(damaged[1]),
      .*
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
