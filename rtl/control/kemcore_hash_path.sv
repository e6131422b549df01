// Keccak and the two samplers. Each digest goes where its message's last lane said: back to the
// mover, into the matrix, or into noise.
//
// A FIFO before the binomial sampler and one after the rejection sampler let Keccak run ahead.
module kemcore_hash_path
  import kemcore_pkg::*;
  import kemcore_keccak_pkg::*;
  import kemcore_step_pkg::*;
#(
    parameter int Width = 4
) (
    input logic clk_i,
    input logic rst_i,

    input  logic          in_valid_i,
    output logic          in_ready_o,
    input  lane_t         in_lane_i,
    input  hash_e         in_hash_i,
    input  logic          in_last_i,
    input  logic    [1:0] in_bytes_i,
    input  digest_e       in_digest_i,
    input  route_t        in_route_i,

    output logic  digest_valid_o,
    input  logic  digest_ready_i,
    output lane_t digest_o,

    output logic               matrix_valid_o,
    input  logic               matrix_ready_i,
    output coeff_t [Width-1:0] matrix_o,

    output logic               noise_valid_o,
    input  logic               noise_ready_i,
    output coeff_t [Width-1:0] noise_o,
    output route_t             noise_route_o,

    output logic idle_o
);

  typedef struct packed {
    logic   to_mover;
    logic   to_matrix;
    logic   to_noise;
    logic   eta3;
    route_t route;
  } tag_t;

  tag_t in_tag, tag;  // the second is zero while no lane is valid
  logic [7:0] digest_lanes;
  block_t block;
  logic last, peek, more, enough, sampler_ready, noise_room, unused_valid;
  logic keccak_idle, sampler_idle, cbd_idle, noise_idle;

  assign in_tag = '{
          to_mover: in_digest_i == DigestToMover,
          to_matrix: in_digest_i == DigestToMatrix,
          to_noise: in_digest_i inside {DigestToNoise2, DigestToNoise3},
          eta3: in_digest_i == DigestToNoise3,
          route: in_route_i
      };

  always_comb begin
    case (in_digest_i)
      DigestToMover: digest_lanes = in_hash_i == Sha3_512 ? 8 : 4;
      DigestToNoise2: digest_lanes = 16;
      DigestToNoise3: digest_lanes = 24;
      default: digest_lanes = 0;
    endcase
  end

  // Keccak covers a third of the core, so its streams to and from the mover are registered.
  lane_t message_lane, lane;
  hash_e message_hash;
  tag_t message_tag;
  logic [7:0] message_digest_lanes;
  logic [1:0] message_bytes;
  logic message_valid, message_ready, message_last, mover_ready;

  kemcore_skid #(
      .Bits($bits(tag_t) + 8 + 2 + 1 + $bits(hash_e) + 64)
  ) u_message (
      .clk_i,
      .rst_i,
      .in_valid_i,
      .in_ready_o,
      .in_data_i({in_tag, digest_lanes, in_bytes_i, in_last_i, in_hash_i, in_lane_i}),
      .out_valid_o(message_valid),
      .out_ready_i(message_ready),
      .out_data_o({
        message_tag, message_digest_lanes, message_bytes, message_last, message_hash, message_lane
      })
  );

  kemcore_keccak #(
      .TagBits($bits(tag_t))
  ) u_keccak (
      .clk_i,
      .rst_i,
      .in_valid_i(message_valid),
      .in_ready_o(message_ready),
      .in_lane_i(message_lane),
      .in_hash_i(message_hash),
      .in_last_i(message_last),
      .in_bytes_i({1'b0, message_bytes}),
      .in_digest_lanes_i(message_digest_lanes),
      .in_tag_i(message_tag),
      .out_valid_o(unused_valid),
      .out_ready_i(tag.to_mover && mover_ready || tag.to_matrix && sampler_ready ||
                   tag.to_noise && noise_room),
      .out_lane_o(lane),
      .out_last_o(last),
      .out_tag_o(tag),
      .peek_o(peek),
      .peek_block_o(block),
      .more_i(more),
      .enough_i(enough),
      .idle_o(keccak_idle)
  );

  kemcore_skid #(
      .Bits(64)
  ) u_digest (
      .clk_i,
      .rst_i,
      .in_valid_i (tag.to_mover),
      .in_ready_o (mover_ready),
      .in_data_i  (lane),
      .out_valid_o(digest_valid_o),
      .out_ready_i(digest_ready_i),
      .out_data_o (digest_o)
  );

  // The matrix

  coeff_t [Width-1:0] sampled;
  logic sampled_valid, matrix_room, unused_matrix_idle;

  kemcore_sample_ntt_lookahead u_lookahead (
      .clk_i,
      .rst_i,
      .peek_i  (peek),
      .block_i (block),
      .more_o  (more),
      .enough_o(enough)
  );

  kemcore_sample_ntt #(
      .Width(Width)
  ) u_sample_ntt (
      .clk_i,
      .rst_i,
      .in_valid_i(tag.to_matrix),
      .in_ready_o(sampler_ready),
      .in_lane_i(lane),
      .in_last_i(last),
      .out_valid_o(sampled_valid),
      .out_ready_i(matrix_room),
      .out_word_o(sampled),
      .idle_o(sampler_idle)
  );

  // The matrix is public, so the next request need not wait for this FIFO to finish wiping.
  kemcore_fifo #(
      .Bits (12 * Width),
      .Depth(512)
  ) u_matrix (
      .clk_i,
      .rst_i,
      .room_o(matrix_room),
      .push_i(sampled_valid && matrix_room),
      .in_data_i(sampled),
      .out_valid_o(matrix_valid_o),
      .out_ready_i(matrix_ready_i),
      .out_data_o(matrix_o),
      .idle_o(unused_matrix_idle)
  );

  // Noise

  lane_t  noise_lane;
  route_t noise_route;
  logic noise_lane_valid, cbd_ready, eta3;

  kemcore_fifo #(
      .Bits (1 + $bits(route_t) + 64),
      .Depth(256)
  ) u_noise (
      .clk_i,
      .rst_i,
      .room_o(noise_room),
      .push_i(tag.to_noise && noise_room),
      .in_data_i({tag.eta3, tag.route, lane}),
      .out_valid_o(noise_lane_valid),
      .out_ready_i(cbd_ready),
      .out_data_o({eta3, noise_route, noise_lane}),
      .idle_o(noise_idle)
  );

  kemcore_sample_poly_cbd #(
      .Width  (Width),
      .TagBits($bits(route_t))
  ) u_sample_poly_cbd (
      .clk_i,
      .rst_i,
      .in_valid_i(noise_lane_valid),
      .in_ready_o(cbd_ready),
      .in_lane_i(noise_lane),
      .in_eta3_i(eta3),
      .in_tag_i(noise_route),
      .out_valid_o(noise_valid_o),
      .out_ready_i(noise_ready_i),
      .out_word_o(noise_o),
      .out_tag_o(noise_route_o),
      .idle_o(cbd_idle)
  );

  always_ff @(posedge clk_i) idle_o <= keccak_idle && sampler_idle && noise_idle && cbd_idle;

endmodule
