// The Ethernet link, from GMII to the core's packets.
//
//   MAC ─ net_rx ─ opener ─┬─ mailbox ─┬─ sealer ─ net_tx ─ MAC
//                          └─ tickets ─┘
module kemcore_ethernet
  import kemcore_pkg::*;
  import kemcore_link_pkg::*;
  import kemcore_net_pkg::*;
#(
    parameter int PartCycles = 14_000_000
) (
    input logic clk_i,
    input logic rst_i,

    input  logic       gmii_rx_clk_i,
    input  logic       gmii_rx_valid_i,
    input  logic       gmii_rx_error_i,
    input  logic [7:0] gmii_rx_byte_i,
    input  logic       gmii_tx_clk_i,
    output logic       gmii_tx_valid_o,
    output logic [7:0] gmii_tx_byte_o,

    input  logic         paired_i,
    input  lane_t [ 1:0] key_i,
    input  lane_t [ 1:0] life_i,
    input  logic  [31:0] address_i,
    input  logic         pause_i,
    output logic         idle_o,

    output beat_t request_o,
    input  logic  request_ready_i,
    input  beat_t response_i,
    output logic  response_ready_o,

    output logic damaged_o  // pulses for each frame with a wrong FCS
);

  logic [7:0] rx_byte, tx_byte;
  logic rx_valid, rx_end, tx_room, tx_push, tx_last;
  envelope_t from, to;
  logic from_valid, from_ready, to_valid, to_ready;
  lane_t arrived, opened, answer, sealed, leaving;
  logic arrived_valid, arrived_ready, opened_valid, answer_valid, answer_ready;
  logic sealed_room, sealed_push, leaving_valid, leaving_ready;
  lane_t [1:0] traffic_key;
  ticket_t issued, ticket;
  logic ticket_room, ticket_push, ticket_valid, ticket_ready;
  length_t answer_lanes;
  logic mailbox_room, verdict_valid, verdict_good, announced, announcement_ready, lending, borrow;
  logic opener_idle, tickets_idle, sealer_idle, unused_mailbox_idle, unused_leaving_idle;

  always_ff @(posedge clk_i) idle_o <= opener_idle && tickets_idle && sealer_idle;

  kemcore_mac u_mac (
      .rx_valid_o(rx_valid),
      .rx_end_o  (rx_end),
      .rx_byte_o (rx_byte),
      .tx_room_o (tx_room),
      .tx_push_i (tx_push),
      .tx_last_i (tx_last),
      .tx_byte_i (tx_byte),

      .*
  );

  kemcore_net_rx u_rx (
      .clk_i,
      .rst_i,
      .listening_i(paired_i),
      .address_i,
      .valid_i(rx_valid),
      .end_i(rx_end),
      .byte_i(rx_byte),
      .envelope_valid_o(from_valid),
      .envelope_ready_i(from_ready),
      .envelope_o(from),
      .lane_valid_o(arrived_valid),
      .lane_ready_i(arrived_ready),
      .lane_o(arrived),
      .damaged_o
  );

  kemcore_opener #(
      .PartCycles(PartCycles)
  ) u_opener (
      .clk_i,
      .rst_i,
      .pairing_key_i(key_i),
      .life_i,
      .traffic_key_o(traffic_key),
      .paired_i,
      .pause_i,
      .idle_o(opener_idle),
      .envelope_valid_i(from_valid),
      .envelope_ready_o(from_ready),
      .envelope_i(from),
      .lane_valid_i(arrived_valid),
      .lane_ready_o(arrived_ready),
      .lane_i(arrived),
      .lending_o(lending),
      .borrow_i(borrow),
      .mailbox_room_i(mailbox_room),
      .plain_valid_o(opened_valid),
      .plain_o(opened),
      .verdict_valid_o(verdict_valid),
      .verdict_good_o(verdict_good),
      .ticket_room_i(ticket_room),
      .ticket_push_o(ticket_push),
      .ticket_o(issued)
  );

  kemcore_mailbox u_mailbox (
      .clk_i,
      .rst_i,
      .room_o(mailbox_room),
      .lane_valid_i(opened_valid),
      .lane_i(opened),
      .verdict_valid_i(verdict_valid),
      .verdict_good_i(verdict_good),
      .answer_valid_o(announced),
      .answer_ready_i(announcement_ready),
      .answer_lanes_o(answer_lanes),
      .lane_valid_o(answer_valid),
      .lane_ready_i(answer_ready),
      .lane_o(answer),
      .request_o,
      .request_ready_i,
      .response_i,
      .response_ready_o,
      .idle_o(unused_mailbox_idle)
  );

  kemcore_fifo #(
      .Bits ($bits(ticket_t)),
      .Depth(16),
      .Slack(1)
  ) u_tickets (
      .clk_i,
      .rst_i,
      .room_o(ticket_room),
      .push_i(ticket_push),
      .in_data_i(issued),
      .out_valid_o(ticket_valid),
      .out_ready_i(ticket_ready),
      .out_data_o(ticket),
      .idle_o(tickets_idle)
  );

  kemcore_sealer u_sealer (
      .clk_i,
      .rst_i,
      .key_i(traffic_key),
      .life_i,
      .idle_o(sealer_idle),
      .ticket_valid_i(ticket_valid),
      .ticket_ready_o(ticket_ready),
      .ticket_i(ticket),
      .lent_valid_i(arrived_valid && lending),
      .borrow_o(borrow),
      .lent_i(arrived),
      .answer_valid_i(announced),
      .answer_ready_o(announcement_ready),
      .answer_lanes_i(answer_lanes),
      .plain_valid_i(answer_valid),
      .plain_ready_o(answer_ready),
      .plain_i(answer),
      .envelope_valid_o(to_valid),
      .envelope_ready_i(to_ready),
      .envelope_o(to),
      .room_i(sealed_room),
      .push_o(sealed_push),
      .lane_o(sealed)
  );

  kemcore_fifo #(
      .Bits (64),
      .Depth(16),
      .Slack(2)
  ) u_leaving (
      .clk_i,
      .rst_i,
      .room_o(sealed_room),
      .push_i(sealed_push),
      .in_data_i(sealed),
      .out_valid_o(leaving_valid),
      .out_ready_i(leaving_ready),
      .out_data_o(leaving),
      .idle_o(unused_leaving_idle)
  );

  kemcore_net_tx u_tx (
      .clk_i,
      .rst_i,
      .address_i,
      .envelope_valid_i(to_valid),
      .envelope_ready_o(to_ready),
      .envelope_i(to),
      .lane_valid_i(leaving_valid),
      .lane_ready_o(leaving_ready),
      .lane_i(leaving),
      .room_i(tx_room),
      .push_o(tx_push),
      .last_o(tx_last),
      .byte_o(tx_byte)
  );

endmodule
