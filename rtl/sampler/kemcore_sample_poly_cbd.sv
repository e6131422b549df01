// SPDX-License-Identifier: Apache-2.0
// SamplePolyCBD (FIPS 203, Algorithm 8) for eta = 2 and 3, `Width` coefficients a cycle.
//
// 8 * eta lanes give one polynomial; eta and the tag come with each lane.
// in_ready_o and the outputs come from registers. Latency 4.
module kemcore_sample_poly_cbd
  import kemcore_pkg::*;
#(
    parameter int Width   = 4,
    parameter int TagBits = 1
) (
    input logic clk_i,
    input logic rst_i,

    input  logic                in_valid_i,
    output logic                in_ready_o,
    input  lane_t               in_lane_i,
    input  logic                in_eta3_i,
    input  logic  [TagBits-1:0] in_tag_i,

    output logic                 out_valid_o,
    input  logic                 out_ready_i,
    output coeff_t [  Width-1:0] out_word_o,
    output logic   [TagBits-1:0] out_tag_o,

    output logic idle_o
);

  // x - y mod Q for every pair of sums, indexed by {x, y}.
  function automatic coeff_t [15:0] difference_table();
    coeff_t [15:0] differences;
    for (int i = 0; i < 16; i++) differences[i] = coeff_t'((i / 4 - i % 4 + Q) % Q);
    return differences;
  endfunction

  localparam coeff_t [15:0] Difference = difference_table();

  function automatic logic [1:0] sum_of_bits(logic [2:0] b);
    return {(b[0] && b[1]) || (b[2] && (b[0] || b[1])), ^b};
  endfunction

  // What travels with the bits, and with the word that they become.
  typedef struct packed {
    logic [TagBits-1:0] tag;
    logic eta3;
  } label_t;

  typedef struct packed {
    logic [TagBits-1:0] tag;
    coeff_t [Width-1:0] word;
  } beat_t;

  logic [6*Width-1:0] bits;  // 2 * eta for each coefficient, at the top
  label_t in_label;
  label_t label;
  logic [TagBits-1:0] tag_q;
  logic advance;  // all stages move together
  logic valid;
  logic valid_q;
  logic unpack_idle;
  logic unused_ends_lane;
  beat_t sampled;
  beat_t out;

  assign in_label = '{tag: in_tag_i, eta3: in_eta3_i};

  kemcore_unpack #(
      .StepBits(2 * Width),
      .MaxSteps(3),
      .TagBits ($bits(label_t))
  ) u_unpack (
      .clk_i,
      .rst_i,
      .advance_i(advance),
      .in_valid_i,
      .in_ready_o,
      .in_lane_i,
      .in_steps_i({1'b1, in_eta3_i}),  // eta
      .in_tag_i(in_label),
      .out_valid_o(valid),
      .out_bits_o(bits),
      .out_tag_o(label),
      .out_ends_lane_o(unused_ends_lane),
      .idle_o(unpack_idle)
  );

  for (genvar i = 0; i < Width; i++) begin : g_coefficient
    logic [2:0] x_bits;
    logic [2:0] y_bits;
    logic [1:0] x_q;  // the standard's x and y
    logic [1:0] y_q;

    assign x_bits = label.eta3 ? bits[6*i+:3] : {1'b0, bits[2*Width+4*i+:2]};
    assign y_bits = label.eta3 ? bits[6*i+3+:3] : {1'b0, bits[2*Width+4*i+2+:2]};

    always_ff @(posedge clk_i) begin
      if (advance) begin
        x_q <= sum_of_bits(x_bits);
        y_q <= sum_of_bits(y_bits);
      end
    end

    assign sampled.word[i] = Difference[{x_q, y_q}];
  end

  always_ff @(posedge clk_i) begin
    if (advance) begin
      valid_q <= valid;
      tag_q   <= label.tag;
    end
    if (rst_i) valid_q <= 1'b0;
  end

  assign sampled.tag = tag_q;

  kemcore_skid #(
      .Bits($bits(beat_t))
  ) u_out (
      .clk_i,
      .rst_i,
      .in_valid_i(valid_q),
      .in_ready_o(advance),
      .in_data_i (sampled),
      .out_valid_o,
      .out_ready_i,
      .out_data_o(out)
  );

  assign out_tag_o = out.tag;
  assign out_word_o = out.word;

  assign idle_o = unpack_idle && !valid_q && !out_valid_o;

`ifndef SYNTHESIS
  // verilog_format: off
  LabelHeldUntilTaken :
  assert property (@(posedge clk_i) disable iff (rst_i)
                   in_valid_i && !in_ready_o |=> $stable(in_label));
  // verilog_format: on
`endif

endmodule
