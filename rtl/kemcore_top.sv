// The ML-KEM coprocessor: one request packet in, one response packet out (docs/protocol.md).
//
// Both ports are AXI4-Stream, in whole 64-bit beats. No path leads from an input to an output.
// Reset is synchronous, and one cycle is enough; the core then zeroes its memories before it is
// ready. Between packets, s_axis_tready_o means that the last command has wiped all its secrets.
module kemcore_top
  import kemcore_pkg::*;
  import kemcore_protocol_pkg::*;
  import kemcore_step_pkg::*;
#(
    parameter int Width = 4,  // coefficients a cycle: 4 for fast, 2 for compact
    parameter int Slots = 4   // resident keys: 1, 2 or 4
) (
    input logic clk_i,
    input logic rst_i,

    input  logic        s_axis_tvalid_i,
    output logic        s_axis_tready_o,
    input  logic [63:0] s_axis_tdata_i,
    input  logic        s_axis_tlast_i,

    output logic        m_axis_tvalid_o,
    input  logic        m_axis_tready_i,
    output logic [63:0] m_axis_tdata_o,
    output logic        m_axis_tlast_o
);

  if (!(Slots inside {1, 2, 4}) || Slots > Width) begin : g_bad_slots
    $error("Slots must be 1, 2 or 4, and at most Width, for reset to clear them in 8,192 cycles");
  end

  // Reset cannot cross the whole core in a cycle. It reaches the two large paths through a register
  // each, and holds the rest, ports included, until it has.
  logic rst, held_rst_q, hash_rst_q, poly_rst_q;

  (* keep *) always_ff @(posedge clk_i) hash_rst_q <= rst_i;
  (* keep *) always_ff @(posedge clk_i) poly_rst_q <= rst_i;
  (* keep *) always_ff @(posedge clk_i) held_rst_q <= rst_i;
  assign rst = rst_i || held_rst_q;

  command_t command;
  status_e header_status, access;
  logic [31:0] tag;
  logic start, finish;

  step_t step;
  logic move_ready, multiply_room, combine_room;
  logic mover_idle, hash_idle, poly_idle, decoder_idle;

  logic request_ended, request_short, request_long, token_differs, hash_differs, bad_modulus;
  logic denied, failed, occupy, vacate, slot_occupied;
  logic [Slots-1:0] slots_in_use;

  lane_t request, digest, encoded, report, bus_lane;
  logic request_valid, request_ready, digest_valid, digest_ready, encoded_valid, encoded_ready;
  logic status_wanted, status_valid, info_wanted;
  logic [2:0] info_index;
  sinks_t bus;
  logic bus_push, hash_ready, decoder_room, response_ready;

  coeff_t [Width-1:0] matrix, noise;
  route_t noise_route;
  logic matrix_valid, matrix_ready, noise_valid, noise_ready;

  // The sequencer and the mover act on these two themselves.
  logic unused_fields;
  assign unused_fields = step.control ^ bus.to_ram;

  kemcore_request #(
      .Slots(Slots)
  ) u_request (
      .clk_i,
      .rst_i(rst),
      .finish_i(finish),
      .s_axis_tvalid_i,
      .s_axis_tready_o,
      .s_axis_tdata_i,
      .s_axis_tlast_i,
      .start_o(start),
      .command_o(command),
      .header_status_o(header_status),
      .tag_o(tag),
      .payload_valid_o(request_valid),
      .payload_ready_i(request_ready),
      .payload_o(request),
      .drain_i(status_wanted),
      .ended_o(request_ended),
      .short_o(request_short),
      .long_o(request_long)
  );

  kemcore_sequencer #(
      .Slots(Slots)
  ) u_sequencer (
      .clk_i,
      .rst_i(rst),
      .start_i(start),
      .opcode_i(command.opcode),
      .set_i(command.set_index),
      .finish_o(finish),
      .step_o(step),
      .move_ready_i(move_ready),
      .multiply_room_i(multiply_room),
      .combine_room_i(combine_room),
      .mover_idle_i(mover_idle),
      .denied_i(denied),
      .failed_i(failed),
      .occupy_o(occupy),
      .vacate_o(vacate),
      .units_idle_i(hash_idle && poly_idle && !m_axis_tvalid_o)
  );

  kemcore_mover u_mover (
      .clk_i,
      .rst_i(rst),
      .finish_i(finish),
      .job_valid_i(step.move),
      .job_ready_o(move_ready),
      .job_i(step.job),
      .slot_i(command.slot),
      .slot_occupied_i(slot_occupied),
      .request_valid_i(request_valid),
      .request_ready_o(request_ready),
      .request_i(request),
      .digest_valid_i(digest_valid),
      .digest_ready_o(digest_ready),
      .digest_i(digest),
      .encoded_valid_i(encoded_valid),
      .encoded_ready_o(encoded_ready),
      .encoded_i(encoded),
      .status_wanted_o(status_wanted),
      .status_valid_i(status_valid),
      .failed_i(failed),
      .info_wanted_o(info_wanted),
      .info_index_o(info_index),
      .report_i(report),
      .lane_o(bus_lane),
      .sinks_o(bus),
      .push_o(bus_push),
      .hash_ready_i(hash_ready),
      .decoder_room_i(decoder_room),
      .response_ready_i(response_ready),
      .token_differs_o(token_differs),
      .hash_differs_o(hash_differs),
      .idle_o(mover_idle)
  );

  kemcore_hash_path #(
      .Width(Width)
  ) u_hash_path (
      .clk_i,
      .rst_i(hash_rst_q),
      .in_valid_i(bus_push && bus.to_hash),
      .in_ready_o(hash_ready),
      .in_lane_i(bus_lane),
      .in_hash_i(bus.hash),
      .in_last_i(bus.last),
      .in_bytes_i(bus.suffix_bytes),
      .in_digest_i(bus.digest),
      .in_route_i(bus.route),
      .digest_valid_o(digest_valid),
      .digest_ready_i(digest_ready),
      .digest_o(digest),
      .matrix_valid_o(matrix_valid),
      .matrix_ready_i(matrix_ready),
      .matrix_o(matrix),
      .noise_valid_o(noise_valid),
      .noise_ready_i(noise_ready),
      .noise_o(noise),
      .noise_route_o(noise_route),
      .idle_o(hash_idle)
  );

  kemcore_poly_path #(
      .Width(Width),
      .Slots(Slots)
  ) u_poly_path (
      .clk_i,
      .rst_i(poly_rst_q),
      .finish_i(finish),
      .multiply_valid_i(step.multiply),
      .multiply_room_o(multiply_room),
      .multiply_i(multiply_t'(step.job)),
      .slot_i(command.slot),
      .combine_valid_i(step.combine),
      .combine_room_o(combine_room),
      .combine_i(combine_t'(step.job)),
      .decoder_room_o(decoder_room),
      .decoder_push_i(bus_push && bus.to_decoder),
      .decoder_lane_i(bus_lane),
      .decoder_d_i(bus.d),
      .decoder_route_i(bus.route),
      .decoder_check_i(bus.check_modulus),
      .bad_modulus_o(bad_modulus),
      .decoder_idle_o(decoder_idle),
      .matrix_valid_i(matrix_valid),
      .matrix_ready_o(matrix_ready),
      .matrix_i(matrix),
      .noise_valid_i(noise_valid),
      .noise_ready_o(noise_ready),
      .noise_i(noise),
      .noise_route_i(noise_route),
      .encoded_valid_o(encoded_valid),
      .encoded_ready_i(encoded_ready),
      .encoded_o(encoded),
      .idle_o(poly_idle)
  );

  kemcore_slots #(
      .Slots(Slots)
  ) u_slots (
      .clk_i,
      .rst_i(rst),
      .opcode_i(command.opcode),
      .set_i(command.set_index),
      .slot_i(command.slot),
      .token_differs_i(token_differs),
      .bad_modulus_i(bad_modulus),
      .occupy_i(occupy),
      .vacate_i(vacate),
      .access_o(access),
      .occupied_o(slot_occupied),
      .in_use_o(slots_in_use)
  );

  kemcore_report #(
      .Width(Width),
      .Slots(Slots)
  ) u_report (
      .clk_i,
      .rst_i(rst),
      .finish_i(finish),
      .opcode_i(command.opcode),
      .counted_i(command.counted),
      .tag_i(tag),
      .header_status_i(header_status),
      .short_i(request_short),
      .access_i(access),
      .long_i(request_long),
      .hash_differs_i(hash_differs),
      .bad_modulus_i(bad_modulus),
      .complete_i(request_ended && decoder_idle),
      .slots_in_use_i(slots_in_use),
      .status_wanted_i(status_wanted),
      .status_valid_o(status_valid),
      .denied_o(denied),
      .failed_o(failed),
      .info_wanted_i(info_wanted),
      .info_index_i(info_index),
      .lane_o(report)
  );

  kemcore_response u_response (
      .clk_i,
      .rst_i  (rst),
      .start_i(start),
      .ready_o(response_ready),
      .push_i (bus_push && bus.to_response),
      .lane_i (bus_lane),
      .last_i (bus.last),
      .m_axis_tvalid_o,
      .m_axis_tready_i,
      .m_axis_tdata_o,
      .m_axis_tlast_o
  );

endmodule
