// SPDX-License-Identifier: Apache-2.0
// Picks ARP requests, pings and sealed datagrams for `address_i` out of the MAC's frames, and
// queues each as its payload's lanes and then an envelope: what is kept of its header.
//
// Other frames, and any for which there is no room, leave nothing. One that turns out broken gets
// an envelope that says how much to throw away. The MAC's side cannot be stalled.
module kemcore_net_rx
  import kemcore_pkg::*;
  import kemcore_net_pkg::*;
(
    input logic clk_i,
    input logic rst_i,

    input logic        listening_i,
    input logic [31:0] address_i,

    // A frame's bytes with their FCS, and then its end, where byte_i is 1 if the FCS was right.
    input logic       valid_i,
    input logic       end_i,
    input logic [7:0] byte_i,

    output logic      envelope_valid_o,
    input  logic      envelope_ready_i,
    output envelope_t envelope_o,

    output logic  lane_valid_o,
    input  logic  lane_ready_i,
    output lane_t lane_o,

    output logic damaged_o  // pulses for each frame with a wrong FCS
);

  localparam int CheckBytes = 4;  // the FCS
  localparam int LeastBytes = 64;  // of a frame with its FCS
  localparam int EnvelopeDepth = 512;  // as deep as a block RAM

  // A byte's place in its frame.
  typedef logic [10:0] count_t;

  // IP's checksum covers its own 20 bytes, which follow Ethernet's 14.
  localparam count_t BeforeSum = 13;
  localparam count_t LastOfSum = 33;
  localparam count_t LastOfHeader = count_t'(HeaderBytes - 1);

  localparam int GroupBit = 40;  // of a MAC address: it is a multicast or the broadcast
  localparam logic [47:0] Broadcast = '1;
  localparam logic [15:0] ArpRequest = 16'd1;
  localparam logic [15:0] FragmentMask = 16'h3fff;  // "more fragments", and the offset

  // Bounds on IP's length.
  localparam logic [15:0] EmptyLength = 16'(IpHeaderBytes);
  localparam logic [15:0] LeastSealedLength = 16'(IpHeaderBytes + 8 * SealLanes);
  localparam logic [15:0] MostLength = 16'(IpHeaderBytes + 8 * MostLanes);

  // The header is collected, and IP's part of it is summed.

  count_t count_q;  // of the frame's bytes; stops short of wrapping
  logic in_header_q;
  logic [8*HeaderBytes-1:0] header_q;
  logic in_sum_q;
  logic [19:0] sum_q;  // of 16-bit words, with their carries
  logic [1:0] judging_q;  // the first and the second cycle after the header
  logic is_byte;
  logic is_end;
  logic header_ends;

  assign is_byte = valid_i && !end_i;
  assign is_end = valid_i && end_i;
  assign header_ends = is_byte && count_q == LastOfHeader;

  always_ff @(posedge clk_i) begin
    judging_q <= {judging_q[0], header_ends};
    if (header_ends) in_header_q <= 1'b0;
    if (is_byte) begin
      if (in_header_q) header_q <= {header_q[8*(HeaderBytes-1)-1:0], byte_i};
      if (in_sum_q) sum_q <= sum_q + (count_q[0] ? 20'(byte_i) : 20'(byte_i) << 8);
      if (count_q != '1) count_q <= count_q + 1'b1;
      if (count_q == BeforeSum || count_q == LastOfSum) in_sum_q <= !in_sum_q;
    end
    if (is_end || rst_i) begin
      count_q <= '0;
      in_header_q <= 1'b1;
      in_sum_q <= 1'b0;
      sum_q <= '0;
      judging_q <= '0;
    end
  end

  // It is judged in two cycles, while the first lane is still arriving.

  // verilator lint_off UNUSEDSIGNAL
  ip_header_t  ip;
  arp_header_t arp;
  // verilator lint_on UNUSEDSIGNAL

  assign ip  = header_q;
  assign arp = header_q;

  logic [15:0] folded_q;  // sum_q in ones' complement
  logic from_one_host;
  logic to_our_mac;
  logic is_arp_broadcast;
  logic is_arp_request;
  logic is_plain_ipv4;  // with no options, and not a fragment
  logic checksum_is_right;
  logic length_fits;
  logic has_seal_and_whole_lanes;

  assign from_one_host = !ip.from_mac[GroupBit];
  assign to_our_mac = ip.to_mac == {MacPrefix, address_i};
  assign is_arp_broadcast = ip.to_mac == Broadcast && ip.ether_type == TypeArp;
  assign is_arp_request = arp.ether_type == TypeArp && arp.format == ArpForIp &&
      arp.operation == ArpRequest;
  assign is_plain_ipv4 = ip.ether_type == TypeIp && ip.version == IpVersion &&
      (ip.fragment & FragmentMask) == '0;
  assign checksum_is_right = folded_q == '1;
  assign length_fits = ip.length inside {[EmptyLength : MostLength]};
  assign has_seal_and_whole_lanes = ip.length >= LeastSealedLength &&
      ip.length[2:0] == EmptyLength[2:0];

  logic   to_us_q;
  logic   is_arp_q;  // by the header alone, as is the frame's kind: address_i may change
  logic   asks_for_us_q;
  logic   is_ip_q;
  logic   is_udp_q;  // counts only with is_ip_q
  logic   is_ping_q;  // likewise
  count_t payload_bytes_q;
  count_t last_of_check_q;  // where the FCS ends, unless the frame is padded

  always_ff @(posedge clk_i) begin
    folded_q <= sum_q[15:0] + 16'(sum_q[19:16]);
    to_us_q <= listening_i && from_one_host && (to_our_mac || is_arp_broadcast);
    is_arp_q <= is_arp_request;
    asks_for_us_q <= arp.target_ip == address_i;
    is_ip_q <= is_plain_ipv4 && ip.to_ip == address_i && checksum_is_right && length_fits;
    is_udp_q <= ip.protocol == ProtocolUdp && ip.to_port == UdpPort && has_seal_and_whole_lanes;
    is_ping_q <= ip.protocol == ProtocolIcmp && ip.from_port == EchoRequest;
    payload_bytes_q <= ip.ether_type == TypeArp ? '0 : count_t'(ip.length) - count_t'(EmptyLength);
    last_of_check_q <= payload_bytes_q + count_t'(HeaderBytes + CheckBytes - 1);
  end

  logic lane_room;
  logic envelope_room;
  logic is_known_kind;
  logic admit;

  assign is_known_kind = (is_arp_q && asks_for_us_q) || (is_ip_q && (is_udp_q || is_ping_q));
  assign admit = judging_q[1] && to_us_q && is_known_kind && lane_room && envelope_room;

  // The payload is stored as it comes, and the envelope at the frame's end.

  logic admitted_q;
  logic [7:0][7:0] lane_q;
  logic [2:0] index_q;  // of the next byte in lane_q
  lanes_t lanes_left_q;
  lanes_t lanes_stored_q;
  logic lane_push_q;
  logic long_enough_q;  // for Ethernet
  logic whole_q;  // as long as its header said
  envelope_t envelope_q;
  logic envelope_push_q;

  logic fcs_is_right;  // at the end, as are the next two
  logic is_good;
  frame_e kind;

  assign fcs_is_right = byte_i[0];
  assign is_good = fcs_is_right && whole_q && long_enough_q;

  always_comb begin
    if (!is_good) kind = FrameBroken;
    else if (is_arp_q) kind = FrameArp;
    else if (is_ping_q) kind = FramePing;
    else kind = FrameSealed;
  end

  always_ff @(posedge clk_i) begin
    lane_push_q <= 1'b0;
    if (is_byte && !in_header_q) begin
      lane_q[index_q] <= byte_i;
      index_q <= index_q + 1'b1;
      if (index_q == '1 && lanes_left_q != '0) begin
        lane_push_q <= 1'b1;
        lanes_left_q <= lanes_left_q - 1'b1;
        lanes_stored_q <= lanes_stored_q + 1'b1;
      end
      if (count_q == count_t'(LeastBytes - 1)) long_enough_q <= 1'b1;
      if (count_q == last_of_check_q && judging_q == '0) whole_q <= 1'b1;
    end
    if (admit) begin
      admitted_q   <= 1'b1;
      lanes_left_q <= lanes_of(payload_bytes_q);
    end

    envelope_q <= '{
        kind: kind,
        mac: ip.from_mac,
        ip: is_arp_q ? arp.sender_ip : ip.from_ip,
        port: is_ping_q ? ip.to_port : ip.from_port,
        echo: ip.rest,
        bytes: is_good ? payload_bytes_q : {lanes_stored_q, 3'b0}
    };
    envelope_push_q <= is_end && admitted_q;
    damaged_o <= is_end && !fcs_is_right;
    if (is_end) lane_push_q <= is_good && lanes_left_q != '0;  // a ping may end within a lane

    if (is_end || rst_i) begin
      admitted_q <= 1'b0;
      index_q <= '0;
      lanes_left_q <= '0;
      lanes_stored_q <= '0;
      long_enough_q <= 1'b0;
      whole_q <= 1'b0;
    end
    if (rst_i) begin
      lane_push_q <= 1'b0;
      envelope_push_q <= 1'b0;
    end
  end

  logic unused_lanes_idle;
  logic unused_envelopes_idle;

  // A frame is admitted only while the longest would fit.
  kemcore_fifo #(
      .Bits ($bits(lane_t)),
      .Depth(QueueLanes),
      .Slack(MostLanes)
  ) u_lanes (
      .clk_i,
      .rst_i,
      .room_o(lane_room),
      .push_i(lane_push_q),
      .in_data_i(lane_q),
      .out_valid_o(lane_valid_o),
      .out_ready_i(lane_ready_i),
      .out_data_o(lane_o),
      .idle_o(unused_lanes_idle)
  );

  kemcore_fifo #(
      .Bits ($bits(envelope_t)),
      .Depth(EnvelopeDepth),
      .Slack(1)
  ) u_envelopes (
      .clk_i,
      .rst_i,
      .room_o(envelope_room),
      .push_i(envelope_push_q),
      .in_data_i(envelope_q),
      .out_valid_o(envelope_valid_o),
      .out_ready_i(envelope_ready_i),
      .out_data_o(envelope_o),
      .idle_o(unused_envelopes_idle)
  );

`ifndef SYNTHESIS
  // verilog_format: off
  NoLaneOfAFrameNotAdmitted :
  assert property (@(posedge clk_i) disable iff (rst_i) lane_push_q |-> $past(admitted_q));

  FrameStaysWithinItsRoom :
  assert property (@(posedge clk_i) disable iff (rst_i)
                   int'(lanes_stored_q) + int'(lanes_left_q) <= MostLanes);

  EnvelopeCountsTheLanesStored :
  assert property (@(posedge clk_i) disable iff (rst_i)
                   envelope_push_q |->
                   lanes_of(envelope_q.bytes) == $past(lanes_stored_q) + lanes_t'(lane_push_q));

  EnvelopeHoldsUntilTaken :
  assert property (@(posedge clk_i) disable iff (rst_i)
                   envelope_valid_o && !envelope_ready_i |=>
                   envelope_valid_o && $stable(envelope_o));

  LaneHoldsUntilTaken :
  assert property (@(posedge clk_i) disable iff (rst_i)
                   lane_valid_o && !lane_ready_i |=> lane_valid_o && $stable(lane_o));
  // verilog_format: on
`endif

endmodule
