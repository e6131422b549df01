// SPDX-License-Identifier: Apache-2.0
// What every board has between its PLL and the coprocessor: a reset synchroniser, a MISO pin that
// floats, and three lights.
module kemcore_board #(
    parameter int ClockHz = 100_000_000
) (
    input  logic clk_i,
    input  logic hold_i,  // asynchronous: a PLL is not locked, or the reset button is down
    output logic rst_o,

    input  logic spi_cs_ni,
    input  logic miso_i,
    output wire  spi_miso_o,

    input  logic       busy_i,
    input  logic       damaged_i,
    output logic [2:0] lights_o    // out of reset; a request within 0.1 s; a damaged frame likewise
);

  localparam int GlowCycles = ClockHz / 10;  // long enough for the eye

  (* async_reg = "true" *) logic [3:0] running_q;
  logic rst_q;
  logic busy_q;
  logic damaged_q;
  logic busy_dark;
  logic damaged_dark;

  // An FPGA loads its registers with the bitstream, so a board starts in reset.
  initial begin
    running_q = '0;
    rst_q = 1'b1;
  end

  always @(posedge clk_i) begin
    running_q <= {running_q[2:0], !hold_i};
    rst_q <= !running_q[3];
  end

  // Reset lights both, as a lamp test.
  always_ff @(posedge clk_i) begin
    busy_q <= busy_i || rst_q;
    damaged_q <= damaged_i || rst_q;
  end

  assign rst_o = rst_q;
  assign spi_miso_o = spi_cs_ni ? 1'bz : miso_i;
  assign lights_o = {!damaged_dark, !busy_dark, running_q[3]};

  kemcore_quiet #(
      .Cycles(GlowCycles)
  ) u_busy_light (
      .clk_i,
      .restart_i(busy_q),
      .quiet_o  (busy_dark)
  );

  kemcore_quiet #(
      .Cycles(GlowCycles)
  ) u_damaged_light (
      .clk_i,
      .restart_i(damaged_q),
      .quiet_o  (damaged_dark)
  );

endmodule
