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

  logic [6*Width-1:0] bits;
  logic [TagBits-1:0] tag, tag_q;
  logic advance, valid, valid_q, eta3, unpack_idle, unused_ends_lane;
  coeff_t [Width-1:0] word;

  kemcore_unpack #(
      .StepBits(2 * Width),
      .MaxSteps(3),
      .TagBits (TagBits + 1)
  ) u_unpack (
      .clk_i,
      .rst_i,
      .advance_i(advance),
      .in_valid_i,
      .in_ready_o,
      .in_lane_i,
      .in_steps_i({1'b1, in_eta3_i}),
      .in_tag_i({in_tag_i, in_eta3_i}),
      .out_valid_o(valid),
      .out_bits_o(bits),
      .out_tag_o({tag, eta3}),
      .out_ends_lane_o(unused_ends_lane),
      .idle_o(unpack_idle)
  );

  for (genvar i = 0; i < Width; i++) begin : g_coefficient
    logic [1:0] x_q, y_q;

    always_ff @(posedge clk_i) begin
      if (advance) begin
        x_q <= sum_of_bits(eta3 ? bits[6*i+:3] : {1'b0, bits[2*Width+4*i+:2]});
        y_q <= sum_of_bits(eta3 ? bits[6*i+3+:3] : {1'b0, bits[2*Width+4*i+2+:2]});
      end
    end

    assign word[i] = Difference[{x_q, y_q}];
  end

  always_ff @(posedge clk_i) begin
    if (advance) begin
      valid_q <= valid;
      tag_q   <= tag;
    end
    if (rst_i) valid_q <= 1'b0;
  end

  kemcore_skid #(
      .Bits(TagBits + 12 * Width)
  ) u_out (
      .clk_i,
      .rst_i,
      .in_valid_i(valid_q),
      .in_ready_o(advance),
      .in_data_i ({tag_q, word}),
      .out_valid_o,
      .out_ready_i,
      .out_data_o({out_tag_o, out_word_o})
  );

  assign idle_o = unpack_idle && !valid_q && !out_valid_o;

endmodule
