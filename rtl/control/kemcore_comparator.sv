// SPDX-License-Identifier: Apache-2.0
// Compares lanes that the mover takes with lanes of the lane RAM, and keeps three verdicts: on a
// slot's token, on H(ek) (FIPS 203, 7.3) and on the ciphertext (Algorithm 18, line 9).
//
// A verdict rises two cycles after a pair that differs, and holds until finish_i. Every pair is
// compared whole, so nothing shows where a difference lay.
module kemcore_comparator
  import kemcore_pkg::*;
  import kemcore_step_pkg::*;
(
    input logic clk_i,
    input logic rst_i,
    input logic finish_i,

    // load_i takes a pair. An idle mover loads zeros, which wipes the last one.
    input logic     load_i,
    input compare_e compare_i,  // the verdict that this pair counts for, if any
    input lane_t    taken_i,
    input lane_t    stored_i,

    output lane_t last_stored_o,  // stored_i of the last load, which kemcore_key_select shares

    output logic token_differs_o,
    output logic hash_differs_o,
    output logic ciphertext_differs_o  // secret: for kemcore_key_select alone
);

  lane_t last_taken_q;
  compare_e compare_q;
  logic differs;

  assign differs = last_taken_q != last_stored_o;

  always_ff @(posedge clk_i) begin
    if (load_i) begin
      last_taken_q  <= taken_i;
      last_stored_o <= stored_i;
    end
    compare_q <= compare_i;
    token_differs_o <= token_differs_o | (compare_q == CompareToken & differs);
    hash_differs_o <= hash_differs_o | (compare_q == CompareHash & differs);
    ciphertext_differs_o <= ciphertext_differs_o | (compare_q == CompareCiphertext & differs);
    if (finish_i || rst_i) begin
      compare_q <= CompareNothing;
      token_differs_o <= 1'b0;
      hash_differs_o <= 1'b0;
      ciphertext_differs_o <= 1'b0;
    end
  end

`ifndef SYNTHESIS
  // verilog_format: off
  ComparesOnlyWhatItLoads :
  assert property (@(posedge clk_i) disable iff (rst_i)
                   compare_i != CompareNothing |=> $past(load_i));

  FinishDropsNoComparison :
  assert property (@(posedge clk_i) disable iff (rst_i)
                   finish_i |=> $past(compare_i == CompareNothing && compare_q == CompareNothing));
  // verilog_format: on
`endif

endmodule
