// Picks ARP requests, pings and sealed datagrams for `address_i` out of the MAC's frames, and queues
// each as an envelope and its payload's lanes. Other frames, and any for which there is no room,
// leave nothing. One that turns out broken gets an envelope that says how much to throw away.
module kemcore_net_rx
  import kemcore_pkg::*;
  import kemcore_net_pkg::*;
(
    input logic clk_i,
    input logic rst_i,

    input logic        listening_i,
    input logic [31:0] address_i,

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

  localparam int CheckBytes = 4, LeastBytes = 64;

  logic [8*HeaderBytes-1:0] header_q;
  logic [10:0] count_q;  // of the frame's bytes; stops short of wrapping
  logic [19:0] sum_q;  // of the IP header's words
  logic in_header_q, in_sum_q, is_byte, is_end;
  logic [1:0] judging_q;

  // verilator lint_off UNUSEDSIGNAL
  ip_header_t ip;
  arp_header_t arp;
  // verilator lint_on UNUSEDSIGNAL

  assign {ip, arp} = {2{header_q}};
  assign {is_byte, is_end} = {valid_i && !end_i, valid_i && end_i};

  always_ff @(posedge clk_i) begin
    judging_q <= {judging_q[0], is_byte && count_q == 11'(HeaderBytes - 1)};
    if (is_byte) begin
      if (in_header_q) header_q <= {header_q[8*HeaderBytes-9:0], byte_i};
      if (in_sum_q) sum_q <= sum_q + (count_q[0] ? 20'(byte_i) : 20'(byte_i) << 8);
      if (count_q != '1) count_q <= count_q + 1'b1;
      if (count_q == 11'(HeaderBytes - 1)) in_header_q <= 1'b0;
      if (count_q == 13 || count_q == 33) in_sum_q <= !in_sum_q;
    end
    if (is_end || rst_i) {count_q, sum_q, in_sum_q, judging_q, in_header_q} <= 35'b1;
  end

  // The header is judged in two cycles, while the first lane is still arriving.

  logic to_us_q, is_arp_q, is_ip_q, is_udp_q, is_ping_q, lane_room, envelope_room;
  logic [10:0] bytes_q, whole_count_q;
  logic [15:0] folded_q;

  always_ff @(posedge clk_i) begin
    folded_q <= sum_q[15:0] + 16'(sum_q[19:16]);
    to_us_q <= listening_i && !ip.from_mac[40] && (ip.to_mac == {MacPrefix, address_i} || (ip.to_mac == '1 && ip.ether_type == TypeArp));
    is_arp_q <= arp.ether_type == TypeArp && arp.format == ArpForIp && arp.operation == 1 && arp.target_ip == address_i;
    is_ip_q <= ip.ether_type == TypeIp && ip.version == IpVersion && ip.fragment[13:0] == '0 && ip.to_ip == address_i && folded_q == '1 && ip.length inside {[16'(IpHeaderBytes) : 16'(IpHeaderBytes + 8 * MostLanes)]};
    is_udp_q <= ip.protocol == ProtocolUdp && ip.to_port == UdpPort && ip.length[2:0] == 3'(IpHeaderBytes) && ip.length >= 16'(IpHeaderBytes + 8 * SealLanes);
    is_ping_q <= ip.protocol == ProtocolIcmp && ip.from_port == 16'h0800;
    bytes_q <= ip.ether_type == TypeArp ? '0 : ip.length[10:0] - 11'(IpHeaderBytes);
    whole_count_q <= bytes_q + 11'(HeaderBytes + CheckBytes - 1);
  end

  logic [7:0][7:0] lane_q;
  logic [2:0] index_q;
  lanes_t left_q, stored_q;
  logic wanted_q, long_enough_q, whole_q, push_q, post_q, good;
  envelope_t envelope_q;

  assign good = byte_i[0] && whole_q && long_enough_q;

  always_ff @(posedge clk_i) begin
    push_q <= 1'b0;
    if (is_byte && !in_header_q) begin
      lane_q[index_q] <= byte_i;
      index_q <= index_q + 1'b1;
      if (index_q == 7 && left_q != '0)
        {push_q, left_q, stored_q} <= {1'b1, left_q - 1'b1, stored_q + 1'b1};
      if (count_q == 11'(LeastBytes - 1)) long_enough_q <= 1'b1;
      if (count_q == whole_count_q && judging_q == '0) whole_q <= 1'b1;
    end
    if (judging_q[1] && to_us_q && (is_arp_q || (is_ip_q && (is_udp_q || is_ping_q))) && lane_room && envelope_room) begin
      {wanted_q, left_q} <= {1'b1, lanes_of(bytes_q)};
    end

    envelope_q <= '{
        kind: !good ? FrameBroken : is_arp_q ? FrameArp : is_ping_q ? FramePing : FrameSealed,
        mac: ip.from_mac,
        ip: is_arp_q ? arp.sender_ip : ip.from_ip,
        port: is_ping_q ? ip.to_port : ip.from_port,
        echo: ip.rest,
        bytes: good ? bytes_q : {stored_q, 3'b0}
    };
    post_q <= is_end && wanted_q;
    damaged_o <= is_end && !byte_i[0];
    if (is_end) push_q <= good && left_q != '0;  // a ping may end within a lane
    if (is_end || rst_i) {index_q, left_q, stored_q, wanted_q, long_enough_q, whole_q} <= '0;
    if (rst_i) {push_q, post_q} <= '0;
  end

  logic [1:0] unused_idle;

  kemcore_fifo #(
      .Bits (64),
      .Depth(QueueLanes),
      .Slack(MostLanes)
  ) u_lanes (
      .clk_i,
      .rst_i,
      .room_o(lane_room),
      .push_i(push_q),
      .in_data_i(lane_q),
      .out_valid_o(lane_valid_o),
      .out_ready_i(lane_ready_i),
      .out_data_o(lane_o),
      .idle_o(unused_idle[0])
  );

  kemcore_fifo #(
      .Bits ($bits(envelope_t)),
      .Depth(512),
      .Slack(1)
  ) u_envelopes (
      .clk_i,
      .rst_i,
      .room_o(envelope_room),
      .push_i(post_q),
      .in_data_i(envelope_q),
      .out_valid_o(envelope_valid_o),
      .out_ready_i(envelope_ready_i),
      .out_data_o(envelope_o),
      .idle_o(unused_idle[1])
  );

endmodule
