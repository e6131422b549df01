// Joins a stream of bytes to kemcore_top's packets, by the frames of docs/links.md.
//
// A request waits in a FIFO until its CRC is known, so a damaged one never reaches the core; its
// answer is a frame with no lanes. More requests can arrive meanwhile, and are answered in order.
// Both FIFOs wipe themselves. For `RequestDepth` cycles after reset, they are still doing so.
module kemcore_link
  import kemcore_pkg::*;
  import kemcore_link_pkg::*;
#(
    parameter int QuietCycles = 2_000_000  // the pause that ends a broken frame
) (
    input logic clk_i,
    input logic rst_i,

    input logic       rx_valid_i,
    input logic [7:0] rx_byte_i,

    output logic       tx_valid_o,
    input  logic       tx_ready_i,
    output logic [7:0] tx_byte_o,

    output logic  request_valid_o,
    input  logic  request_ready_i,
    output lane_t request_data_o,
    output logic  request_last_o,

    input  logic  response_valid_i,
    output logic  response_ready_o,
    input  lane_t response_data_i,
    input  logic  response_last_i,

    output logic damaged_o  // pulses for each frame dropped
);

  lane_t arriving, waiting, leaving;
  length_t arrived_lanes, frame_lanes;
  logic arriving_valid, waiting_valid, leaving_valid, leaving_ready;
  logic arrived, arrived_good, frame_valid, frame_good;
  logic request_room, verdict_room, response_room, skid_ready, tx_free;
  logic [2:0] unused_idle;

  kemcore_frame_rx #(
      .QuietCycles(QuietCycles)
  ) u_rx (
      .clk_i,
      .rst_i,
      .byte_valid_i(rx_valid_i),
      .byte_i(rx_byte_i),
      .room_i(request_room && verdict_room),
      .lane_valid_o(arriving_valid),
      .lane_o(arriving),
      .verdict_valid_o(arrived),
      .verdict_good_o(arrived_good),
      .verdict_lanes_o(arrived_lanes)
  );

  assign damaged_o = arrived && !arrived_good;

  typedef enum logic [1:0] {
    Wait,
    Request,
    Response,
    Send
  } state_e;

  state_e  state_q;
  length_t lanes_q;  // counts the request down, and then the response up
  logic good_q, pass;

  assign pass = state_q == Request && lanes_q != '0 && skid_ready;
  assign response_ready_o = state_q == Response && response_room;

  always_ff @(posedge clk_i) begin
    case (state_q)
      Wait: begin
        {good_q, lanes_q} <= {frame_good, frame_lanes};
        if (frame_valid) state_q <= Request;
      end
      Request: begin
        if (pass && waiting_valid) lanes_q <= lanes_q - 1'b1;
        if (lanes_q == '0) state_q <= good_q ? Response : Send;
      end
      Response:
      if (response_valid_i && response_room) begin
        lanes_q <= lanes_q + 1'b1;
        if (response_last_i) state_q <= Send;
      end
      default: if (tx_free) state_q <= Wait;
    endcase
    if (rst_i) state_q <= Wait;
  end

  kemcore_fifo #(
      .Bits (64),
      .Depth(RequestDepth),
      .Slack(1)
  ) u_requests (
      .clk_i,
      .rst_i,
      .room_o(request_room),
      .push_i(arriving_valid),
      .in_data_i(arriving),
      .out_valid_o(waiting_valid),
      .out_ready_i(pass),
      .out_data_o(waiting),
      .idle_o(unused_idle[0])
  );

  // Verdicts are many cycles apart, so the room that a frame's last lane saw is still there.
  kemcore_fifo #(
      .Bits (1 + $bits(length_t)),
      .Depth(32),
      .Slack(1)
  ) u_verdicts (
      .clk_i,
      .rst_i,
      .room_o(verdict_room),
      .push_i(arrived),
      .in_data_i({arrived_good, arrived_lanes}),
      .out_valid_o(frame_valid),
      .out_ready_i(state_q == Wait),
      .out_data_o({frame_good, frame_lanes}),
      .idle_o(unused_idle[1])
  );

  kemcore_skid #(
      .Bits(65)
  ) u_to_core (
      .clk_i,
      .rst_i,
      .in_valid_i (pass && waiting_valid && good_q),
      .in_ready_o (skid_ready),
      .in_data_i  ({lanes_q == 1, waiting}),
      .out_valid_o(request_valid_o),
      .out_ready_i(request_ready_i),
      .out_data_o ({request_last_o, request_data_o})
  );

  kemcore_fifo #(
      .Bits (64),
      .Depth(ResponseDepth)
  ) u_responses (
      .clk_i,
      .rst_i,
      .room_o(response_room),
      .push_i(response_valid_i && response_ready_o),
      .in_data_i(response_data_i),
      .out_valid_o(leaving_valid),
      .out_ready_i(leaving_ready),
      .out_data_o(leaving),
      .idle_o(unused_idle[2])
  );

  kemcore_frame_tx u_tx (
      .clk_i,
      .rst_i,
      .free_o(tx_free),
      .start_i(state_q == Send && tx_free),
      .lanes_i(lanes_q),
      .lane_valid_i(leaving_valid),
      .lane_ready_o(leaving_ready),
      .lane_i(leaving),
      .byte_valid_o(tx_valid_o),
      .byte_ready_i(tx_ready_i),
      .byte_o(tx_byte_o)
  );

endmodule
