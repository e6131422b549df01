// SPDX-License-Identifier: Apache-2.0
// Delays a value by `Cycles` clock cycles, which must be 1 or more. It has no reset and no enable.
module kemcore_delay #(
    parameter int Bits   = 1,
    parameter int Cycles = 1
) (
    input  logic            clk_i,
    input  logic [Bits-1:0] data_i,
    output logic [Bits-1:0] data_o
);

  logic [Bits-1:0] stage_q[Cycles];

  always_ff @(posedge clk_i) begin
    stage_q[0] <= data_i;
    for (int i = 1; i < Cycles; i++) stage_q[i] <= stage_q[i-1];
  end

  assign data_o = stage_q[Cycles-1];

endmodule
