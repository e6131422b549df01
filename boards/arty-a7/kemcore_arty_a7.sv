// SPDX-License-Identifier: Apache-2.0
// Digilent's Arty A7. Yosys has synthesised this; Vivado never has.
module kemcore_arty_a7 #(
    parameter int Width = 4,
    parameter int Slots = 4,
    parameter int ClockHz = 100_000_000,
    parameter int Baud = 3_000_000
) (
    input logic clk_i,
    input logic button_ni,

    input  logic uart_rx_i,
    output logic uart_tx_o,

    input  logic spi_sck_i,
    input  logic spi_cs_ni,
    input  logic spi_mosi_i,
    output wire  spi_miso_o,

    output logic [2:0] led_o
);

  localparam int BoardHz = 100_000_000;  // of clk_i
  localparam int OscillatorHz = 1_000_000_000;  // inside the PLL

  logic pll_clk;
  logic core_clk;
  logic feedback;
  logic locked;
  logic rst;
  logic miso;
  logic busy;
  logic damaged;

  if (OscillatorHz % ClockHz != 0) begin : g_bad_clock
    $error("ClockHz must divide 1 GHz");
  end

  PLLE2_BASE #(
      .CLKIN1_PERIOD (10.0),
      .CLKFBOUT_MULT (OscillatorHz / BoardHz),
      .CLKOUT0_DIVIDE(OscillatorHz / ClockHz)
  ) u_pll (
      .CLKIN1(clk_i),
      .CLKFBIN(feedback),
      .CLKFBOUT(feedback),
      .CLKOUT0(pll_clk),
      .LOCKED(locked),
      .PWRDWN(1'b0),
      .RST(1'b0)
  );

  BUFG u_clock (
      .I(pll_clk),
      .O(core_clk)
  );

  kemcore_board #(
      .ClockHz(ClockHz)
  ) u_board (
      .clk_i(core_clk),
      .hold_i(!locked || !button_ni),
      .rst_o(rst),
      .spi_cs_ni,
      .miso_i(miso),
      .spi_miso_o,
      .busy_i(busy),
      .damaged_i(damaged),
      .lights_o(led_o)
  );

  kemcore_serial_top #(
      .Width(Width),
      .Slots(Slots),
      .ClockHz(ClockHz),
      .Baud(Baud)
  ) u_kemcore (
      .clk_i(core_clk),
      .rst_i(rst),
      .rx_i(uart_rx_i),
      .tx_o(uart_tx_o),
      .sck_i(spi_sck_i),
      .cs_ni(spi_cs_ni),
      .mosi_i(spi_mosi_i),
      .miso_o(miso),
      .busy_o(busy),
      .damaged_o(damaged)
  );

endmodule
