// SPDX-License-Identifier: Apache-2.0
// Models of the ECP5's double-rate pin cells. Delays are left out, so this shows the order of the
// nibbles and nothing of their timing.
// verilator lint_off DECLFILENAME
// verilator lint_off UNUSED

module IDDRX1F (
    input D,
    SCLK,
    RST,
    output logic Q0,
    Q1
);
  logic rising_q, falling_q;

  always_ff @(negedge SCLK) falling_q <= D;
  always_ff @(posedge SCLK) {rising_q, Q0, Q1} <= {D, rising_q, falling_q};
endmodule

module ODDRX1F (
    input  D0,
    D1,
    SCLK,
    RST,
    output Q
);
  logic high_q, low_q;

  always_ff @(posedge SCLK) {high_q, low_q} <= {D0, D1};
  assign Q = SCLK ? high_q : low_q;
endmodule

module DELAYG #(
    parameter DEL_MODE = "",
    parameter int DEL_VALUE = 0
) (
    input  A,
    output Z
);
  assign Z = A;
endmodule
