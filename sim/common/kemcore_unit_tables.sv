// SPDX-License-Identifier: Apache-2.0
// The units' tables, computed at run time. In the core only elaboration calls these functions.
module kemcore_unit_tables
  import kemcore_pkg::*;
  import kemcore_net_pkg::*;
(
    input logic       clk_i,
    input logic [6:0] index_i,

    output coeff_t [ 6:0] zetas_o,       // by layer
    output coeff_t        gamma_o,
    output coeff_t        difference_o,
    output logic   [12:0] weight_o,
    output share_t        share_o
);

  localparam int Width = 4;

  // verilator lint_off PINMISSING
  kemcore_multiply_ntts #(.Width(Width)) u_multiply ();
  kemcore_sample_poly_cbd u_cbd ();
  kemcore_reduce u_reduce ();
  kemcore_share u_share ();

  for (genvar layer = 0; layer < 7; layer++) begin : g_layer
    coeff_t [127:0] zetas_q;

    kemcore_ntt_layer #(.Index(layer)) u_layer ();

    always_ff @(posedge clk_i) zetas_q <= u_layer.zeta_table();
    assign zetas_o[layer] = zetas_q[index_i];
  end

  coeff_t [N/Width-1:0] gammas_q;
  coeff_t [15:0] differences_q;
  logic [31:0][12:0] weights_q;
  share_t [64:0] shares_q;

  always_ff @(posedge clk_i) begin
    gammas_q <= u_multiply.gamma_table(int'(index_i[0]));
    differences_q <= u_cbd.difference_table();
    weights_q <= u_reduce.weights(20, 0);
    shares_q <= u_share.share_table();
  end

  assign gamma_o = gammas_q[index_i[6:1]];
  assign difference_o = differences_q[index_i[3:0]];
  assign weight_o = u_reduce.look_up(weights_q, index_i[4:0]);
  assign share_o = shares_q[index_i];

endmodule
