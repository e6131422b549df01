// Everything between the bytes that come in and the bytes that go out: decoder, NTT, multiplier,
// combiner and encoder. Words stream from unit to unit, steered by the route that they carry.
module kemcore_poly_path
  import kemcore_pkg::*;
  import kemcore_step_pkg::*;
#(
    parameter int Width = 4,
    parameter int Slots = 4
) (
    input logic clk_i,
    input logic rst_i,
    input logic finish_i,

    input  logic      multiply_valid_i,
    output logic      multiply_room_o,
    input  multiply_t multiply_i,
    input  slot_t     slot_i,
    input  logic      combine_valid_i,
    output logic      combine_room_o,
    input  combine_t  combine_i,

    output logic   decoder_room_o,
    input  logic   decoder_push_i,
    input  lane_t  decoder_lane_i,
    input  d_t     decoder_d_i,
    input  route_t decoder_route_i,
    input  logic   decoder_check_i,
    output logic   bad_modulus_o,    // holds until finish_i
    output logic   decoder_idle_o,

    input  logic               matrix_valid_i,
    output logic               matrix_ready_o,
    input  coeff_t [Width-1:0] matrix_i,

    input  logic               noise_valid_i,
    output logic               noise_ready_o,
    input  coeff_t [Width-1:0] noise_i,
    input  route_t             noise_route_i,

    output logic  encoded_valid_o,
    input  logic  encoded_ready_i,
    output lane_t encoded_o,

    output logic idle_o
);

  localparam int CombineLatency = 3;

  typedef coeff_t [Width-1:0] word_t;

  // A route is zero while its stream is not valid.
  word_t decoded, transformed, operand, product, combined;
  route_t decoded_route, product_route;
  logic decoded_valid, transformed_valid, transformed_to_combine;
  logic ntt_ready, operand_takes_decoded, product_takes_transformed;
  logic
      combine_takes_transformed, combine_takes_product, combine_takes_noise, combine_takes_decoded;
  logic bytes_idle, decoder_idle, ntt_idle, operand_idle, product_idle, combine_idle, encoder_idle;

  // Keys wait here as bytes until they are used, so they need no polynomial memory.

  lane_t lane;
  d_t lane_d;
  route_t lane_route;
  logic lane_valid, lane_ready, lane_check, check, reduced;

  kemcore_fifo #(
      .Bits (1 + $bits(route_t) + $bits(d_t) + 64),
      .Depth(512)
  ) u_bytes (
      .clk_i,
      .rst_i,
      .room_o(decoder_room_o),
      .push_i(decoder_push_i),
      .in_data_i({decoder_check_i, decoder_route_i, decoder_d_i, decoder_lane_i}),
      .out_valid_o(lane_valid),
      .out_ready_i(lane_ready),
      .out_data_o({lane_check, lane_route, lane_d, lane}),
      .idle_o(bytes_idle)
  );

  kemcore_decoder #(
      .Width  (Width),
      .TagBits(1 + $bits(route_t))
  ) u_decoder (
      .clk_i,
      .rst_i,
      .in_valid_i(lane_valid),
      .in_ready_o(lane_ready),
      .in_lane_i(lane),
      .in_d_i(lane_d),
      .in_tag_i({lane_check, lane_route}),
      .out_valid_o(decoded_valid),
      .out_ready_i(decoded_route.via_ntt ? ntt_ready :
                   decoded_route.to_combine ? combine_takes_decoded : operand_takes_decoded),
      .out_word_o(decoded),
      .out_reduced_o(reduced),
      .out_tag_o({check, decoded_route}),
      .idle_o(decoder_idle)
  );

  always_ff @(posedge clk_i) begin
    bad_modulus_o  <= (bad_modulus_o || (check && reduced)) && !finish_i && !rst_i;
    decoder_idle_o <= bytes_idle && decoder_idle && !decoder_push_i;
  end

  // Each of the NTT's three sources depends on the results of the one before, so at most one of
  // them has a word for it. Products are what goes through the inverse.

  logic [2:0] feeds;
  assign feeds = {decoded_route.via_ntt, noise_route_i.via_ntt, product_route.via_ntt};

  kemcore_ntt #(
      .Width(Width)
  ) u_ntt (
      .clk_i,
      .rst_i,
      .in_valid_i(|feeds),
      .in_ready_o(ntt_ready),
      .in_word_i((decoded & {12 * Width{feeds[2]}}) | (noise_i & {12 * Width{feeds[1]}}) |
                 (product & {12 * Width{feeds[0]}})),
      .in_inverse_i(product_route.via_ntt),
      .in_tag_i(product_route.via_ntt || noise_route_i == ToNttThenCombine),
      .out_valid_o(transformed_valid),
      .out_ready_i(transformed_to_combine ? combine_takes_transformed : product_takes_transformed),
      .out_word_o(transformed),
      .out_tag_o(transformed_to_combine),
      .idle_o(ntt_idle)
  );

  assign noise_ready_o = noise_route_i.via_ntt ? ntt_ready : combine_takes_noise;

  term_t term;
  logic  operand_ready;

  kemcore_operand #(
      .Width(Width),
      .Slots(Slots)
  ) u_operand (
      .clk_i,
      .rst_i,
      .job_valid_i(multiply_valid_i),
      .job_room_o(multiply_room_o),
      .job_i(multiply_i),
      .slot_i,
      .matrix_valid_i,
      .matrix_ready_o,
      .matrix_i,
      .decoded_valid_i(decoded_valid && decoded_route == ToMultiply),
      .decoded_ready_o(operand_takes_decoded),
      .decoded_i(decoded),
      .out_term_o(term),
      .out_ready_i(operand_ready),
      .out_word_o(operand),
      .idle_o(operand_idle)
  );

  kemcore_product #(
      .Width(Width)
  ) u_product (
      .clk_i,
      .rst_i,
      .term_i(term),
      .operand_ready_o(operand_ready),
      .operand_i(operand),
      .fresh_valid_i(transformed_valid && !transformed_to_combine),
      .fresh_ready_o(product_takes_transformed),
      .fresh_i(transformed),
      .out_ready_i(product_route.via_ntt ? ntt_ready : combine_takes_product),
      .out_word_o(product),
      .out_route_o(product_route),
      .idle_o(product_idle)
  );

  d_t combined_d;
  logic encoder_room, combined_push;

  kemcore_combine #(
      .Width(Width)
  ) u_combine (
      .clk_i,
      .rst_i,
      .job_valid_i(combine_valid_i),
      .job_room_o(combine_room_o),
      .job_i(combine_i),
      .ntt_valid_i(transformed_to_combine),
      .ntt_ready_o(combine_takes_transformed),
      .ntt_i(transformed),
      .product_valid_i(product_route == ToCombine),
      .product_ready_o(combine_takes_product),
      .product_i(product),
      .noise_valid_i(noise_valid_i && !noise_route_i.via_ntt),
      .noise_ready_o(combine_takes_noise),
      .noise_i,
      .decoded_valid_i(decoded_route == ToCombine),
      .decoded_ready_o(combine_takes_decoded),
      .decoded_i(decoded),
      .room_i(encoder_room),
      .push_o(combined_push),
      .word_o(combined),
      .d_o(combined_d),
      .idle_o(combine_idle)
  );

  kemcore_encoder #(
      .Width(Width),
      .Slack(CombineLatency)
  ) u_encoder (
      .clk_i,
      .rst_i,
      .room_o(encoder_room),
      .push_i(combined_push),
      .in_word_i(combined),
      .in_d_i(combined_d),
      .out_valid_o(encoded_valid_o),
      .out_ready_i(encoded_ready_i),
      .out_lane_o(encoded_o),
      .idle_o(encoder_idle)
  );

  always_ff @(posedge clk_i) begin
    idle_o <= decoder_idle_o && ntt_idle && operand_idle && product_idle && combine_idle &&
        encoder_idle;
  end

`ifndef SYNTHESIS
  OneSourceFeedsTheNtt :
  assert property (@(posedge clk_i) disable iff (rst_i) 1'b1 |=> $onehot0(feeds));
`endif

endmodule
