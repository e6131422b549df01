// The coprocessor behind a UART: all that a board needs besides its clock and its reset.
module kemcore_uart_top #(
    parameter int Width = 4,
    parameter int Slots = 4,
    parameter int ClockHz = 100_000_000,
    parameter int Baud = 3_000_000,
    parameter int QuietCycles = ClockHz / 50  // longer than a USB adaptor pauses within a frame
) (
    input logic clk_i,
    input logic rst_i,

    input  logic rx_i,
    output logic tx_o,

    output logic busy_o,
    output logic damaged_o  // pulses for each frame dropped
);

  logic [7:0] rx_byte, tx_byte;
  logic rx_valid, tx_valid, tx_ready;

  kemcore_uart #(
      .ClockHz(ClockHz),
      .Baud(Baud)
  ) u_uart (
      .clk_i,
      .rst_i,
      .rx_i,
      .tx_o,
      .rx_valid_o(rx_valid),
      .rx_byte_o (rx_byte),
      .tx_valid_i(tx_valid),
      .tx_ready_o(tx_ready),
      .tx_byte_i (tx_byte)
  );

  kemcore_framed_top #(
      .Width(Width),
      .Slots(Slots),
      .QuietCycles(QuietCycles)
  ) u_framed (
      .clk_i,
      .rst_i,
      .rx_valid_i(rx_valid),
      .rx_byte_i (rx_byte),
      .tx_valid_o(tx_valid),
      .tx_ready_i(tx_ready),
      .tx_byte_o (tx_byte),
      .busy_o,
      .damaged_o
  );

endmodule
