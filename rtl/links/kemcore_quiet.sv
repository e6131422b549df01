// SPDX-License-Identifier: Apache-2.0
// A time-out: quiet_o rises when `Cycles` have passed since restart_i, and stays high until the
// next. It has no reset of its own, so its user must restart it in reset.
module kemcore_quiet #(
    parameter int Cycles = 2_000_000
) (
    input logic clk_i,

    input  logic restart_i,
    output logic quiet_o
);

  localparam int Bits = $clog2(Cycles);

  // Counts down past zero, so that the borrow is the answer and nothing is compared.
  logic [Bits:0] left_q;

  assign quiet_o = left_q[Bits];

  always_ff @(posedge clk_i) begin
    if (restart_i) left_q <= (Bits + 1)'(Cycles - 1);
    else if (!quiet_o) left_q <= left_q - 1'b1;
  end

endmodule
