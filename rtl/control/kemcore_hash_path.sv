// SPDX-License-Identifier: Apache-2.0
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

    // Messages, as kemcore_keccak takes them. The last three count with a message's last lane.
    input  logic          in_valid_i,
    output logic          in_ready_o,
    input  lane_t         in_lane_i,
    input  hash_e         in_hash_i,
    input  logic          in_last_i,
    input  logic    [1:0] in_bytes_i,
    input  digest_e       in_digest_i,
    input  route_t        in_route_i,   // of the noise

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

  // How far Keccak can run ahead of the polynomial units, at the cost of block RAM.
  localparam int MatrixDepth = 512;  // words
  localparam int NoiseDepth = 256;  // lanes

  // Where a digest goes: one of the first three.
  typedef struct packed {
    logic   to_mover;
    logic   to_matrix;
    logic   to_noise;
    logic   eta3;
    route_t route;
  } tag_t;

  typedef struct packed {
    tag_t       tag;
    logic [7:0] digest_lanes;
    logic [1:0] bytes;
    logic       last;
    hash_e      hash;
    lane_t      lane;
  } message_t;

  message_t in_message;
  message_t message;
  logic message_valid;
  logic message_ready;

  always_comb begin
    in_message.tag.to_mover = in_digest_i == DigestToMover;
    in_message.tag.to_matrix = in_digest_i == DigestToMatrix;
    in_message.tag.to_noise = in_digest_i inside {DigestToNoise2, DigestToNoise3};
    in_message.tag.eta3 = in_digest_i == DigestToNoise3;
    in_message.tag.route = in_route_i;
    case (in_digest_i)
      DigestToMover: in_message.digest_lanes = in_hash_i == Sha3_512 ? 8 : 4;  // G, or H and J
      DigestToMatrix: in_message.digest_lanes = 0;  // without a bound
      DigestToNoise2: in_message.digest_lanes = 16;  // 64 eta bytes
      DigestToNoise3: in_message.digest_lanes = 24;
      default: in_message.digest_lanes = 0;  // no such digest
    endcase
    in_message.bytes = in_bytes_i;
    in_message.last  = in_last_i;
    in_message.hash  = in_hash_i;
    in_message.lane  = in_lane_i;
  end

  // Keccak covers a third of the core, so its streams to and from the mover are registered.
  kemcore_skid #(
      .Bits($bits(message_t))
  ) u_message (
      .clk_i,
      .rst_i,
      .in_valid_i,
      .in_ready_o,
      .in_data_i  (in_message),
      .out_valid_o(message_valid),
      .out_ready_i(message_ready),
      .out_data_o (message)
  );

  // The digest, and those who take it
  lane_t  lane;
  tag_t   tag;  // zero while no lane is valid
  logic   unused_valid;  // the tag says as much
  logic   last;
  logic   mover_ready;
  logic   sampler_ready;
  logic   noise_room;
  logic   lane_taken;

  // Between Keccak and the lookahead
  block_t block;
  logic   peek;
  logic   more;
  logic   enough;

  logic   keccak_idle;
  logic   sampler_idle;
  logic   cbd_idle;
  logic   noise_idle;

  assign lane_taken = (tag.to_mover && mover_ready) || (tag.to_matrix && sampler_ready) ||
      (tag.to_noise && noise_room);

  kemcore_keccak #(
      .TagBits($bits(tag_t))
  ) u_keccak (
      .clk_i,
      .rst_i,
      .in_valid_i(message_valid),
      .in_ready_o(message_ready),
      .in_lane_i(message.lane),
      .in_hash_i(message.hash),
      .in_last_i(message.last),
      .in_bytes_i({1'b0, message.bytes}),
      .in_digest_lanes_i(message.digest_lanes),
      .in_tag_i(message.tag),
      .out_valid_o(unused_valid),
      .out_ready_i(lane_taken),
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
  logic sampled_valid;
  logic matrix_room;
  logic unused_matrix_idle;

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
      .Depth(MatrixDepth)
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

  // A lane of the PRF's output
  typedef struct packed {
    logic   eta3;
    route_t route;
    lane_t  lane;
  } prf_t;

  prf_t prf_in;
  prf_t prf;
  logic prf_valid;
  logic cbd_ready;

  assign prf_in = '{eta3: tag.eta3, route: tag.route, lane: lane};

  kemcore_fifo #(
      .Bits ($bits(prf_t)),
      .Depth(NoiseDepth)
  ) u_noise (
      .clk_i,
      .rst_i,
      .room_o(noise_room),
      .push_i(tag.to_noise && noise_room),
      .in_data_i(prf_in),
      .out_valid_o(prf_valid),
      .out_ready_i(cbd_ready),
      .out_data_o(prf),
      .idle_o(noise_idle)
  );

  kemcore_sample_poly_cbd #(
      .Width  (Width),
      .TagBits($bits(route_t))
  ) u_sample_poly_cbd (
      .clk_i,
      .rst_i,
      .in_valid_i(prf_valid),
      .in_ready_o(cbd_ready),
      .in_lane_i(prf.lane),
      .in_eta3_i(prf.eta3),
      .in_tag_i(prf.route),
      .out_valid_o(noise_valid_o),
      .out_ready_i(noise_ready_i),
      .out_word_o(noise_o),
      .out_tag_o(noise_route_o),
      .idle_o(cbd_idle)
  );

  always_ff @(posedge clk_i) idle_o <= keccak_idle && sampler_idle && noise_idle && cbd_idle;

`ifndef SYNTHESIS
  // verilog_format: off
  DigestHasOneTaker :
  assert property (@(posedge clk_i) disable iff (rst_i)
                   1'b1 |=> $onehot({tag.to_mover, tag.to_matrix, tag.to_noise, !unused_valid}));

  // The lookahead counts on its block, and the matrix's FIFO on its being public.
  OnlyShake128FeedsTheMatrix :
  assert property (@(posedge clk_i) disable iff (rst_i)
                   in_valid_i && in_last_i && in_digest_i == DigestToMatrix |=>
                   $past(in_hash_i == Shake128));
  // verilog_format: on
`endif

endmodule
